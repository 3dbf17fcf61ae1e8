import { backOff, type Http, isTransient } from "./http.js";
import { type Json, type JsonObject, parseJSON, stringifyJSON } from "./json.js";
import type { Report } from "./openapi.gen.js";
import type { Claim } from "./wire.js";

export interface HandlerContext {
  /** The same for every try of one action, so that a retry after an unknown outcome can be recognised. */
  idempotencyKey: string;
  /** What the action's `preview` returned, and the user saw. */
  preview?: Json;
  /** Aborts when the action's time-out passes. */
  signal: AbortSignal;
}

/**
 * Runs a client action or inverse, and returns its result. Throw ActionFailed if it did not
 * happen. Any other exception leaves the outcome unknown, since it may have.
 */
export type Handler = (args: JsonObject, context: HandlerContext) => unknown;

/**
 * Thrown by a handler to say that nothing was changed, so trying again is safe. The user sees the message.
 */
export class ActionFailed extends Error {
  override readonly name = "ActionFailed";
}

/** Runs the client actions that this device has claimed, and reports their outcomes. */
export class Handlers {
  #http: Http;
  #handlers = new Map<string, Handler>();
  #closed = false;

  constructor(http: Http) {
    this.#http = http;
  }

  get any(): boolean {
    return this.#handlers.size > 0;
  }

  set(app: string, action: string, handler: Handler): void {
    this.#handlers.set(`${app}/${action}`, handler);
  }

  find(of: { app: string; action: string }): Handler | undefined {
    return this.#handlers.get(`${of.app}/${of.action}`);
  }

  close(): void {
    this.#closed = true;
  }

  /** Runs the claim's handler once, posts the outcome to `route`, and returns the reply. */
  async run<Reply>(route: string, claim: Claim): Promise<Reply> {
    const report = await this.#outcome(claim);
    for (let failures = 0; ; failures++) {
      try {
        return await this.#http.post(route, { report });
      } catch (error) {
        // Only this device knows the outcome, so if the report is refused, send it again without the
        // result.
        if (isTransient(error) && !this.#closed) await backOff(failures);
        else if (report.result !== undefined) report.result = undefined;
        else throw error;
      }
    }
  }

  async #outcome(claim: Claim): Promise<Report> {
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), claim.timeout_ms);
    try {
      const handler = this.find(claim);
      if (!handler) throw new ActionFailed(`This device has no handler for ${claim.action}.`);
      const context = {
        idempotencyKey: claim.idempotency_key,
        preview: claim.preview,
        signal: deadline.signal,
      };
      return { claim: claim.claim, status: "done", result: asJSON(await handler(claim.args, context)) };
    } catch (error) {
      const message = error instanceof Error ? error.message : String(error);
      const status = error instanceof ActionFailed ? "failed" : "unknown";
      // Cut by code point, because the API refuses a report that holds half of a surrogate pair.
      return { claim: claim.claim, status, error: [...message].slice(0, 300).join("") };
    } finally {
      clearTimeout(timer);
    }
  }
}

// A handler that returns what JSON cannot hold, such as a cycle, has still done its work.
function asJSON(result: unknown): Json {
  try {
    return parseJSON(stringifyJSON(result));
  } catch {
    return null;
  }
}
