// The values of the editor's controls, as typed. Unlike a definition they need not be valid, so they can
// always be kept as a draft.
import { ExactNumber, type Json, type JsonObject, stringifyJSON } from "@tapgate/web";
import { Refusal } from "../api.js";
import { readJSON } from "../forms.js";
import type { Budget, Definition, Risk, Schema } from "../wire.js";
import { headerLines } from "./headers.js";

export interface Identity {
  id: string;
  name: string;
  description: string;
  risk: Risk;
  hidden: boolean;
}

export interface RequestText {
  method: string;
  url: string;
  headers: string;
  body: string;
  failIf: string;
  pick: string;
  replyHeaders: string;
}

export interface Argument {
  name: string;
  /** Keywords that have no control, such as enum, pass through. */
  schema: JsonObject;
  required: boolean;
}

export interface Wording {
  line: string;
  keepsCard: boolean;
  cardTitle: string;
  cardBody: string;
  cardButton: string;
}

export interface Mapping {
  name: string;
  /** A JSON Pointer or, for a constant, JSON. */
  from: string;
  constant?: boolean;
}

export interface Sum {
  name: string;
  most: string;
}

export interface BudgetText {
  calls: string;
  seconds: string;
  sums: Sum[];
}

/** The choice "A new action…". It is not a valid action id, so it cannot clash with one. */
export const NEW_INVERSE = "+";

/** The choice "This action", whose id may not have been typed yet. */
export const OWN_INVERSE = "=";

export interface UndoText {
  /** An action's id, NEW_INVERSE, OWN_INVERSE, or "" for none. */
  by: string;
  /** The id of the read that gives the old values, or "" for none. */
  before: string;
  inverse: Identity & RequestText;
  mappings: Mapping[];
  /**
   * Whether the mappings are still filled in from what the inverse needs. It ends when the admin edits one.
   */
  suggesting: boolean;
}

export interface EditorValues extends Identity, RequestText, Wording {
  args: Argument[];
  undo: UndoText;
  budget: BudgetText;
  /** The keys of a manifest's action that have no control of their own. */
  other: string;
}

const EDITED = [
  "id",
  "name",
  "description",
  "risk",
  "hidden",
  "input",
  "http",
  "confirm",
  "confirmTemplate",
  "budget",
  "undo",
  "before",
];

export function jsonText(value: unknown): string {
  return value === undefined ? "" : stringifyJSON(value, 2);
}

function endpointText(old?: Definition): Identity & RequestText {
  const headers = Object.entries(old?.http?.headers ?? {}).map(([name, value]) => `${name}: ${value}`);
  return {
    id: old?.id ?? "",
    name: old?.name ?? old?.id ?? "",
    description: old?.description ?? "",
    risk: old?.risk ?? "write",
    hidden: old?.hidden ?? false,
    method: old?.http?.method ?? "POST",
    url: old?.http?.url ?? "",
    headers: headers.join("\n"),
    body: jsonText(old?.http?.body),
    failIf: jsonText(old?.http?.failIf),
    pick: old?.http?.pick?.join("\n") ?? "",
    replyHeaders: old?.http?.replyHeaders?.join("\n") ?? "",
  };
}

export function valuesOf(old?: Definition): EditorValues {
  const card = typeof old?.confirm === "object" ? old.confirm : {};
  const others = Object.entries(old ?? {}).filter(([key]) => !EDITED.includes(key));
  return {
    ...endpointText(old),
    args: Object.entries(old?.input?.properties ?? {}).map(([name, schema]) => ({
      name,
      schema,
      required: old?.input?.required?.includes(name) ?? false,
    })),
    line: old?.confirmTemplate ?? "",
    keepsCard: !!old?.confirm,
    cardTitle: card.title ?? "",
    cardBody: card.body ?? "",
    cardButton: card.action ?? "",
    undo: {
      by: old?.undo && old.undo.action === old.id ? OWN_INVERSE : (old?.undo?.action ?? ""),
      before: old?.before ?? "",
      inverse: endpointText(),
      mappings: Object.entries(old?.undo?.args ?? {}).map(([name, from]) =>
        typeof from === "string"
          ? { name, from, constant: false }
          : { name, from: stringifyJSON(from.value), constant: true },
      ),
      suggesting: !old?.undo,
    },
    budget: {
      calls: jsonText(old?.budget?.calls),
      seconds: jsonText(old?.budget?.seconds),
      sums: Object.entries(old?.budget?.sum ?? {}).map(([name, most]) => ({ name, most: jsonText(most) })),
    },
    other: others.length ? jsonText(Object.fromEntries(others)) : "",
  };
}

/** The keys whose values differ between the two. */
export function differences<Value extends object>(before: Value, after: Value): (keyof Value & string)[] {
  const keys = Object.keys({ ...before, ...after }) as (keyof Value & string)[];
  return keys.filter((key) => jsonText(before[key]) !== jsonText(after[key]));
}

/** Applies the admin's changes since `from` to the later version `onto`. */
export function reapply(values: EditorValues, from?: Definition, onto?: Definition): EditorValues {
  const changes = differences(valuesOf(from), values).map((key) => [key, values[key]]);
  return { ...valuesOf(onto), ...Object.fromEntries(changes) };
}

