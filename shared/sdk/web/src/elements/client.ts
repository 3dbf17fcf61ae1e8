// The elements import the client through this file, so that the bundle has one import statement for it.
export { ExactNumber, isBadNews, isCard, parseJSON, stands, stringifyJSON, TapgateError } from "../index.js";
