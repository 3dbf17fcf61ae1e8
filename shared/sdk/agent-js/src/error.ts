import type { FieldError } from "../../web/src/wire.js";

interface Details extends ErrorOptions {
  status?: number;
  errors?: FieldError[];
  retryAfterMs?: number;
}

/** A request that did not succeed. */
export class TapgateError extends Error {
  override readonly name = "TapgateError";
  /**
   * The API's stable code, such as "invalid_args". Or else "network" (no reply came, or the signal
   * aborted) or "unexpected_reply" (one came that is not Tapgate's, such as a gateway's).
   */
  readonly code: string;
  readonly detail: string;
  /** 0 where no reply came. */
  readonly status: number;
  readonly errors: FieldError[];
  readonly retryAfterMs: number;
  /** Some try may have taken effect. Send a proposal again only under the same key. */
  inDoubt = false;

  constructor(code: string, detail: string, details: Details = {}) {
    super(`${code}: ${detail}`, details);
    this.code = code;
    this.detail = detail;
    this.status = details.status ?? 0;
    this.errors = details.errors ?? [];
    this.retryAfterMs = details.retryAfterMs ?? 0;
  }
}

export function noReply(cause: unknown): TapgateError {
  // Node's fetch says only "fetch failed", and keeps the reason one level down.
  const reason = (cause instanceof Error && cause.cause) || cause;
  return new TapgateError("network", `no reply came: ${reason}`, { cause });
}

export function notFound(): TapgateError {
  return new TapgateError("not_found", "there is no invocation with that id", { status: 404 });
}

/** Whether the request may have taken effect although no usable reply came. */
export function isUnanswered({ code, status }: TapgateError): boolean {
  return code === "network" || status === 200 || status === 408 || status >= 500;
}

/**
 * Whether a retry may succeed soon. Tapgate's own 429 is a quota, which will not clear in seconds, but a
 * gateway's is a throttle, which will.
 */
export function isTransient(error: TapgateError): boolean {
  return isUnanswered(error) || (error.status === 429 && error.code === "unexpected_reply");
}
