// A twin is an approval card that asks for the same app, action and arguments as an earlier one.
import type { Card, Json, Tapgate } from "../index.js";
import { ExactNumber } from "./client.js";

const requests = new WeakMap<Card, string>();

function canonical(value?: Json): unknown {
  if (value instanceof ExactNumber) return Math.abs(+value) < 2 ** 53 ? +value : [0, value.digits];
  if (typeof value !== "object" || !value) return value;
  return Object.entries(value)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, member]) => [name, canonical(member)]);
}

/** A string that two values share if only the order of their members or the spelling of numbers differs. */
export function fingerprint(value?: Json): string {
  return JSON.stringify(canonical(value));
}

/** What an approval asks for, as a string. It is cached, because each card is compared with every other. */
function request(card: Card): string | undefined {
  if (card.type === "confirm_card" && !requests.has(card)) {
    const { app, action_name, args } = card.props;
    const values = Object.fromEntries(args.map(({ name, value }) => [name, value]));
    requests.set(card, fingerprint([app.id, action_name, values]));
  }
  return requests.get(card);
}

/**
 * Reports whether `card` is a twin. It stays one after the earlier card is approved, since approving both
 * would run the action twice. Returns a function that stops.
 */
export function watchTwin(card: Card, client: Tapgate, report: (twin: boolean) => void): () => void {
  const order = ({ id, props }: Card): string => props.expires_at + id;
  const earlier = new Set<string>();
  const compare = (other: Card): void => {
    if (request(other) !== request(card) || order(other) >= order(card)) return;
    const { state, outcome } = other.props;
    if (state === "open") earlier.add(other.id);
    else if (state !== "accepted" || outcome === "failed") earlier.delete(other.id);
    report(earlier.size > 0);
  };
  client.openCards.forEach(compare);
  return client.on("card", compare);
}
