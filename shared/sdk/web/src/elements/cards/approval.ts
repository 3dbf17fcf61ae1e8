import type { Argument, ConfirmCard, ConsentCard, Json, Party } from "../../index.js";
import { ExactNumber, parseJSON, stringifyJSON } from "../client.js";
import { button, type Child, h, isEnter, isolated } from "../dom.js";
import { fingerprint, watchTwin } from "../twins.js";
import { drawFiles } from "./files.js";
import { focusFirstWrong, type Input, input, inputGroup, UNREADABLE } from "./inputs.js";
import { formatLocalNumber, parseLocalNumber } from "./numbers.js";
import { drawValue, table } from "./value.js";
import type { CardContext, CardView } from "./view.js";

export function acceptButton(label: string, context: CardContext, kind = "primary"): HTMLElement {
  return button(label, kind, () => context.answer({ action: "accept" }));
}

export function approval(card: ConfirmCard, context: CardContext): CardView {
  const { t, client, open } = context;
  const { args, action_label, risk } = card.props;
  const inputs: Input[] = [];
  const rows = args.map((argument): [string, ...Child[]] => {
    const { name, label, value, old } = argument;
    const shown = drawValue(value, context);
    // "Old" and "New" are written out, because most screen readers say nothing of a <del>.
    const was = old === undefined ? [] : [table([[t("old"), h("del", {}, drawValue(old, context))]])];
    const withOld = <Now extends Child>(...now: Now[]): (Now | HTMLElement)[] =>
      was.length ? [...was, table([[t("new"), ...now]])] : now;
    // An old value that stays as it is shows only once the user can change it.
    const changes = fingerprint(old) !== fingerprint(value);
    const row = (...now: Child[]): [string, ...Child[]] => [label, ...(changes ? withOld(...now) : now)];
    if (!argument.editable || !open) return row(shown);
    const begin = (): [HTMLElement, HTMLElement] => {
      const editing = editor(argument, context, was);
      inputs.push(editing);
      return [editing.control, editing.error];
    };
    if (context.draft.has(name)) return [label, ...withOld(...begin())];
    const edit = button(t("edit"), "quiet", () => {
      const editing = begin();
      shown.replaceWith(...(changes ? editing : withOld(...editing)));
      editing[0].focus();
      edit.parentElement?.remove();
    });
    edit.ariaLabel = `${t("edit")}: ${label}`;
    return row(shown, context.buttons(edit));
  });

  const twin = h("p", { className: "twin", hidden: true }, t("twin"));
  if (client && open)
    context.onRedraw(
      watchTwin(card, client, (is) => {
        twin.hidden = !is;
      }),
    );
  const accept = acceptButton(action_label, context, risk === "destructive" ? "primary danger" : "primary");
  const { values, showErrors } = inputGroup(inputs);
  return {
    content: [open && twin, rows.length > 0 && table(rows), drawFiles(context)],
    accept: [accept],
    takesReason: true,
    showErrors,
    edited() {
      const edits = values() ?? {};
      // A label that may quote an edited argument, as "Pay $5" does, is replaced with a plain one.
      const quotes = ({ name, value }: Argument): boolean =>
        Object.hasOwn(edits, name) &&
        (/\p{N}/u.test(action_label) || (typeof value === "string" && action_label.includes(value)));
      accept.textContent = args.some(quotes) ? t("approve") : action_label;
      return Object.keys(edits).length > 0;
    },
    values() {
      // UNREADABLE is an object, which the server might accept for an argument, so it is refused here.
      for (const { read, setError } of inputs) setError(read() === UNREADABLE ? {} : undefined);
      return !focusFirstWrong(inputs) && values();
    },
  };
}

/** An input that keeps the argument's type, and sends nothing unless it was changed. */
function editor({ name, label, value }: Argument, context: CardContext, hints: HTMLElement[]): Input {
  if (typeof value === "boolean") {
    const box = h("input", { type: "checkbox", checked: value, ariaLabel: label });
    return input(context, name, box, () => (box.checked === value ? undefined : box.checked), hints);
  }
  const { locale } = context.t;
  const numeric = typeof value === "number" || value instanceof ExactNumber;
  const text = typeof value === "string";
  // A textarea even for one line, because it wraps, and so shows all of it.
  const control = h(numeric ? "input" : "textarea", { ariaLabel: label, dir: text ? "auto" : "ltr" });
  control.value = numeric ? formatLocalNumber(value, locale) : text ? value : stringifyJSON(value, 2);
  // Read the value back, because a textarea normalises line ends.
  const untouched = control.value;
  const oneLine = text && !untouched.includes("\n");
  control.onkeydown = (event) => {
    if (oneLine && isEnter(event) && !event.shiftKey) event.preventDefault();
  };
  const read = (): Json | undefined => {
    const typed = oneLine ? control.value.replace(/\n+$/, "") : control.value;
    if (typed === untouched) return undefined;
    return numeric ? parseLocalNumber(typed, locale) : text ? typed : parseJSON(typed);
  };
  return input(context, name, control, read, hints);
}

export function consent({ props }: ConsentCard, context: CardContext): CardView {
  const { t } = context;
  const name = (party: Party): Child => (party.kind === "user" ? t("you") : isolated(party.name));
  const slots = { app: props.to.name };
  return {
    title: t("consent_title", slots),
    body: t("consent_body", slots),
    content: [
      table([
        [t("from"), name(props.from)],
        [t("to"), name(props.to)],
      ]),
      drawFiles(context),
    ],
    accept: [acceptButton(t("allow"), context)],
    acceptedWord: "allowed",
  };
}
