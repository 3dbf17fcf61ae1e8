/** The server's time, as learnt from its replies, because a device's own clock may be wrong. */
export class Clock {
  #serverMs = Date.now();
  #wallMs = this.#serverMs;
  #monotonicMs = performance.now();
  #alarms = new Set<() => void>();

  /** Milliseconds since the epoch. */
  now(): number {
    // Use whichever has advanced further: the monotonic clock stops while a device sleeps, and the wall
    // clock can be set back.
    return this.#serverMs + Math.max(performance.now() - this.#monotonicMs, Date.now() - this.#wallMs);
  }

  /** @internal Corrects the clock from a reply's time stamp, which was made at most `roundTripMs` ago. */
  adjust(stampMs: number, roundTripMs: number): void {
    const before = this.now();
    this.#serverMs = before >= stampMs && before <= stampMs + roundTripMs ? before : stampMs;
    this.#wallMs = Date.now();
    this.#monotonicMs = performance.now();
    if (Math.abs(this.#serverMs - before) > 500) for (const rearm of [...this.#alarms]) rearm();
  }

  /** Calls `callback` once the server's clock reaches `time`. Returns a function that cancels. */
  at(time: string, callback: () => void): () => void {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const cancel = (): void => {
      clearTimeout(timer);
      this.#alarms.delete(arm);
    };
    const check = (): void => {
      if (this.passed(time)) {
        cancel();
        callback();
      } else {
        arm();
      }
    };
    const arm = (): void => {
      clearTimeout(timer);
      timer = setTimeout(check, Math.min(Date.parse(time) - this.now(), 30_000));
    };
    this.#alarms.add(arm);
    arm();
    return cancel;
  }

  /** Whether the server's clock has reached `time`. */
  passed(time: string | undefined): boolean {
    return Date.parse(time ?? "") <= this.now();
  }
}
