// All that the elements run of the client. Gathered here, it is one import in the bundle.
export { ExactNumber, isBadNews, isCard, parseJSON, stands, stringifyJSON, TapgateError } from "../index.js";
