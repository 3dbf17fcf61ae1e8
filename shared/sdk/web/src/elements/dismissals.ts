// Which outcomes the user has dismissed in this browser. Where storage is refused, as in a
// sandboxed frame, they last as long as the page.
import type { Card } from "../index.js";

const KEY = "tapgate.dismissed";
const MAX_STORED = 1000;

let dismissed: string[] = [];

// The key includes the outcome, so that a dismissed card shows again if something else goes wrong.
function keyOf({ id, props }: Card): string {
  return [id, props.outcome, !!props.undo?.error].join();
}

export function isDismissed(card: Card): boolean {
  try {
    dismissed = localStorage.getItem(KEY)?.split(" ") ?? dismissed;
  } catch {
    // Storage is refused, so use the list in memory.
  }
  return dismissed.includes(keyOf(card));
}

export function dismiss(card: Card): void {
  if (!isDismissed(card)) dismissed.push(keyOf(card));
  try {
    localStorage.setItem(KEY, dismissed.slice(-MAX_STORED).join(" "));
  } catch {
    // Storage is refused, so the list stays in memory only.
  }
}
