import { stringifyJSON } from "../../web/src/json.js";
import type { TapgateError } from "./error.js";
import { type Invocation, isPending } from "./wire.js";

/** No action's tool, which always has "__". */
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

// What a model reads before the outcome of an invocation that its call did not make.
export const REPEATED =
  "Nothing new ran: this call repeats an earlier one, and what follows is that call's outcome. ";
export const MAYBE_REPEATED =
  "Nothing new ran if you had made this same call before: what follows is then that call's outcome. ";

/**
 * The text holds no block: their links to files would let a model pass one on without the user's consent.
 * It gives a caveat in place of the state, which a model would take for a plain success.
 */
export function reached(invocation: Invocation, repeatNote: string): Outcome {
  const { id, state, caveat, result, history } = invocation;
  const message = repeatNote + invocation.message;
  const pending = isPending(invocation);
  const text = stringifyJSON({
    repeat: repeatNote === REPEATED || undefined,
    state: caveat ?? state,
    message: pending ? `${message} Do not make the call again. For its outcome, call ${WAIT_TOOL}.` : message,
    invocation_id: pending ? id : undefined,
    args: history.some(({ event }) => event === "edited") ? invocation.args : undefined,
    result,
  });
  const succeeded = state === "done" && (!caveat || caveat === "accepted");
  return { text, isError: !pending && !succeeded, invocation };
}

export function failed(error: TapgateError): Outcome {
  const { inDoubt, detail, errors } = error;
  const doubt =
    "Tapgate did not answer, so this may or may not have happened. Tell the user, and do not try it another way.";
  const told = inDoubt
    ? { state: "unknown", message: doubt }
    : { message: `This call was refused: ${detail}`, errors: errors.length ? errors : undefined };
  return { text: stringifyJSON(told), isError: true, error };
}
