// What the admin has typed and not saved. It lasts as long as the tab, as the key does.
import { parseJSON, stringifyJSON } from "@tapgate/web";

const PREFIX = "tapgate.draft.";

export class Draft<Content> {
  readonly #item: string;

  /** `name` must be unique among drafts. */
  constructor(name: string) {
    this.#item = PREFIX + name;
  }

  read(): Content | undefined {
    const text = sessionStorage.getItem(this.#item);
    return text ? (parseJSON(text) as Content) : undefined;
  }

  keep(content: Content): void {
    sessionStorage.setItem(this.#item, stringifyJSON(content));
  }

  discard(): void {
    sessionStorage.removeItem(this.#item);
  }
}

export function discardAllDrafts(): void {
  for (const item of Object.keys(sessionStorage)) {
    if (item.startsWith(PREFIX)) sessionStorage.removeItem(item);
  }
}

/** Fills a form's text controls from the draft, and keeps it up to date. Returns whether there was one. */
export function bindDraft(form: HTMLFormElement, draft: Draft<string[]>): boolean {
  const controls = [
    ...form.querySelectorAll<HTMLInputElement>("textarea, input:not([type=password], [type=checkbox])"),
  ];
  const typed = draft.read();
  for (const [i, control] of controls.entries()) control.value = typed?.[i] ?? control.value;
  form.addEventListener("input", () => draft.keep(controls.map(({ value }) => value)));
  return typed !== undefined;
}
