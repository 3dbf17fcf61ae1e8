// The pieces that pages are made of.
import { stringifyJSON } from "@tapgate/web";
import { get, path } from "./api.js";
import { type Child, fill, h, newID } from "./dom.js";
import { button, errorNote } from "./forms.js";
import type { App } from "./wire.js";

export function link(page: string, label: Child, kind?: string): HTMLAnchorElement {
  return h("a", { href: `#/${page}`, class: kind }, label);
}

interface Heading {
  title: string;
  about?: Child;
  trail?: Child[];
  tools?: Child;
}

export function heading({ title, about, trail, tools }: Heading): HTMLElement {
  const steps = trail?.map((step) => h("li", {}, step));
  return h(
    "div",
    { class: "heading" },
    steps && h("nav", { "aria-label": "Breadcrumb" }, h("ol", {}, steps)),
    h("div", { class: "bar" }, h("h1", { tabindex: "-1" }, title), h("div", { class: "buttons" }, tools)),
    about && h("p", { class: "about" }, about),
  );
}

export function panel(title: Child, content: Child, tools?: Child): HTMLElement {
  const id = newID();
  return h(
    "section",
    { class: "panel", "aria-labelledby": id },
    h("div", { class: "bar" }, h("h2", { id }, title), tools && h("div", { class: "buttons" }, tools)),
    content,
  );
}

export function columns(first: Child, second: Child): HTMLElement {
  return h(
    "div",
    { class: "columns" },
    h("div", { class: "stack" }, first),
    h("div", { class: "stack" }, second),
  );
}

const TONES: Record<string, string> = {
  done: "good",
  undone: "good",
  write: "info",
  waiting: "info",
  ready: "info",
  running: "info",
  admin: "info",
  unknown: "warn",
  unconfirmed: "warn",
  off: "warn",
  missing: "warn",
  failed: "bad",
  failing: "bad",
  "undo broken": "bad",
  destructive: "bad",
};

export function badge(word: string): HTMLElement {
  return h("span", { class: `badge ${TONES[word] ?? ""}` }, word);
}

export function code(text: string): HTMLElement {
  return h("code", {}, text);
}

export function json(value: unknown): HTMLElement {
  return h("pre", {}, stringifyJSON(value, 2));
}

export function time(at: string): HTMLElement {
  const shown = new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
  return h("time", { datetime: at, title: at }, shown);
}

export function appName(app: App): HTMLElement {
  const initial = h("span", { class: "icon", "aria-hidden": "true" }, [...app.name][0]);
  const icon = h("img", { class: "icon", src: app.icon, alt: "", onerror: () => icon.replaceWith(initial) });
  return h("span", { class: "app-name" }, app.icon ? icon : initial, app.name, app.off && badge("off"));
}

/** A name with its id underneath. */
export function twoLines(first: Child, second: Child): HTMLElement {
  return h("div", { class: "two-lines" }, h("span", {}, first), h("small", {}, second));
}

/** Leaves out the terms that have no value. */
export function facts(terms: Record<string, Child>): HTMLElement {
  const pairs = Object.entries(terms).map(
    ([term, value]) => value && [h("dt", {}, term), h("dd", {}, value)],
  );
  return h("dl", {}, pairs);
}

/** A column whose name is "Tools" holds buttons, and shows no heading. */
export function table(names: string[], rows: Child[][], empty: string): HTMLElement {
  if (!rows.length) return h("p", { class: "empty" }, empty);
  const kind = (name = ""): string | undefined => (name === "Tools" ? "tools" : undefined);
  const heads = names.map((name) => h("th", { scope: "col", class: kind(name) }, h("span", {}, name)));
  const cell = (content: Child, i: number): HTMLElement =>
    h("td", { "data-label": names[i], class: kind(names[i]) }, h("div", {}, content));
  const body = rows.map((row) => h("tr", {}, row.map(cell)));
  return h("table", {}, h("thead", {}, h("tr", {}, heads)), h("tbody", {}, body));
}

/** Draws a list that comes in pages. The route must already have a query. */
export async function paged<Item>(
  route: string,
  member: string,
  draw: (items: Item[]) => Child,
): Promise<Child> {
  const items: Item[] = [];
  const list = h("div", { tabindex: "-1" });
  const alert = h("div", { role: "alert" });
  let cursor = "";
  let busy = false;
  async function load(): Promise<void> {
    const before = items.length;
    do {
      const page = await get<Record<string, unknown>>(route + path`&cursor=${cursor}`);
      items.push(...(page[member] as Item[]));
      cursor = (page.next_cursor as string | null) ?? "";
    } while (cursor && items.length - before < 25); // a page may be short
    fill(list, draw(items));
    more.hidden = !cursor;
  }
  const more = button("Show more", async () => {
    if (busy) return;
    busy = true;
    fill(alert);
    await load().catch((error) => fill(alert, errorNote(error)));
    if (more.hidden) list.focus({ preventScroll: true });
    busy = false;
  });
  await load();
  return h("div", { class: "panel" }, list, alert, more);
}
