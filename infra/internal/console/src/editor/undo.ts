import { h } from "../dom.js";
import { field, input, select } from "../forms.js";
import { code } from "../parts.js";
import type { Action } from "../wire.js";
import { identityFields, type RequestPart, requestFields } from "./fields.js";
import { followHeaders } from "./headers.js";
import { type Part, Rows } from "./rows.js";
import {
  type Argument,
  type Mapping,
  NEW_INVERSE,
  OWN_INVERSE,
  type RequestText,
  type UndoText,
} from "./values.js";

function mappingRow(start?: Mapping): Part<Mapping> {
  const name = input(start?.name, { required: true, class: "code" });
  const from = input(start?.from, { required: true, class: "code" });
  const constant = input("", { type: "checkbox", checked: start?.constant });
  const source = field("", from);
  function relabel(): void {
    source.querySelector("label")?.replaceChildren(constant.checked ? "Value, as JSON" : "Taken from");
    from.placeholder = constant.checked ? 'false, 0 or "text"' : "/result/id";
  }
  constant.addEventListener("input", relabel);
  relabel();
  return {
    view: [field("Argument", name), source, field("Constant", constant)],
    read: () => ({ name: name.value, from: from.value, constant: constant.checked }),
  };
}

/** Offers `fixed`, then `actions`. One that is chosen stays on offer after it has been deleted. */
function actionSelect(chosen: string, fixed: [string, string][], actions: Action[]): HTMLSelectElement {
  const names = new Map([...fixed, ...actions.map(({ id, name }) => [id, name] as const)]);
  if (!names.has(chosen)) names.set(chosen, `${chosen} (deleted)`);
  return select(chosen, [...names]);
}

/** The arguments that a request's slots name. */
function slotsOf({ url, headers, body }: Partial<RequestText>): string[] {
  const slots = `${url} ${headers} ${body}`.matchAll(/\{\{\s*([\w-]+)\s*\}\}/g);
  return [...new Set([...slots].flatMap((slot) => slot.slice(1)))];
}

/** Chooses the inverse among this action and the app's other `actions`, or makes one along with it. */
export function undoFields(
  start: UndoText,
  actions: Action[],
  own: { args: Part<Argument[]>; http: RequestPart },
): Part<UndoText> {
  const choice = actionSelect(
    start.by,
    [
      ["", "Nothing: it cannot be taken back"],
      [NEW_INVERSE, "A new action…"],
      [OWN_INVERSE, "This action, with other arguments"],
    ],
    actions.filter(({ id, risk }) => risk !== "read" || id === start.by),
  );
  const before = actionSelect(
    start.before,
    [["", "Nothing: it needs none"]],
    actions.filter(({ id, risk }) => risk === "read" || id === start.before),
  );
  const identity = identityFields(start.inverse);
  const http = requestFields(start.inverse);
  const rows = new Rows("inverse argument", mappingRow, start.mappings);

  // A disabled fieldset keeps its required controls from holding up the form.
  const created = h("fieldset", {}, h("legend", {}, "The new inverse"), identity.view, http.view);
  const hint = [
    "Each comes from this action's arguments, its result or the old values, as ",
    code("/args/id"),
    ", ",
    code("/result/id"),
    " or ",
    code("/before/title"),
    ", or is a constant.",
  ];
  const reading = field(
    "Old values read by",
    before,
    "For an edit: a read that runs just ahead of the write.",
  );
  const mapped = h(
    "fieldset",
    {},
    h("legend", {}, "What the inverse is given"),
    h("p", { class: "hint" }, hint),
    rows.view,
  );

  function show(): void {
    created.hidden = created.disabled = choice.value !== NEW_INVERSE;
    reading.hidden = mapped.hidden = mapped.disabled = choice.value === "";
  }
  let { suggesting } = start;
  function suggest(): void {
    if (!suggesting) return;
    const chosen = actions.find(({ id }) => id === choice.value);
    const given = own.args.read().map(({ name }) => name);
    const required = chosen ? (chosen.definition.input?.required ?? []) : slotsOf(http.read());
    const read = actions.find(({ id }) => id === before.value)?.definition;
    // What the read takes says which thing is edited. The rest is what the edit changes.
    const identifying = Object.keys(read?.input?.properties ?? {}).concat(slotsOf({ url: read?.http?.url }));
    const source = (name: string): string => {
      if (read && !identifying.includes(name)) return "before";
      return given.includes(name) ? "args" : "result";
    };
    const needed = choice.value === OWN_INVERSE ? given : required;
    rows.reset(needed.map((name) => ({ name, from: `/${source(name)}/${name}` })));
  }
  before.addEventListener("input", suggest);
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
    const earlier = ownHeaders;
    ownHeaders = own.http.headers.value;
    if (choice.value !== NEW_INVERSE && !http.headers.value) return;
    http.headers.value = followHeaders(http.headers.value, earlier, ownHeaders);
    if (choice.value === NEW_INVERSE) suggest();
  });
  show();

  const about = "A write with an inverse runs at once, and offers Undo for ten minutes.";
  return {
    view: [field("Undone by", choice, about), reading, created, mapped],
    read: () => ({
      by: choice.value,
      before: before.value,
      inverse: { ...identity.read(), ...http.read() },
      mappings: rows.read(),
      suggesting,
    }),
  };
}
