import type { Block, Json, JsonObject } from "@tapgate/web";
import { path, request } from "./api.js";
import { type Child, fill, h } from "./dom.js";
import { errorNote, fieldErrors } from "./forms.js";
import type { Definition, Preview, Safety, Schema } from "./wire.js";

export function safetyInWords({ summary, reasons }: Safety): HTMLElement {
  const items = reasons.map((reason) => h("li", {}, reason));
  return h("div", { class: "safety" }, h("p", {}, summary), h("ul", {}, items));
}

/** Arguments to draw a card with, before any real ones exist. */
export function exampleArgs(schema: Schema | undefined): JsonObject {
  const properties = Object.entries(schema?.properties ?? {});
  return Object.fromEntries(properties.map(([name, property]) => [name, example(name, property)]));
}

function example(name: string, property: JsonObject): Json {
  const first = (list: Json | undefined): Json | undefined => (Array.isArray(list) ? list[0] : undefined);
  const number = property.minimum ?? 1;
  const byType: JsonObject = { integer: number, number, boolean: true, array: [], object: {} };
  const given = first(property.examples) ?? property.default ?? first(property.enum) ?? property.const;
  return given ?? byType[String(property.type)] ?? `Example ${name.replaceAll("_", " ")}`;
}

/** The web SDK's own element, so that this is what a user would see. */
function drawn(caption: string, tag: string, block: Block): HTMLElement {
  const element = Object.assign(document.createElement(tag), { preview: block });
  return h("figure", {}, h("figcaption", {}, caption), element);
}

export interface PreviewRequest {
  /** An action's id, or a definition that is not saved yet. */
  action: string | Definition;
  args?: Json;
  /** An example result of the action's preview. */
  preview?: Json;
  locale?: string;
}

const TYPING_PAUSE_MS = 200;

/** Asks the server for the card and line of what `read` returns, and draws them as the admin types. */
export class LivePreview {
  readonly blocks = h("div", { class: "stack" });
  readonly safety = h("div");
  readonly findings = h("div", { class: "stack" });
  readonly errors = h("div", { role: "status" });
  readonly #app: string;
  readonly #read: () => PreviewRequest;
  #timer: number | undefined;
  #latest = 0;

  constructor(app: string, read: () => PreviewRequest) {
    this.#app = app;
    this.#read = read;
  }

  schedule(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.update(), TYPING_PAUSE_MS);
  }

  async update(): Promise<void> {
    const requestNumber = ++this.#latest;
    let errors: Child;
    try {
      const body = this.#read();
      const preview = await request<Preview>("POST", path`admin/apps/${this.#app}/preview`, body, {
        reads: true,
      });
      if (requestNumber !== this.#latest) return;
      this.#draw(preview);
      errors = preview.args_errors.length > 0 && [
        h("div", { class: "note warn" }, "The example does not fit:", fieldErrors(preview.args_errors)),
      ];
    } catch (error) {
      errors = errorNote(error, "warn");
    }
    if (requestNumber === this.#latest) fill(this.errors, errors);
  }

  #draw({ card, line, safety, findings }: Preview): void {
    const notes = findings.map(({ action, severity, detail }) =>
      h(
        "p",
        { class: severity === "error" ? "note bad" : "note" },
        h("code", {}, action),
        detail.startsWith(`${action} `) ? detail.slice(action.length) : `: ${detail}`,
      ),
    );
    fill(this.findings, notes);
    fill(this.safety, safetyInWords(safety));
    fill(
      this.blocks,
      drawn(safety.asks === "never" ? "If it is set to ask" : "When it asks", "tapgate-card", card),
      line && drawn("Once it has run", "tapgate-line", line),
    );
  }
}
