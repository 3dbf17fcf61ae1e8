/** Exponential backoff up to 8 s, with jitter so that clients do not all retry at once. */
export function backoffMs(attempt: number): number {
  return Math.min(250 * 2 ** attempt, 8000) * (0.5 + Math.random() / 2);
}

/** Runs `work` with a signal that aborts after `ms`, or with the caller's. It leaves no timer behind. */
export async function withTimeout<T>(
  ms: number,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const limit = new AbortController();
  const forward = (): void => limit.abort(signal?.reason);
  // setTimeout fires at once for more than 24 days, which is longer than any invocation waits.
  const timer = setTimeout(() => limit.abort(new Error(`${ms} ms passed`)), Math.min(ms, 2 ** 31 - 1));
  signal?.addEventListener("abort", forward);
  if (signal?.aborted) forward();
  try {
    return await work(limit.signal);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", forward);
  }
}

/** Resolves after `ms`, or as soon as the signal aborts. */
export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return;
  await withTimeout(ms, signal, (over) => new Promise((resolve) => over.addEventListener("abort", resolve)));
}
