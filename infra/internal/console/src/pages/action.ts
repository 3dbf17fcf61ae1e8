import { stringifyJSON } from "@tapgate/web";
import { actionOf, appWithActions, path } from "../api.js";
import { deleteButton } from "../dialogs.js";
import { type Child, h } from "../dom.js";
import { field, input, readJSON, textarea } from "../forms.js";
import { badge, code, columns, facts, heading, json, link, panel } from "../parts.js";
import { exampleArgs, LivePreview } from "../preview.js";
import type { Action, App } from "../wire.js";
import { undoFailedNote } from "./actions.js";
import { safetyPanel } from "./safety.js";

function detailsPanel(app: App, actions: Action[], { id, risk, source, definition }: Action): HTMLElement {
  const { http, undo, before, runs } = definition;
  const linkTo = (other: string): Child =>
    link(path`actions/${app.id}/${other}`, actionOf(app, actions, other).name);
  const sent = runs === "client" ? "A handler in the user's SDK" : "The app's own address";
  return panel("Details", [
    facts({
      Id: code(id),
      Risk: [badge(risk), definition.hidden && [" ", badge("hidden")]],
      "Sent to": http ? code(`${http.method} ${http.url}`) : sent,
      "Undone by": undo && (undo.action === id ? "Itself" : linkTo(undo.action)),
      "Old values read by": before && linkTo(before),
      "Made in": source === "console" ? "The console" : "The app's manifest",
    }),
    h("details", {}, h("summary", {}, "Definition"), json(definition)),
  ]);
}

function missingSecrets(app: App, { definition }: Action): Child {
  if (!definition.http || !app.missing_secrets.length) return null;
  const names = app.missing_secrets.join(", ");
  const settings = link(path`apps/${app.id}`, "Set secrets");
  return h("p", { class: "note warn" }, `Requests that read ${names} fail until that is set. `, settings);
}

export async function actionPage(appID: string, id: string): Promise<Child> {
  const [app, actions] = await appWithActions(appID);
  const action = actionOf(app, actions, id);
  const route = path`admin/apps/${app.id}/actions/${id}`;

  const oninput = (): void => preview.schedule();
  const args = textarea(stringifyJSON(exampleArgs(action.definition.input), 2), {
    class: "code",
    rows: "5",
    oninput,
  });
  const figures = textarea("", { class: "code", placeholder: '{"total": 12.50}', oninput });
  const locale = input("", { placeholder: "en", oninput });
  const example = h("details", {}, h("summary", {}, "Change the example"), [
    field("Arguments", args),
    action.definition.preview && field(`Result of ${action.definition.preview}`, figures),
    field("Locale", locale),
  ]);
  const preview = new LivePreview(app.id, () => ({
    action: id,
    args: readJSON("Arguments", args.value),
    preview: readJSON("Result", figures.value),
    locale: locale.value,
  }));
  const safety = safetyPanel(app, action, preview);
  await preview.update();

  const consequence = "Cards that are open for it will fail, and send nothing.";
  return [
    heading({
      title: action.name,
      about: action.definition.description,
      trail: [link("actions", "Actions"), link(path`apps/${app.id}`, app.name)],
      tools: action.source === "console" && [
        deleteButton({ name: action.name, consequence, route, revision: action.revision, next: "actions" }),
        link(path`actions/${app.id}/${id}/edit`, "Edit", "button"),
      ],
    }),
    missingSecrets(app, action),
    undoFailedNote(app, action),
    columns(
      [safety, detailsPanel(app, actions, action)],
      panel(
        "What the user sees",
        action.definition.hidden
          ? h("p", {}, "Nothing: a hidden action has no card or line of its own.")
          : [preview.blocks, preview.errors, example],
      ),
    ),
  ];
}
