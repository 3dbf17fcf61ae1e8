export type Child = Node | string | false | null | undefined | Child[];

type Attributes = Record<string, string | boolean | undefined | ((event: Event) => void)>;

/** Makes an element. A string is always text, and an attribute named on… is a listener. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (typeof value === "string") element.setAttribute(name, value);
  }
  fill(element, children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...nodes(children));
}

function nodes(child: Child): (Node | string)[] {
  if (Array.isArray(child)) return child.flatMap(nodes);
  return child ? [child] : [];
}

let lastID = 0;

export function newID(): string {
  return `e${++lastID}`;
}

let clearTimer: number | undefined;

/** Says what has just happened, on screen and to a screen reader. */
export function announce(text: string): void {
  const status = document.getElementById("status") as HTMLElement;
  fill(status, h("p", {}, text));
  clearTimeout(clearTimer);
  clearTimer = setTimeout(() => fill(status), 6000);
}
