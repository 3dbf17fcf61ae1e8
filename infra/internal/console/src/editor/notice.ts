// What the editor says when it opens on a draft.
import { stringifyJSON } from "@tapgate/web";
import { type Child, h } from "../dom.js";
import type { Draft } from "../drafts.js";
import { button } from "../forms.js";
import { reload } from "../navigation.js";
import { code, facts } from "../parts.js";
import type { App, Definition } from "../wire.js";
import { differences, type EditorValues, reapply } from "./values.js";

/** A saved version of an action. A new action has no definition yet, and uses its app's revision. */
export interface Version {
  revision: string;
  definition?: Definition;
}

export interface Edit {
  /** The version from which the admin began. */
  base: Version;
  /** What the controls hold. */
  sheet: EditorValues;
}

function whatChanged(app: App, before?: Definition, now?: Definition): Child {
  if (!before || !now) {
    return h("p", {}, `Since you began, ${app.name} has a new manifest, or was deleted and made again.`);
  }
  const changes = differences(before, now).map((key) => [
    key,
    now[key] === undefined ? "Removed" : code(stringifyJSON(now[key])),
  ]);
  if (!changes.length)
    return h("p", {}, `Since you began, ${app.name} was changed, or deleted and made again.`);
  return [
    h("p", {}, "This action has changed since you began. It now has:"),
    facts(Object.fromEntries(changes)),
    h("p", {}, "Going on takes these in, except in a field that you changed too."),
  ];
}

/** `saved` is undefined if the action has been deleted. */
export function draftNotice(draft: Draft<Edit>, app: App, base: Version, saved?: Version): HTMLElement {
  const discard = button("Discard draft", () => {
    draft.discard();
    void reload();
  });
  if (saved?.revision === base.revision) {
    return h(
      "div",
      { class: "note info bar" },
      h("p", {}, "This is your draft, which is not saved yet."),
      discard,
    );
  }
  function goOn(onto: Version): void {
    const edit = draft.read();
    if (edit) draft.keep({ base: onto, sheet: reapply(edit.sheet, edit.base.definition, onto.definition) });
    void reload();
  }
  return h(
    "div",
    { class: "note warn stack", role: "alert", tabindex: "-1", autofocus: true },
    h("p", {}, h("strong", {}, "Your draft is not saved.")),
    saved
      ? whatChanged(app, base.definition, saved.definition)
      : h("p", {}, "This action has been deleted since you began."),
    h("div", { class: "buttons" }, discard, saved && button("Go on with my draft", () => goOn(saved))),
  );
}
