import type { Block, Json, JsonObject } from "@tapgate/web";
import { path, request } from "./api.js";
import { type Child, fill, h } from "./dom.js";
import { explain, fieldErrors } from "./forms.js";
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

export interface Subject {
  /** An action's id, or a definition that is not saved yet. */
  action: string | Definition;
  args?: Json;
  /** Stands for the result of the action's preview. */
  preview?: Json;
  locale?: string;
}

const TYPING_PAUSE_MS = 200;

/** Has the server draw the blocks for what read returns, as the admin types. */
export class LivePreview {
  readonly blocks = h("div", { class: "stack" });
  readonly safety = h("div");
  readonly findings = h("div", { class: "stack" });
  readonly faults = h("div", { role: "status" });
  readonly #app: string;
  readonly #read: () => Subject;
  #timer: number | undefined;
  #latest = 0;

  constructor(app: string, read: () => Subject) {
    this.#app = app;
    this.#read = read;
  }

  schedule(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.update(), TYPING_PAUSE_MS);
  }

  async update(): Promise<void> {
    const turn = ++this.#latest;
    let faults: Child;
    try {
      const subject = this.#read();
      const preview = await request<Preview>("POST", path`admin/apps/${this.#app}/preview`, subject, {
        reads: true,
      });
      if (turn !== this.#latest) return;
      this.#draw(preview);
      faults = preview.args_errors.length > 0 && [
        h("div", { class: "note warn" }, "The example does not fit:", fieldErrors(preview.args_errors)),
      ];
    } catch (error) {
      faults = explain(error, "warn");
    }
    if (turn === this.#latest) fill(this.faults, faults);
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
