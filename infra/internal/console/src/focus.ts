// Keeps the keyboard focus in place, and ignores stray double clicks, while dialogs and pages come and go.
const root = document.getElementById("root") as HTMLElement;
const CONTROLS = "button, a, [type=checkbox]";

let lastFocused: Element | undefined;

function nameOf(control: Element): string {
  return `${control.localName} ${control.ariaLabel ?? control.textContent}`;
}

/** Forgets where the focus was, on the way to another page. */
export function forgetFocus(): void {
  lastFocused = undefined;
}

/** Focuses what the page asks for, or else the control that last had the focus, or else the title. */
export function restoreFocus(): void {
  if (document.querySelector("dialog[open]") || root.contains(document.activeElement)) return;
  const urgent = root.querySelector<HTMLElement>("[autofocus]");
  const name = lastFocused && nameOf(lastFocused);
  const same = [...root.querySelectorAll<HTMLElement>(CONTROLS)].find((control) => nameOf(control) === name);
  (urgent ?? same ?? root.querySelector("h1"))?.focus({ preventScroll: !urgent });
}

export function watchInput(): void {
  root.addEventListener("focusin", ({ target }) => {
    lastFocused = target as Element;
  });

  // Ignore the second click of a double click if another control has appeared under the pointer.
  let firstClicked: Element | null = null;
  function onclick(event: MouseEvent): void {
    const control = (event.target as Element).closest(CONTROLS);
    if (event.detail <= 1) firstClicked = control;
    if (!control || control === firstClicked) return;
    event.preventDefault();
    event.stopPropagation();
  }
  addEventListener("click", onclick, { capture: true });
}