/** Like Object.fromEntries, but refuses two entries with the same name. */
function distinct<Value>(noun: string, entries: (readonly [string, Value])[]): Record<string, Value> {
  const names = entries.map(([name]) => name);
  const repeated = names.find((name, i) => names.indexOf(name) !== i);
  if (repeated !== undefined) throw new Refusal(`There are two ${noun}s named ${repeated}.`);
  return Object.fromEntries(entries);
}

function readHeaders(text: string): Record<string, string> | undefined {
  const entries = headerLines(text).map((line) => {
    const colon = line.indexOf(":");
    if (colon < 1) throw new Refusal(`Write each header as Name: value, not “${line}”.`);
    return [line.slice(0, colon).trim(), line.slice(colon + 1).trim()] as const;
  });
  return entries.length ? distinct("header", entries) : undefined;
}

function readLines(text: string): string[] | undefined {
  const lines = text.split("\n").flatMap((line) => line.trim() || []);
  return lines.length ? lines : undefined;
}

function readEndpoint(text: Identity & RequestText): Definition {
  return {
    id: text.id,
    name: text.name,
    description: text.description || undefined,
    risk: text.risk,
    hidden: text.hidden || undefined,
    http: {
      method: text.method,
      url: text.url.trim(),
      headers: readHeaders(text.headers),
      body: readJSON("Body", text.body),
      failIf: readJSON("Has failed if", text.failIf),
      pick: readLines(text.pick),
      replyHeaders: readLines(text.replyHeaders),
    },
  };
}

function schemaOf(all: Argument[], old?: Schema): Schema {
  const properties = distinct(
    "argument",
    all.map(({ name, schema }) => [name, schema]),
  );
  const required = all.filter((argument) => argument.required).map(({ name }) => name);
  // A name may be required here and described elsewhere, as under allOf. It then has no row.
  const rowless = old?.required?.filter((name) => !Object.hasOwn({ ...old.properties, ...properties }, name));
  return { type: "object", ...old, properties, required: [...required, ...(rowless ?? [])] };
}

function readInput(args: Argument[], old?: Definition): Schema | undefined {
  const named = args.filter(({ name }) => name);
  // Listing no properties would refuse arguments that a saved action takes.
  const takesAny = old && !Object.keys(old.input?.properties ?? {}).length;
  return takesAny && !named.length ? old.input : schemaOf(named, old?.input);
}

function readConfirm({ keepsCard, cardTitle, cardBody, cardButton }: Wording): Definition["confirm"] {
  if (!keepsCard) return undefined;
  if (!cardTitle && !cardBody && !cardButton) return "always";
  return { title: cardTitle || undefined, body: cardBody || undefined, action: cardButton || undefined };
}

function readSource({ name, from, constant }: Mapping): string | { value: Json } {
  if (!constant) return from.trim();
  const value = readJSON(`The value of ${name}`, from);
  if (value === undefined) throw new Refusal(`The value of ${name} is blank. Write an empty text as "".`);
  return { value };
}

/** A new inverse acts on the action's own account. */
function readUndo(
  { id, undo: text }: EditorValues,
  account?: string,
): Pick<Definition, "undo" | "before" | "inverse"> {
  if (!text.by) return {};
  const mappings = text.mappings.filter(({ name }) => name);
  const args = distinct(
    "inverse argument",
    mappings.map((mapping) => [mapping.name, readSource(mapping)]),
  );
  const before = text.before || undefined;
  if (text.by !== NEW_INVERSE)
    return { undo: { action: text.by === OWN_INVERSE ? id : text.by, args }, before };
  // The arguments get no type, because a wrong guess would show only after a write, as a missing Undo.
  const input = schemaOf(mappings.map(({ name }) => ({ name, schema: {}, required: true })));
  const inverse = { ...readEndpoint(text.inverse), input, account };
  return { undo: { action: inverse.id, args }, before, inverse };
}

/** Keeps the digits as they were typed. */
function readNumber(label: string, text: string): Json | undefined {
  if (!text.trim()) return undefined;
  try {
    return new ExactNumber(text.trim());
  } catch {
    throw new Refusal(`${label} must be a number, with no unit or comma, not “${text}”.`);
  }
}

function readBudget({ calls, seconds, sums }: BudgetText): Budget | undefined {
  const named = sums.filter(({ name }) => name);
  if (!calls.trim() && !seconds.trim() && !named.length) return undefined;
  const limits = named.map(
    ({ name, most }) => [name, readNumber(`The sum of ${name}`, most) ?? null] as const,
  );
  return {
    calls: readNumber("Most runs", calls),
    sum: named.length ? distinct("sum", limits) : undefined,
    seconds: readNumber("Period in seconds", seconds),
  };
}

function readOther(text: string): Partial<Definition> {
  const value = readJSON("Other keys", text) ?? {};
  if (value.constructor !== Object) throw new Refusal("Other keys must be a JSON object.");
  const taken = [...EDITED, "inverse"].find((key) => key in (value as object));
  if (taken) throw new Refusal(`Other keys cannot hold ${taken}, which has its own field above.`);
  return value as Partial<Definition>;
}

/** Builds a definition from the values. Keys that have no control are kept from the old definition. */
export function definitionOf(values: EditorValues, old?: Definition): Definition {
  const other = readOther(values.other);
  return {
    ...readEndpoint(values),
    input: readInput(values.args, old),
    confirmTemplate: values.line || undefined,
    confirm: readConfirm(values),
    budget: readBudget(values.budget),
    ...readUndo(values, other.account),
    ...other,
  };
}
