// Guards against stray taps. If a row of buttons appears, moves or is uncovered just before a tap lands,
// the user was aiming at something else. So a row ignores the pointer until it has been still for a moment.
import { selfAndAncestors } from "./dom.js";

const STILL_MS = 500;
const DESTRUCTIVE_STILL_MS = 1000;
const CHECK_MS = 100;
// Movement this soon after a layout change is blamed on that change, as when a chat scrolls to a new
// message. Any other movement is taken to be the user's own scrolling.
const REFLOW_MS = 1000;

interface Row {
  /** Where it last was on screen. */
  screen?: number[];
  /** Where it last was in the page, and how long the page was. Scrolling changes neither. */
  layout?: number[];
  /** How many of its sample points were covered by something else. */
  covered?: number;
  movedMs: number;
}

const rows = new WeakMap<Element, Row>();
const visible = new Set<Element>();
let observer: IntersectionObserver | undefined;
let timer: ReturnType<typeof setInterval> | undefined;
let reflowMs = 0;

function differ(a: number[], b: number[]): boolean {
  return a.some((pixels, i) => Math.abs(pixels - (b[i] ?? 0)) > 2);
}

/** Counts the points, three across each of the row's buttons, at which a tap would land on something else. */
function coveredPoints(element: Element): number {
  const root = element.getRootNode() as Partial<ShadowRoot>;
  return [...element.children].flatMap((child) => {
    const { x, y, width, height } = child.getBoundingClientRect();
    return [0.1, 0.5, 0.9].filter(
      (share) => !element.contains(root.elementFromPoint?.(x + width * share, y + height * share) ?? null),
    );
  }).length;
}

/** Records any movement since the last check, and returns whether the row has been still for long enough. */
function checkStill(element: Element): boolean {
  const row = rows.get(element);
  if (!row) return false;
  const now = performance.now();
  const { x, y } = element.getBoundingClientRect();
  let [left, top, length] = [x, y, 0];
  for (const outer of selfAndAncestors(element)) {
    left += outer.scrollLeft;
    top += outer.scrollTop;
    length += outer.scrollHeight;
  }
  const screen = [x, y];
  const layout = [left, top, length];
  if (row.layout && differ(layout, row.layout)) reflowMs = now;
  const shifted = !row.screen || differ(screen, row.screen);
  const covered = shifted ? undefined : coveredPoints(element);
  if (covered === undefined ? now - reflowMs < REFLOW_MS : covered < (row.covered ?? 0)) row.movedMs = now;
  Object.assign(row, { screen, layout, covered });
  const still = now - row.movedMs >= (element.querySelector(".danger") ? DESTRUCTIVE_STILL_MS : STILL_MS);
  element.classList.toggle("moving", !still);
  return still;
}

function onIntersection(entries: IntersectionObserverEntry[]): void {
  for (const { target, isIntersecting } of entries) {
    const row = rows.get(target);
    if (row && isIntersecting) {
      visible.add(target);
      checkStill(target);
    } else {
      visible.delete(target);
      if (row) row.screen = undefined;
      if (!target.isConnected) reflowMs = performance.now();
    }
  }
  if (visible.size) {
    timer ??= setInterval(() => visible.forEach(checkStill), CHECK_MS);
  } else {
    clearInterval(timer);
    timer = undefined;
  }
}

/** Treats the row as having just appeared, as when its buttons have taken on another meaning. */
export function markMoved(element: Element): void {
  reflowMs = performance.now();
  rows.set(element, { ...rows.get(element), movedMs: reflowMs });
  element.classList.add("moving");
}

/** Treats every visible row as having just appeared, as when the user comes back from another tab. */
export function markAllMoved(): void {
  visible.forEach(markMoved);
}

/** Shows or hides a row. One that was hidden has just appeared. */
export function showRow(element: HTMLElement, shown: boolean): void {
  if (shown && element.hidden) markMoved(element);
  element.hidden = !shown;
}

/**
 * Guards the buttons in `element` for as long as it exists, and calls `refused` for a tap that
 * came too soon. The keyboard is not held back: focus moves with its button.
 */
export function guardTaps(element: HTMLElement, refused: () => void): HTMLElement {
  markMoved(element);
  observer ??= new IntersectionObserver(onIntersection);
  observer.observe(element);

  let stillAtPress = true;
  element.onpointerover = () => checkStill(element);
  element.onpointerdown = () => {
    stillAtPress = checkStill(element);
  };
  const check = (event: MouseEvent): void => {
    const allowed = !event.detail || (stillAtPress && checkStill(element));
    stillAtPress = true;
    if (allowed) return;
    event.preventDefault();
    event.stopPropagation();
    refused();
  };
  element.addEventListener("click", check, true);
  return element;
}
