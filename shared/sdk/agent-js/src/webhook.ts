import { Webhook } from "standardwebhooks";
import type * as api from "../../web/src/openapi.gen.js";

/** A webhook from Tapgate. It may come twice, or out of order. */
export interface WebhookEvent extends api.WebhookEvent {
  /** The same on every delivery of one event. */
  id: string;
}

export class WebhookError extends Error {
  override readonly name = "WebhookError";
}

/**
 * Returns the event, if it was signed with one of the secrets (`whsec_…`) within five minutes of now, and
 * otherwise throws a WebhookError. `body` must be as it arrived, not parsed. An empty secret is skipped, so
 * the old one's variable may be unset outside a rotation.
 */
export function verifyWebhook(
  body: string | Uint8Array,
  headers: Headers | Record<string, string | string[] | undefined>,
  ...secrets: (string | undefined)[]
): WebhookEvent {
  // Not `new Headers`, which refuses HTTP/2's ":path" and its like.
  const pairs = typeof headers.entries === "function" ? [...headers.entries()] : Object.entries(headers);
  const named = Object.fromEntries(pairs.map(([name, value]) => [name.toLowerCase(), String(value)]));
  const reasons = new Set<string>();
  for (const secret of secrets) {
    if (!secret?.trim()) continue;
    try {
      const event = new Webhook(secret).verify(body, named);
      return { ...(event as WebhookEvent), id: named["webhook-id"] ?? "" };
    } catch (error) {
      reasons.add((error as Error).message);
    }
  }
  throw new WebhookError(`the webhook was refused: ${[...reasons].join("; ") || "no secret was given"}`);
}
