import { parseJSON, stringifyJSON } from "@tapgate/web";
import { appWithActions, isConflict, noAction, path, Refusal, request } from "../api.js";
import { announce, type Child, h } from "../dom.js";
import { Draft } from "../drafts.js";
import { form, submitButton } from "../forms.js";
import { go, reload } from "../navigation.js";
import { columns, heading, link, panel } from "../parts.js";
import { exampleArgs, LivePreview, type PreviewRequest } from "../preview.js";
import type { Action, App, Definition } from "../wire.js";
import { budgetFields } from "./budget.js";
import { argumentRow, identityFields, otherFields, requestFields, wordingFields } from "./fields.js";
import { draftNotice, type Edit, type Version } from "./notice.js";
import { type Part, Rows } from "./rows.js";
import { undoFields } from "./undo.js";
import { keepUntouched } from "./untouched.js";
import { definitionOf, type EditorValues, valuesOf } from "./values.js";

function editorFields(start: EditorValues, actions: Action[], isSaved: boolean): Part<EditorValues> {
  const identity = identityFields(start, isSaved);
  const args = new Rows("argument", argumentRow, start.args);
  const http = requestFields(start);
  const wording = wordingFields(start);
  const others = actions.filter(({ id }) => !isSaved || id !== start.id);
  const undo = undoFields(start.undo, others, { args, http });
  const budget = budgetFields(start.budget);
  const other = otherFields(start.other);
  return {
    view: [
      panel("Action", identity.view),
      panel("Arguments", [
        h("p", { class: "hint" }, "What the model fills in. The card shows them all."),
        args.view,
      ]),
      panel("Request", http.view),
      panel("Wording", wording.view),
      panel("Undo", undo.view),
      panel("Budget", budget.view),
      panel("More", other.view),
    ],
    read: () => ({
      ...identity.read(),
      args: args.read(),
      ...http.read(),
      ...wording.read(),
      undo: undo.read(),
      budget: budget.read(),
      other: other.read(),
    }),
  };
}

/** Fills in placeholders for what is not typed yet, so that the preview shows from the first keystroke. */
function previewRequest(typed: Definition): PreviewRequest {
  // A copy, because what has not been edited is shared with the saved definition.
  const action = parseJSON(stringifyJSON(typed)) as unknown as Definition;
  for (const [placeholderID, part] of Object.entries({ new_action: action, new_inverse: action.inverse })) {
    if (!part?.http) continue;
    part.name ||= part.id || "Untitled action";
    part.id ||= placeholderID;
    part.http.url ||= "https://api.example/";
  }
  if (action.undo) action.undo.action ||= (action.inverse ?? action).id;
  return { action, args: exampleArgs(action.input) };
}

/** Returns undefined if the action has been deleted. */
function savedVersion(app: App, actions: Action[], id?: string): Version | undefined {
  if (!id) return { revision: app.revision };
  const action = actions.find((other) => other.id === id);
  if (action?.source === "manifest") {
    throw new Refusal(`${action.name} comes from the manifest. Change it there.`);
  }
  return action && { revision: action.revision, definition: action.definition };
}

export async function editorPage(appID: string, id?: string): Promise<Child> {
  const [app, actions] = await appWithActions(appID);
  const saved = savedVersion(app, actions, id);
  const draft = new Draft<Edit>(path`actions/${app.id}/${id ?? ""}`);
  const unsaved = draft.read();
  const base = unsaved?.base ?? saved;
  if (!base) throw noAction(app, id ?? "");
  const start = { ...valuesOf(base.definition), ...unsaved?.sheet };

  const fields = editorFields(start, actions, !!id);
  const old = base.definition;
  const opened = old && definitionOf(editorFields(valuesOf(old), actions, true).read(), old);
  const read = (): Definition => {
    const edited = definitionOf(fields.read(), old);
    return old && opened ? keepUntouched(old, opened, edited) : edited;
  };
  const keep = (): void => draft.keep({ base, sheet: fields.read() });
  const preview: LivePreview = new LivePreview(app.id, () => {
    const action = read();
    preview.blocks.hidden = !!action.hidden; // no user ever sees its card
    return previewRequest(action);
  });
  await preview.update();

  const isStale = async (): Promise<boolean> =>
    savedVersion(...(await appWithActions(app.id)), id)?.revision !== base.revision;
  const save = async (): Promise<void> => {
    const definition = read();
    const route = path`admin/apps/${app.id}/actions/${definition.id}`;
    const name = definition.name ?? definition.id;
    const address = location.hash;
    try {
      await request("PUT", route, definition, { create: !id, revision: base.revision });
    } catch (error) {
      if (location.hash !== address) announce(`Saving ${name}: ${(error as Error).message}`);
      else if (isConflict(error) && (await isStale())) {
        keep();
        await reload(); // the page then says what has changed
      }
      throw error;
    }
    draft.discard();
    announce(`Saved ${name}.`);
    if (location.hash === address) go(path`actions/${app.id}/${definition.id}`);
  };
  const cancel = link(id && saved ? path`actions/${app.id}/${id}` : "actions", "Cancel", "button");
  cancel.addEventListener("click", () => draft.discard());
  const editor = form(fields.view, [cancel, submitButton("Save action")], save);
  editor.addEventListener("input", () => {
    preview.schedule();
    keep();
  });

  const live = panel("Live preview", [preview.errors, preview.blocks, preview.safety, preview.findings]);
  live.classList.add("sticky");
  return [
    heading({
      title: id ? `Edit ${base.definition?.name ?? id}` : "New action",
      about: "Calls an endpoint that your API already has. Nothing in the API changes.",
      trail: [link("actions", "Actions"), link(path`apps/${app.id}`, app.name)],
    }),
    unsaved && draftNotice(draft, app, base, saved),
    columns(editor, live),
  ];
}
