// Which outcomes the user has dismissed in this browser. Where storage is refused, as in a
// sandboxed frame, they last as long as the page.
import type { Card } from "../index.js";

const KEY = "tapgate.dismissed";
const MOST_KEPT = 1000;

let kept: string[] = [];

// The outcome is part of it, so that later bad news of the same card is shown.
function mark({ id, props }: Card): string {
  return [id, props.outcome, !!props.undo?.error].join();
}

export function isDismissed(card: Card): boolean {
  try {
    kept = localStorage.getItem(KEY)?.split(" ") ?? kept;
  } catch {
    // What this page has kept will do.
  }
  return kept.includes(mark(card));
}

export function dismiss(card: Card): void {
  if (!isDismissed(card)) kept.push(mark(card));
  try {
    localStorage.setItem(KEY, kept.slice(-MOST_KEPT).join(" "));
  } catch {
    // What this page has kept will do.
  }
}
