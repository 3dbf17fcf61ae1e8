import type { FieldError, Json, JsonObject } from "../../index.js";
import { fill, h } from "../dom.js";
import { ruleSentence, violates } from "./rules.js";
import type { CardContext, CardView } from "./view.js";

/** One thing that the user fills in. */
export interface Input {
  name: string;
  control: HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement | HTMLFieldSetElement;
  /** The value, undefined to send none, or UNREADABLE. */
  read(): Json | undefined;
  /** Where its error is shown. */
  error: HTMLElement;
  setError(problem?: Partial<FieldError>): void;
}

/** The value of an input that cannot be parsed. The server refuses it, as no form field takes an object. */
export const UNREADABLE: JsonObject = {};

let serial = 0;

/**
 * Connects a control to its hints, its error and the card's draft. `parse` throws if what was typed is
 * invalid.
 */
export function input(
  { t, draft }: CardContext,
  name: string,
  control: Input["control"],
  parse: Input["read"],
  hints: HTMLElement[] = [],
): Input {
  const error = h("p", "error");
  const notes = [...hints, error];
  for (const note of notes) note.id = `n${serial++}`;
  control.setAttribute("aria-describedby", notes.map((note) => note.id).join(" "));

  let shown: Partial<FieldError> | undefined;
  const setError: Input["setError"] = (problem) => {
    shown = problem;
    fill(error, problem && ruleSentence(problem, t));
    control.ariaInvalid = problem ? "true" : null;
  };
  const read: Input["read"] = () => {
    try {
      return control.validity.badInput ? UNREADABLE : parse();
    } catch {
      return UNREADABLE;
    }
  };

  const boxes = ("elements" in control ? [...control.elements] : [control]) as HTMLInputElement[];
  const property = boxes[0]?.type === "checkbox" ? "checked" : "value";
  draft.get(name)?.forEach((kept, i) => {
    Object.assign(boxes[i] ?? {}, { [property]: kept });
  });
  control.oninput = () => {
    draft.set(
      name,
      boxes.map((box) => box[property]),
    );
    if (shown && read() !== UNREADABLE && !violates(read(), shown)) setError();
  };
  return { name, control, read, error, setError };
}

/** Reads a card's inputs together, and shows their errors together. */
export function inputGroup(
  inputs: Input[],
): Required<Pick<CardView, "showErrors">> & { values(): JsonObject | undefined } {
  return {
    values() {
      const pairs = inputs.map(({ name, read }) => [name, read()]).filter(([, value]) => value !== undefined);
      return pairs.length ? Object.fromEntries(pairs) : undefined;
    },

    showErrors(errors) {
      const nameOf = ({ pointer }: FieldError): string | undefined =>
        pointer.split("/")[1]?.replaceAll("~1", "/").replaceAll("~0", "~");
      for (const { name, setError } of inputs) setError(errors.find((error) => nameOf(error) === name));
      focusFirstWrong(inputs);
      return errors.every((error) => inputs.some(({ name }) => name === nameOf(error)));
    },
  };
}

/** Returns whether any input shows an error. */
export function focusFirstWrong(inputs: Input[]): boolean {
  const first = inputs.find(({ control }) => control.ariaInvalid)?.control;
  (first?.querySelector("input") ?? first)?.focus();
  return !!first;
}
