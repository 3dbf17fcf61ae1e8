import { ExactNumber, type Json, parseJSON, stringifyJSON } from "../../web/src/json.js";
import type { Proposal } from "./wire.js";

type Call = Pick<Proposal, "turn" | "app" | "action" | "args">;

/**
 * Derives a tool call's idempotency key. The call's id alone will not do: some providers send none, a very
 * long one, or call_0 in every turn. The Go SDK derives the same keys, and both are tested against its
 * testdata/keys.json.
 */
export function keyOf(id: string, { turn, app, action, args }: Call): Promise<string> {
  return digest(args, [turn ?? "", id, app, action]);
}

/** Identifies what is proposed, whatever the call id or the order of the arguments. */
export function fingerprintOf({ app, action, args }: Call): Promise<string> {
  return digest(args, [app, action]);
}

async function digest(args: unknown, names: string[]): Promise<string> {
  // A round trip through JSON gives exactly what will be sent: no undefined, and a Date as its text.
  const text = canonical(parseJSON(stringifyJSON([names, args])))
    // Go escapes these two.
    .replaceAll("\u2028", "\\u2028")
    .replaceAll("\u2029", "\\u2029");
  const sum = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return Array.from(new Uint8Array(sum, 0, 16), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Compact JSON, with members in order of their names and numbers as they were written. */
function canonical(value: Json): string {
  if (!value || typeof value !== "object" || value instanceof ExactNumber) return stringifyJSON(value);
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  const members = Object.entries(value).sort(([a], [b]) => (codePoints(a) < codePoints(b) ? -1 : 1));
  return `{${members.map(([name, member]) => `${JSON.stringify(name)}:${canonical(member)}`).join()}}`;
}

/** Sorts as Go sorts a name. JavaScript's own order differs for emoji. */
function codePoints(name: string): string {
  return Array.from(name, (letter) => letter.codePointAt(0)?.toString(16).padStart(6, "0")).join("");
}
