import { ExactNumber, parseJSON } from "../../web/src/json.js";
import { TapgateError } from "./error.js";

/** Tapgate's own limit. */
const MAX_DEPTH = 32;

/**
 * Parses a model's arguments, which come as JSON text or as an object that a framework has already parsed.
 */
export function parseArgs(input: unknown): Record<string, unknown> {
  let args: unknown;
  try {
    // Some models send no text for a tool that takes nothing.
    args = (typeof input === "string" ? parseJSON(input || "{}") : input) ?? {};
  } catch (cause) {
    throw new TapgateError("invalid_args", `the arguments are not JSON: ${cause}`, { cause });
  }
  if (typeof args === "object" && !Array.isArray(args) && !(args instanceof ExactNumber))
    return args as Record<string, unknown>;
  throw new TapgateError("invalid_args", "args must be an object");
}

/** Throws if the arguments are nested too deeply, or hold a number that may have lost digits. */
export function checkArgs(value: unknown, pointer = "", depth = 1): void {
  const refuse = (detail: string): never => {
    throw new TapgateError("invalid_args", `args${pointer}: ${detail}`, { errors: [{ pointer, detail }] });
  };
  // From 2^53 a number may have been rounded already, and as an id it would name something else.
  if (typeof value === "number" && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) {
    refuse(`${value} cannot be passed exactly as a JavaScript number`);
  }
  if (!value || typeof value !== "object" || value instanceof ExactNumber) return;
  if (depth > MAX_DEPTH) refuse(`it is nested more than ${MAX_DEPTH} levels deep`);
  for (const [name, member] of Object.entries(value)) {
    checkArgs(member, `${pointer}/${name.replaceAll("~", "~0").replaceAll("/", "~1")}`, depth + 1);
  }
}
