import { h } from "../dom.js";
import { field, input, select } from "../forms.js";
import { code } from "../parts.js";
import type { Action } from "../wire.js";
import { identityFields, type RequestPart, requestFields } from "./fields.js";
import { followHeaders } from "./headers.js";
import { type Part, Rows } from "./rows.js";
import { type Argument, type Mapping, NEW_INVERSE, type RequestText, type UndoText } from "./values.js";

function mappingRow(start?: Mapping): Part<Mapping> {
  const name = input(start?.name, { required: true, class: "code" });
  const from = input(start?.from, { required: true, class: "code", placeholder: "/result/id" });
  return {
    view: [field("Argument", name), field("Taken from", from)],
    read: () => ({ name: name.value, from: from.value }),
  };
}

/** The arguments that a request's slots name. */
function slotsOf({ url, headers, body }: RequestText): string[] {
  const slots = `${url} ${headers} ${body}`.matchAll(/\{\{\s*([\w-]+)\s*\}\}/g);
  return [...new Set([...slots].flatMap((slot) => slot.slice(1)))];
}

/** Chooses the inverse among the app's actions, or makes one along with this action. */
export function undoFields(
  start: UndoText,
  actions: Action[],
  own: { args: Part<Argument[]>; http: RequestPart },
): Part<UndoText> {
  const names = new Map([
    ["", "Nothing: it cannot be taken back"],
    [NEW_INVERSE, "A new action…"],
    ...actions
      .filter(({ id, risk }) => risk !== "read" || id === start.by)
      .map(({ id, name }) => [id, name] as const),
  ]);
  if (!names.has(start.by)) names.set(start.by, `${start.by} (deleted)`);
  const choice = select(start.by, [...names]);
  const identity = identityFields(start.inverse);
  const http = requestFields(start.inverse);
  const rows = new Rows("inverse argument", mappingRow, start.mappings);

  // A disabled fieldset keeps its required controls from holding up the form.
  const created = h("fieldset", {}, h("legend", {}, "The new inverse"), identity.view, http.view);
  const hint = [
    "Each comes from this action's arguments or result, as ",
    code("/args/title"),
    " or ",
    code("/result/id"),
    ".",
  ];
  const mapped = h(
    "fieldset",
    {},
    h("legend", {}, "What the inverse is given"),
    h("p", { class: "hint" }, hint),
    rows.view,
  );

  function show(): void {
    created.hidden = created.disabled = choice.value !== NEW_INVERSE;
    mapped.hidden = mapped.disabled = choice.value === "";
  }
  let { suggesting } = start;
  function suggest(): void {
    if (!suggesting) return;
    const chosen = actions.find(({ id }) => id === choice.value);
    const needed = chosen ? (chosen.definition.input?.required ?? []) : slotsOf(http.read());
    const given = own.args.read().map(({ name }) => name);
    rows.reset(
      needed.map((name) => ({ name, from: `/${given.includes(name) ? "args" : "result"}/${name}` })),
    );
  }
  created.addEventListener("input", suggest);
  mapped.addEventListener("input", () => {
    suggesting = false;
  });
  choice.addEventListener("input", () => {
    if (choice.value === NEW_INVERSE) http.headers.value ||= own.http.headers.value;
    suggesting = true;
    suggest();
    show();
  });
  let ownHeaders = own.http.headers.value;
  own.http.headers.addEventListener("input", () => {
    const before = ownHeaders;
    ownHeaders = own.http.headers.value;
    if (choice.value !== NEW_INVERSE && !http.headers.value) return;
    http.headers.value = followHeaders(http.headers.value, before, ownHeaders);
    if (choice.value === NEW_INVERSE) suggest();
  });
  show();

  const about = "A write with an inverse runs at once, and offers Undo for ten minutes.";
  return {
    view: [field("Undone by", choice, about), created, mapped],
    read: () => ({
      by: choice.value,
      inverse: { ...identity.read(), ...http.read() },
      mappings: rows.read(),
      suggesting,
    }),
  };
}
