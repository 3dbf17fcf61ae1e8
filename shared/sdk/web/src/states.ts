import type { Clock } from "./clock.js";
import type { Card, Invocation, InvocationState, Undo } from "./wire.js";

export function isOpen(card: Card): boolean {
  return card.props.state === "open";
}

/** `unknown` counts as unfinished, because a late report or the admin can still settle it. */
export function unfinished(state: InvocationState | undefined): boolean {
  return ["waiting", "ready", "running", "unknown"].includes(state ?? "");
}

function undoPending({ undo }: { undo?: Undo }): boolean {
  return !!undo && ["available", "running", "failed", "unknown"].includes(undo.state);
}

export function mayChange(invocation: Invocation): boolean {
  return invocation.pending || unfinished(invocation.state) || undoPending(invocation);
}

/** Whether a card that is not open can still change. */
export function cardMayChange(card: Card): boolean {
  return unfinished(card.props.outcome) || undoPending(card.props) || isUnknownNotice(card);
}

export function isUnknownNotice(card: Card): boolean {
  return card.type === "notice_card" && card.props.trace === "unknown";
}

/** Whether the action that a card allowed, or its undo, failed or may have. */
export function isBadNews({ props: { outcome, undo } }: Card): boolean {
  const undoState = undo?.state === "expired" && undo.error ? "failed" : undo?.state;
  return [outcome, undoState].some((state) => state === "failed" || state === "unknown");
}

/** Whether a write is in effect: it has happened, may have or is about to, and is not undone. */
export function stands({ state, undo }: Invocation): boolean {
  return ["ready", "running", "unknown", "done"].includes(state) && undo?.state !== "undone";
}

/** Whether the action is not known to be undone, and its undo window is still open. */
export function undoable(invocation: Invocation, clock: Clock): boolean {
  return undoPending(invocation) && !clock.passed(invocation.undo?.until);
}
