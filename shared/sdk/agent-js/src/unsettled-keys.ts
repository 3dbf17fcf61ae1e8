import { type Invocation, isPending } from "./wire.js";

/**
 * Keeps a model from running an action twice when it has not learnt the first call's outcome. Its repeat
 * has a new tool-call id, so it is matched by fingerprint and sent under the first call's idempotency key.
 */
export class UnsettledKeys {
  /** The key of each proposal whose outcome is pending or unknown, by fingerprint. */
  readonly #byFingerprint = new Map<string, string>();
  /** The key that each call was sent under, by the key derived from the call itself. */
  readonly #byCall = new Map<string, string>();

  /** The key to send a call under, and whether an earlier call was sent under it. */
  take(own: string, fingerprint: string): { key: string; reused: boolean } {
    const earlier = this.#byCall.get(own) ?? this.#byFingerprint.get(fingerprint);
    this.#byCall.set(own, earlier ?? own);
    return { key: earlier ?? own, reused: earlier !== undefined };
  }

  hold(key: string, fingerprint: string): void {
    this.#byFingerprint.set(fingerprint, key);
  }

  /** Once the outcome is final, the same proposal counts as a new action again. */
  releaseIfSettled(invocation: Invocation, key: string): void {
    if (isPending(invocation) || invocation.state === "unknown") return;
    for (const [fingerprint, held] of this.#byFingerprint)
      if (held === key) this.#byFingerprint.delete(fingerprint);
  }
}
