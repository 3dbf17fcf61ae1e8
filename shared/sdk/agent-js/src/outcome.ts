import { stringifyJSON } from "../../web/src/json.js";
import type { TapgateError } from "./error.js";
import { type Invocation, isPending } from "./wire.js";

/** It cannot clash with an action's tool, whose name always has "__". */
export const WAIT_TOOL = "wait_for_invocation";

/** What came of a tool call. */
export interface Outcome {
  /** For the model: a JSON object with `message` and, where there are any, `state` and `result`. */
  text: string;
  /**
   * Set unless the action is done or may still be. It is also set if the app ended without the answer
   * that it asked the user for.
   */
  isError: boolean;
  /** Absent if the proposal was refused, or got no reply. */
  invocation?: Invocation;
  /** For the host's log: a TapgateError, or what `onBlocks` threw. */
  error?: unknown;
}

// Prefixes for the message when the invocation was made by an earlier call.
export const REPEATED =
  "Nothing new ran: this call repeats an earlier one, and what follows is that call's outcome. ";
export const MAYBE_REPEATED =
  "Nothing new ran if you had made this same call before: what follows is then that call's outcome. ";

/** About 12,000 tokens. */
const DEFAULT_MAX_RESULT_BYTES = 50_000;

/** Replaces a long result with the start of its text, and gives a note that says so. */
function capResult(result: unknown, maxBytes: number): { result: unknown; note: string } {
  if (result === undefined || maxBytes < 0) return { result, note: "" };
  const encoder = new TextEncoder();
  const text = typeof result === "string" ? result : stringifyJSON(result);
  const { length } = encoder.encode(text);
  if (length <= maxBytes) return { result, note: "" };
  const { read, written } = encoder.encodeInto(text, new Uint8Array(maxBytes));
  return {
    result: text.slice(0, read),
    note: ` The result is too long, so this is only the first ${written} of its ${length} bytes.`,
  };
}

/**
 * The text leaves out blocks, because their links would let a model pass a file on without the user's
 * consent. A caveat replaces the state, because a model would read "done" as a plain success.
 */
export function invocationOutcome(
  invocation: Invocation,
  repeatNote: string,
  maxResultBytes = DEFAULT_MAX_RESULT_BYTES,
): Outcome {
  const { id, state, caveat, history } = invocation;
  const { result, note } = capResult(invocation.picked_result ?? invocation.result, maxResultBytes);
  const message = repeatNote + invocation.message + note;
  const pending = isPending(invocation);
  const text = stringifyJSON({
    repeat: repeatNote === REPEATED || undefined,
    state: caveat ?? state,
    message: pending ? `${message} Do not make the call again. For its outcome, call ${WAIT_TOOL}.` : message,
    invocation_id: pending ? id : undefined,
    args: history.some(({ event }) => event === "edited") ? invocation.args : undefined,
    result,
    reply_headers: invocation.reply_headers,
  });
  const succeeded = state === "done" && (!caveat || caveat === "accepted");
  return { text, isError: !pending && !succeeded, invocation };
}

export function errorOutcome(error: TapgateError): Outcome {
  const { inDoubt, detail, errors } = error;
  const unknownMessage =
    "Tapgate did not answer, so this may or may not have happened. Tell the user, and do not try it another way.";
  const forModel = inDoubt
    ? { state: "unknown", message: unknownMessage }
    : { message: `This call was refused: ${detail}`, errors: errors.length ? errors : undefined };
  return { text: stringifyJSON(forModel), isError: true, error };
}
