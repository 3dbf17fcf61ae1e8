export { type Events, type HistoryFilter, type Options, type Status, Tapgate, type Turn } from "./client.js";
export type { Clock } from "./clock.js";
export { ActionFailed, type Handler, type HandlerContext } from "./handlers.js";
export { TapgateError } from "./http.js";
export { ExactNumber, isNumber, type Json, type JsonObject, parseJSON, stringifyJSON } from "./json.js";
export type { Watcher } from "./mirror.js";
export { isBadNews, stands } from "./states.js";
export * from "./wire.js";
