// The editor's groups of controls. Each is filled from some of the EditorValues, and reads them back.
import type { JsonObject } from "@tapgate/web";
import { h } from "../dom.js";
import { field, input, select, suggestID, textarea } from "../forms.js";
import { code } from "../parts.js";
import type { Risk } from "../wire.js";
import type { Part } from "./rows.js";
import type { Argument, Identity, RequestText, Wording } from "./values.js";

export function identityFields(start: Identity, isSaved = false): Part<Identity> {
  const id = input(start.id, { required: true, readonly: isSaved, class: "code" });
  const name = input(start.name, { required: true });
  if (!isSaved) suggestID(id, name, "_");
  const description = textarea(start.description, { rows: "2", spellcheck: "true" });
  const risk = select(start.risk, [
    ["read", "Read: changes nothing"],
    ["write", "Write: changes something"],
    ["destructive", "Destructive: spends, sends or deletes"],
  ]);
  const hidden = input("", { type: "checkbox", checked: start.hidden });
  return {
    view: [
      h("div", { class: "pair" }, field("Name", name), field("Id", id)),
      field("Description", description, "Tells the model when to use it."),
      field("Risk", risk),
      field(
        "Hidden from agents",
        hidden,
        "It then serves only other actions: to undo them, or to read for them.",
      ),
    ],
    read: () => ({
      id: id.value,
      name: name.value,
      description: description.value,
      risk: risk.value as Risk,
      hidden: hidden.checked,
    }),
  };
}

export interface RequestPart extends Part<RequestText> {
  headers: HTMLTextAreaElement;
}

export function requestFields(start: RequestText): RequestPart {
  const methods = new Set(["GET", "POST", "PUT", "PATCH", "DELETE", start.method]);
  const method = select(
    start.method,
    [...methods].map((name) => [name, name]),
  );
  const url = input(start.url, {
    required: true,
    class: "code",
    placeholder: "https://api.example/items/{{id}}",
  });
  const placeholder = "Authorization: Bearer {{secret.API_TOKEN}}";
  const headers = textarea(start.headers, { rows: "2", class: "code", placeholder });
  const body = textarea(start.body, { class: "code" });
  const failIf = textarea(start.failIf, { rows: "2", class: "code" });
  const pick = textarea(start.pick, { rows: "2", class: "code", placeholder: "/items/*/id" });
  const replyHeaders = textarea(start.replyHeaders, { rows: "2", class: "code", placeholder: "Link" });
  return {
    view: [
      h("div", { class: "pair narrow-first" }, field("Method", method), field("URL", url)),
      field("Headers", headers, ["One on each line. ", code("{{tapgate.user}}"), " is the user's id."]),
      field("Body", body, [
        "JSON with slots, as ",
        code('{"title": "{{title}}"}'),
        ". Blank sends the arguments, and null sends nothing.",
      ]),
      field("Has failed if", failIf, [
        "A JSON Schema for a 2xx reply that means failure, as ",
        code('{"required": ["fault"]}'),
        ". Blank knows the usual ones, such as ",
        code('{"ok": false}'),
        ".",
      ]),
      h(
        "div",
        { class: "pair" },
        field("Parts for the model", pick, ["A pointer on each line. Blank gives it the whole result."]),
        field("Reply fields for the model", replyHeaders, ["A header's name on each line, as for paging."]),
      ),
    ],
    read: () => ({
      method: method.value,
      url: url.value,
      headers: headers.value,
      body: body.value,
      failIf: failIf.value,
      pick: pick.value,
      replyHeaders: replyHeaders.value,
    }),
    headers,
  };
}

const TYPES = { string: "Text", integer: "Whole number", number: "Number", boolean: "Yes or no" };

/** A type that the list does not offer is kept as it is, under the value "". */
function typeSelect(type: unknown = "string"): HTMLSelectElement {
  const options = Object.entries(TYPES);
  const offered = options.some(([value]) => value === type);
  return offered ? select(type as string, options) : select("", [["", "As defined"], ...options]);
}

export function argumentRow(start?: Argument): Part<Argument> {
  const name = input(start?.name, { required: true, class: "code" });
  const type = typeSelect(start && (start.schema.type ?? null));
  const description = input(String(start?.schema.description ?? ""));
  const required = input("", { type: "checkbox", checked: start?.required ?? true });
  function read(): Argument {
    const edited = {
      ...start?.schema,
      ...(type.value && { type: type.value }),
      description: description.value || undefined,
    };
    return { name: name.value, schema: edited as JsonObject, required: required.checked };
  }
  return {
    view: [
      field("Argument", name),
      field("Type", type),
      field("Meaning", description),
      field("Required", required),
    ],
    read,
  };
}

export function wordingFields(start: Wording): Part<Wording> {
  const line = input(start.line, { placeholder: "Add {{title}} to your list" });
  const keep = input("", { type: "checkbox", checked: start.keepsCard });
  const title = input(start.cardTitle);
  const body = textarea(start.cardBody, { rows: "2" });
  const verb = input(start.cardButton);
  const card = h(
    "fieldset",
    { hidden: !keep.checked },
    h("legend", {}, "The card"),
    field("Title", title, "Say what will happen, not what the action is called."),
    field("Consequences", body, "Public or private, reversible or not, what it costs."),
    field("Button", verb, "A verb, such as Publish or Send."),
  );
  keep.addEventListener("input", () => card.toggleAttribute("hidden", !keep.checked));
  return {
    view: [
      field("Line", line, ["What the user reads. ", code("{{name}}"), " is filled from an argument."]),
      field("Always show a card, in words of its own", keep),
      card,
    ],
    read: () => ({
      line: line.value,
      keepsCard: keep.checked,
      cardTitle: title.value,
      cardBody: body.value,
      cardButton: verb.value,
    }),
  };
}

export function otherFields(start: string): Part<string> {
  const text = textarea(start, { class: "code", placeholder: '{"idempotent": true, "timeoutSeconds": 20}' });
  const hint =
    "Anything else that a manifest's action can have, such as confirmIf, editable or translations.";
  return { view: field("Other keys", text, hint), read: () => text.value };
}
