import { listActions, listApps, path } from "../api.js";
import { type Child, fill, h } from "../dom.js";
import { input } from "../forms.js";
import { appName, badge, code, heading, link, panel, table, twoLines } from "../parts.js";
import type { Action, App } from "../wire.js";

function whenItRuns({ safety, risk, definition }: Action): string {
  if (definition.hidden) return "Only for other actions";
  if (safety.asks === "always") return "Always asks";
  if (risk === "write") return "At once, with Undo";
  return safety.asks === "never" ? "At once" : "At once, or asks";
}

export function undoFailedNote(app: App, { id, name, definition, undo_failed }: Action): Child {
  if (!undo_failed) return null;
  const sources = Object.values(definition.undo?.args ?? {}).filter(
    (from) => typeof from === "string" && from.startsWith("/result"),
  );
  return h(
    "p",
    { class: "note bad" },
    link(path`actions/${app.id}/${id}`, name),
    " ran with no Undo, because its result did not give the inverse its arguments. ",
    sources.length > 0 && ["Check ", code(sources.join(", ")), " against what the app returns. "],
    "It asks each user to whom that happened, until the manifest changes.",
  );
}

export function actionsTable(app: App, actions: Action[]): HTMLElement {
  const rows = actions.map((action) => [
    twoLines(link(path`actions/${app.id}/${action.id}`, action.name), code(action.id)),
    [badge(action.risk), action.definition.hidden && [" ", badge("hidden")]],
    [whenItRuns(action), action.undo_failed && [" ", badge("undo broken")]],
    action.source === "console" ? "Console" : "Manifest",
  ]);
  const list = table(["Action", "Risk", "Runs", "Made in"], rows, "No actions yet.");
  list.classList.add("actions");
  return list;
}

export function newActionLink(app: App): HTMLElement {
  const anchor = link(path`actions/${app.id}`, "New action", "button");
  anchor.ariaLabel = `New action in ${app.name}`;
  return anchor;
}

export async function actionsPage(): Promise<Child> {
  const apps = await Promise.all(
    (await listApps()).map(async (app) => ({ app, all: await listActions(app.id) })),
  );
  const list = h("div", { class: "stack" });
  const filter = input("", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter actions",
    oninput: draw,
  });

  function draw(): void {
    const wanted = filter.value.trim().toLowerCase();
    const panels = apps.flatMap(({ app, all }) => {
      const actions = all.filter(({ id, name }) =>
        `${app.name} ${id} ${name}`.toLowerCase().includes(wanted),
      );
      return wanted && !actions.length
        ? []
        : panel(
            [appName(app), " ", h("small", {}, code(app.id))],
            actionsTable(app, actions),
            newActionLink(app),
          );
    });
    const nothing = apps.length
      ? "No action matches."
      : ["Actions belong to an app. ", link("apps", "Add one.")];
    fill(list, panels.length ? panels : h("p", { class: "panel empty" }, nothing));
  }

  draw();
  const about = "What the agent can propose, and whether each runs at once or waits for the user's tap.";
  return [heading({ title: "Actions", about, tools: filter }), list];
}
