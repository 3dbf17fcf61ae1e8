import { type FieldError, type Json, parseJSON } from "@tapgate/web";
import { Refusal } from "./api.js";
import { type Child, fill, h, newID } from "./dom.js";

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;
type Attributes = Parameters<typeof h>[1];

export function input(value = "", attributes: Attributes = {}): HTMLInputElement {
  return h("input", { value, autocomplete: "off", spellcheck: "false", ...attributes });
}

export function textarea(value = "", attributes: Attributes = {}): HTMLTextAreaElement {
  return h("textarea", { rows: "3", spellcheck: "false", ...attributes }, value);
}

/** Options are [value, label]. */
export function select(value: string, options: (readonly [string, string])[]): HTMLSelectElement {
  return h(
    "select",
    {},
    options.map(([option, label]) => h("option", { value: option, selected: option === value }, label)),
  );
}

export function field(label: string, control: Control, hint?: Child): HTMLElement {
  control.id = newID();
  const hintID = `${control.id}-hint`;
  if (hint) control.setAttribute("aria-describedby", hintID);
  return h(
    "div",
    { class: control.type === "checkbox" ? "field check" : "field" },
    h("label", { for: control.id }, label),
    control,
    hint && h("p", { class: "hint", id: hintID }, hint),
  );
}

/** Makes an id from a name as it is typed, until the admin types an id of their own. */
export function suggestID(id: HTMLInputElement, name: HTMLInputElement, separator: string): void {
  const suggestion = (): string => (name.value.toLowerCase().match(/[a-z0-9]+/g) ?? []).join(separator);
  let suggested = suggestion();
  name.addEventListener("input", () => {
    if (id.value !== suggested) return;
    suggested = suggestion();
    id.value = suggested;
  });
}

export function button(label: Child, onclick: () => void, attributes: Attributes = {}): HTMLButtonElement {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/** Reads the JSON that was typed under a label. Blank is undefined. */
export function readJSON(label: string, text: string): Json | undefined {
  try {
    return text.trim() ? parseJSON(text) : undefined;
  } catch (error) {
    throw new Refusal(`${label} is not valid JSON: ${(error as Error).message}`);
  }
}

export function fieldErrors(errors: FieldError[]): HTMLElement {
  const item = ({ pointer, detail }: FieldError): HTMLElement =>
    h("li", {}, pointer && [h("code", {}, pointer), " "], detail);
  return h("ul", {}, errors.map(item));
}

export function errorNote(error: unknown, kind = "bad"): HTMLElement {
  const fields = error instanceof Refusal ? error.fields : [];
  const { message } = error as Error;
  return h("div", { class: `note ${kind}` }, fields.length ? fieldErrors(fields) : h("p", {}, message));
}

/** A form that runs submit once at a time, looks busy meanwhile, and shows a refusal above its buttons. */
export function form(content: Child, buttons: Child, submit: () => Promise<void>): HTMLFormElement {
  const alert = h("div", { role: "alert" });
  const bar = h("div", { class: "buttons" }, buttons);
  function setBusy(busy: "true" | null): void {
    element.ariaBusy = busy;
    // The disabled attribute would drop the focus.
    for (const each of bar.querySelectorAll("button")) each.ariaDisabled = busy;
  }
  async function onsubmit(event: Event): Promise<void> {
    event.preventDefault();
    if (element.ariaBusy) return;
    setBusy("true");
    fill(alert);
    await submit().catch((error) => fill(alert, errorNote(error)));
    setBusy(null);
  }
  const element = h("form", { onsubmit }, content, alert, bar);
  return element;
}

export function submitButton(label: string, kind = "primary"): HTMLButtonElement {
  return h("button", { type: "submit", class: kind }, label);
}
