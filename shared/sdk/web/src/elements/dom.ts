export type Child = Node | string | false | null | undefined;

type Tags = HTMLElementTagNameMap;

/** Makes an element. Properties are assigned and strings become text nodes, so no text is ever markup. */
export function h<Tag extends keyof Tags>(
  tag: Tag,
  properties: Partial<Tags[Tag]> | string = {},
  ...children: Child[]
): Tags[Tag] {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  fill(element, ...children);
  return element;
}

export function fill(parent: ParentNode, ...children: Child[]): void {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(child);
}

/** Text from an app or a model. It takes its own direction, and cannot reorder what is around it. */
export function foreign(text: string): HTMLElement {
  return h("bdi", {}, text);
}

export function button(
  label: string,
  className: string,
  onclick: (event: MouseEvent) => void,
): HTMLButtonElement {
  return h("button", { type: "button", className, onclick }, label);
}

/** Whether it is Enter, and not the one that ends composing a word. */
export function isEnter(event: KeyboardEvent): boolean {
  return event.key === "Enter" && !event.isComposing;
}

/** Changes a live region only if its words change, so that it does not speak twice. */
export function say(region: HTMLElement, ...children: Child[]): void {
  const next = h("span", {}, ...children);
  if (region.textContent !== next.textContent) fill(region, ...next.childNodes);
}

/** `url` if it is one that a link or an image may have. */
export function webURL(url: string | undefined): string | undefined {
  return /^(https?:\/\/|mailto:)/i.test(url ?? "") ? url : undefined;
}

export function link(href: string, ...children: Child[]): HTMLAnchorElement {
  return h("a", { href, target: "_blank", rel: "noopener noreferrer" }, ...children);
}

/** A decorative picture over a stand-in, which shows until it loads and if it cannot. */
export function picture(className: string, standIn: string, url: string | undefined): HTMLElement {
  const box = h("span", { className, ariaHidden: "true" }, standIn);
  const src = url?.startsWith("data:image/") ? url : webURL(url);
  if (src) {
    // The policy must be set before the address.
    const image = h("img", { alt: "", referrerPolicy: "no-referrer", loading: "lazy", src });
    image.onload = () => box.classList.add("loaded");
    image.onerror = () => image.remove();
    box.append(image);
  }
  return box;
}

/** The element and those around it, through shadow roots. */
export function* lineage(element: Element | undefined): Generator<Element> {
  for (let at = element; at; at = at.parentElement ?? (at.getRootNode() as ShadowRoot).host) yield at;
}
