import type { FieldError, Json, JsonObject } from "../../index.js";
import { fill, h } from "../dom.js";
import type { Frame, Part } from "./part.js";
import { breaks, ruleSentence } from "./rules.js";

/** One thing that the user fills in. */
export interface Input {
  name: string;
  control: HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement | HTMLFieldSetElement;
  /** The value, undefined to send none, or UNREADABLE. */
  read(): Json | undefined;
  /** Where its error is shown. */
  error: HTMLElement;
  mark(fault?: Partial<FieldError>): void;
}

/** Stands for what was typed and makes no sense. No field of a form takes an object. */
export const UNREADABLE: JsonObject = {};

let serial = 0;

/** Ties a control to its notes and to the card's draft. `parse` throws if what was typed makes no sense. */
export function input(
  { t, draft }: Frame,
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
  const mark: Input["mark"] = (fault) => {
    shown = fault;
    fill(error, fault && ruleSentence(fault, t));
    control.ariaInvalid = fault ? "true" : null;
  };
  const read: Input["read"] = () => {
    try {
      return control.validity.badInput ? UNREADABLE : parse();
    } catch {
      return UNREADABLE;
    }
  };

  const boxes = ("elements" in control ? [...control.elements] : [control]) as HTMLInputElement[];
  const held = boxes[0]?.type === "checkbox" ? "checked" : "value";
  draft.get(name)?.forEach((kept, i) => {
    Object.assign(boxes[i] ?? {}, { [held]: kept });
  });
  control.oninput = () => {
    draft.set(
      name,
      boxes.map((box) => box[held]),
    );
    if (shown && read() !== UNREADABLE && !breaks(read(), shown)) mark();
  };
  return { name, control, read, error, mark };
}

/** Reads a card's inputs together, and shows their errors together. */
export function entries(
  inputs: Input[],
): Required<Pick<Part, "blame">> & { entered(): JsonObject | undefined } {
  return {
    entered() {
      const values = inputs
        .map(({ name, read }) => [name, read()])
        .filter(([, value]) => value !== undefined);
      return values.length ? Object.fromEntries(values) : undefined;
    },

    blame(errors) {
      const nameOf = ({ pointer }: FieldError): string | undefined =>
        pointer.split("/")[1]?.replaceAll("~1", "/").replaceAll("~0", "~");
      for (const { name, mark } of inputs) mark(errors.find((error) => nameOf(error) === name));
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
