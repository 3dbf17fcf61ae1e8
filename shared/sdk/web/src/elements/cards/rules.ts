// Validation rules, named as in JSON Schema. The server enforces them, and this file only describes them.
import type { Field, FieldError, Json } from "../../index.js";
import type { Translator, Word } from "../words.js";
import { formatLocalNumber } from "./numbers.js";

type Rule = Pick<FieldError, "code" | "limit">;

const EXAMPLES: Record<string, string> = {
  email: "name@example.com",
  uri: "https://example.com",
};

/** A rule in the user's language. */
export function ruleSentence({ code = "", limit }: Rule, t: Translator): string {
  const shown = formatLocalNumber(limit, t.locale);
  if (/^m(in|ax)/.test(code)) return t(code.replace("Items", "imum") as Word, { limit: shown });
  if (code.startsWith("exclusive"))
    return `${t("invalid")} (${code.endsWith("Minimum") ? ">" : "<"} ${shown})`;
  const format = code === "pattern" ? limit : code === "format" && EXAMPLES[String(limit)];
  // The isolate marks keep the format left to right inside a right-to-left sentence.
  if (format) return t("format", { format: `\u2066${format}\u2069` });
  return t(code === "required" ? code : limit === "integer" ? limit : "invalid");
}

/** Whether a value plainly breaks a rule. A pattern is never run here, where a bad one could hang the page. */
export function violates(value: Json | undefined, { code = "", limit }: Rule): boolean {
  const size = typeof value === "string" || Array.isArray(value) ? [...value].length : Number(value);
  if (value === "") return code === "required";
  if (limit === "integer") return !Number.isInteger(size);
  return code.startsWith("min") ? size < Number(limit) : code.startsWith("max") && size > Number(limit);
}

/** A field's limits, to state before the user types. */
export function limitsOf({ kind, min, max, pattern, description }: Field): Rule[] {
  const of = ["number", "integer", "multiselect"].includes(kind) ? "imum" : "Length";
  return [
    { code: `min${of}`, limit: min },
    { code: `max${of}`, limit: max },
    // A description says it better than a regular expression does.
    { code: "pattern", limit: description ? undefined : pattern },
  ].filter(({ limit }) => limit !== undefined);
}
