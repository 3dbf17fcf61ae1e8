import { type Invocation, isPending } from "./wire.js";

/**
 * Stops a model from making a second action of one whose outcome it has not heard. Its repeat has a
 * new tool-call id, and is sent under the first's key.
 */
export class Keyring {
  /** A key, by its proposal's signature. */
  readonly #unsettled = new Map<string, string>();
  /** The key that a call was sent under, by the call's own. */
  readonly #taken = new Map<string, string>();

  /** The key to send a call under, and whether an earlier call took it. */
  take(own: string, signature: string): { key: string; again: boolean } {
    const earlier = this.#taken.get(own) ?? this.#unsettled.get(signature);
    this.#taken.set(own, earlier ?? own);
    return { key: earlier ?? own, again: earlier !== undefined };
  }

  hold(key: string, signature: string): void {
    this.#unsettled.set(signature, key);
  }

  /** Once it is known for good what happened, the same proposal is a new action again. */
  releaseIfSettled(invocation: Invocation, key: string): void {
    if (isPending(invocation) || invocation.state === "unknown") return;
    for (const [signature, held] of this.#unsettled) if (held === key) this.#unsettled.delete(signature);
  }
}
