// A tap is aimed before it lands. If a row of buttons appears, shifts or is uncovered in between, the
// tap was meant for something else, so a row takes no pointer until it has been still for a moment.
import { lineage } from "./dom.js";

const STILL_MS = 500;
const DESTRUCTIVE_STILL_MS = 1000;
const LOOK_MS = 100;
// Movement this soon after the page's layout changed is put down to it, as when a chat scrolls
// to a new message. Any other movement is the user's own scrolling.
const REFLOW_MS = 1000;

interface Row {
  /** Where it last was on screen. */
  screen?: number[];
  /** Where it last was in the page, and how long the page was. Scrolling changes neither. */
  layout?: number[];
  /** How much of it was covered where it last was. */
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

/** Notes any movement since the last look, and returns whether the row is still. */
function look(element: Element): boolean {
  const row = rows.get(element);
  if (!row) return false;
  const now = performance.now();
  const { x, y } = element.getBoundingClientRect();
  let [left, top, length] = [x, y, 0];
  for (const outer of lineage(element)) {
    left += outer.scrollLeft;
    top += outer.scrollTop;
    length += outer.scrollHeight;
  }
  const [screen, layout] = [
    [x, y],
    [left, top, length],
  ];
  if (row.layout && differ(layout, row.layout)) reflowMs = now;
  const shifted = !row.screen || differ(screen, row.screen);
  const covered = shifted ? undefined : coveredPoints(element);
  if (covered === undefined ? now - reflowMs < REFLOW_MS : covered < (row.covered ?? 0)) row.movedMs = now;
  Object.assign(row, { screen, layout, covered });
  const still = now - row.movedMs >= (element.querySelector(".danger") ? DESTRUCTIVE_STILL_MS : STILL_MS);
  element.classList.toggle("moving", !still);
  return still;
}

function sighted(entries: IntersectionObserverEntry[]): void {
  for (const { target, isIntersecting } of entries) {
    const row = rows.get(target);
    if (row && isIntersecting) {
      visible.add(target);
      look(target);
    } else {
      visible.delete(target);
      if (row) row.screen = undefined;
      if (!target.isConnected) reflowMs = performance.now();
    }
  }
  if (visible.size) {
    timer ??= setInterval(() => visible.forEach(look), LOOK_MS);
  } else {
    clearInterval(timer);
    timer = undefined;
  }
}

/** Treats the row as having just appeared, as when its buttons have taken on another meaning. */
export function unsettle(element: Element): void {
  reflowMs = performance.now();
  rows.set(element, { ...rows.get(element), movedMs: reflowMs });
  element.classList.add("moving");
}

/** For when the whole page was covered, as by another tab. */
export function unsettleAll(): void {
  visible.forEach(unsettle);
}

/** Shows or hides a row. One that was hidden has just appeared. */
export function showRow(element: HTMLElement, shown: boolean): void {
  if (shown && element.hidden) unsettle(element);
  element.hidden = !shown;
}

/**
 * Guards the buttons in `element` for as long as it exists, and calls `refused` for a tap that
 * came too soon. The keyboard is not held back: focus moves with its button.
 */
export function guard(element: HTMLElement, refused: () => void): HTMLElement {
  unsettle(element);
  observer ??= new IntersectionObserver(sighted);
  observer.observe(element);

  let aimed = true;
  element.onpointerover = () => look(element);
  element.onpointerdown = () => {
    aimed = look(element);
  };
  const check = (event: MouseEvent): void => {
    const allowed = !event.detail || (aimed && look(element));
    aimed = true;
    if (allowed) return;
    event.preventDefault();
    event.stopPropagation();
    refused();
  };
  element.addEventListener("click", check, true);
  return element;
}
