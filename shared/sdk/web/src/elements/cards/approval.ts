import type { Argument, ConfirmCard, ConsentCard, Json, Party } from "../../index.js";
import { ExactNumber, parseJSON, stringifyJSON } from "../client.js";
import { button, type Child, foreign, h, isEnter } from "../dom.js";
import { watchTwin } from "../twins.js";
import { drawFiles } from "./files.js";
import { entries, focusFirstWrong, type Input, input, UNREADABLE } from "./inputs.js";
import { numberToType, typedNumber } from "./numbers.js";
import type { Frame, Part } from "./part.js";
import { drawValue, table } from "./value.js";

export function acceptButton(label: string, frame: Frame, kind = "primary"): HTMLElement {
  return button(label, kind, () => frame.answer({ action: "accept" }));
}

export function approval(card: ConfirmCard, frame: Frame): Part {
  const { t, client, open } = frame;
  const { args, action_label, risk } = card.props;
  const inputs: Input[] = [];
  const rows = args.map((argument): [string, ...Child[]] => {
    const shown = drawValue(argument.value, frame);
    if (!argument.editable || !open) return [argument.label, shown];
    const begin = (): [HTMLElement, HTMLElement] => {
      const editing = editor(argument, frame);
      inputs.push(editing);
      return [editing.control, editing.error];
    };
    if (frame.draft.has(argument.name)) return [argument.label, ...begin()];
    const edit = button(t("edit"), "quiet", () => {
      const editing = begin();
      shown.replaceWith(...editing);
      editing[0].focus();
      edit.parentElement?.remove();
    });
    edit.ariaLabel = `${t("edit")}: ${argument.label}`;
    return [argument.label, shown, frame.buttons(edit)];
  });

  const twin = h("p", { className: "twin", hidden: true }, t("twin"));
  if (client && open)
    frame.untilRedrawn(watchTwin(card, client, (is) => twin.toggleAttribute("hidden", !is)));
  const accept = acceptButton(action_label, frame, risk === "destructive" ? "primary danger" : "primary");
  const { entered, blame } = entries(inputs);
  return {
    content: [open && twin, rows.length > 0 && table(rows), drawFiles(frame)],
    accept: [accept],
    reasoned: true,
    blame,
    edited() {
      const edits = entered() ?? {};
      // A label can quote an argument too, as "Pay $5" does.
      const quotes = ({ name, value }: Argument): boolean =>
        Object.hasOwn(edits, name) &&
        (/\p{N}/u.test(action_label) || (typeof value === "string" && action_label.includes(value)));
      accept.textContent = args.some(quotes) ? t("approve") : action_label;
      return Object.keys(edits).length > 0;
    },
    entered() {
      // An argument may take an object, so the server cannot be left to refuse what is unreadable.
      for (const { read, mark } of inputs) mark(read() === UNREADABLE ? {} : undefined);
      return !focusFirstWrong(inputs) && entered();
    },
  };
}

/** An input that keeps the argument's type, and sends nothing unless it was changed. */
function editor({ name, label, value }: Argument, frame: Frame): Input {
  if (typeof value === "boolean") {
    const box = h("input", { type: "checkbox", checked: value, ariaLabel: label });
    return input(frame, name, box, () => (box.checked === value ? undefined : box.checked));
  }
  const { locale } = frame.t;
  const numeric = typeof value === "number" || value instanceof ExactNumber;
  const text = typeof value === "string";
  // A textarea even for one line, because it wraps, and so shows all of it.
  const control = h(numeric ? "input" : "textarea", { ariaLabel: label, dir: text ? "auto" : "ltr" });
  control.value = numeric ? numberToType(value, locale) : text ? value : stringifyJSON(value, 2);
  // Read back, because a textarea changes line ends.
  const untouched = control.value;
  const oneLine = text && !untouched.includes("\n");
  control.onkeydown = (event) => {
    if (oneLine && isEnter(event) && !event.shiftKey) event.preventDefault();
  };
  return input(frame, name, control, (): Json | undefined => {
    const typed = oneLine ? control.value.replace(/\n+$/, "") : control.value;
    if (typed === untouched) return undefined;
    return numeric ? typedNumber(typed, locale) : text ? typed : parseJSON(typed);
  });
}

export function consent({ props }: ConsentCard, frame: Frame): Part {
  const { t } = frame;
  const name = (party: Party): Child => (party.kind === "user" ? t("you") : foreign(party.name));
  const slots = { app: props.to.name };
  return {
    title: t("consent_title", slots),
    body: t("consent_body", slots),
    content: [
      table([
        [t("from"), name(props.from)],
        [t("to"), name(props.to)],
      ]),
      drawFiles(frame),
    ],
    accept: [acceptButton(t("allow"), frame)],
    granted: "allowed",
  };
}
