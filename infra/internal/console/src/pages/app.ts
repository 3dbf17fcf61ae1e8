import { stringifyJSON } from "@tapgate/web";
import { appWithActions, get, isConflict, path, request } from "../api.js";
import { ask, deleteButton, rotateButton } from "../dialogs.js";
import { type Child, fill, h } from "../dom.js";
import { button, field, input, textarea } from "../forms.js";
import { code, heading, json, link, panel, time } from "../parts.js";
import type { App } from "../wire.js";
import { actionsTable, newActionLink, undoFailedNote } from "./actions.js";
import { secretsPanel } from "./secrets.js";

function routeOf(app: App): string {
  return path`admin/apps/${app.id}`;
}

function editManifest(app: App): void {
  const text = textarea(stringifyJSON(app.manifest, 2), { class: "code", rows: "16", required: true });
  const hint = ["JSON or YAML. The next ", code("tapgate apply"), " replaces it. Console actions stay."];
  // A hidden input, so that a draft also saves the revision that it began from.
  const revision = input(app.revision, { type: "hidden" });
  const newer = h("div", { class: "stack" });

  function offerToReplace(saved: App): void {
    const replace = input("", { type: "checkbox" });
    const stale = revision.value;
    replace.addEventListener("input", () => {
      revision.value = replace.checked ? saved.revision : stale;
    });
    fill(
      newer,
      h("details", {}, h("summary", {}, "The manifest that is saved now"), json(saved.manifest)),
      field("Replace it with mine", replace),
    );
  }
  ask({
    title: `Edit ${app.name}`,
    content: [field("Manifest", text, hint), revision, newer],
    verb: "Save manifest",
    draft: routeOf(app),
    async run() {
      try {
        await request("PUT", routeOf(app), text.value, { revision: revision.value });
      } catch (error) {
        if (isConflict(error)) await get<App>(routeOf(app)).then(offerToReplace, () => fill(newer));
        throw error;
      }
      return { announcement: `Saved ${app.name}.` };
    },
  });
}

function switchButton(app: App): HTMLElement {
  const state = app.off ? "on" : "off";
  const consequence = app.off
    ? "The agent is offered its actions again."
    : "Within five seconds nothing more is sent to it, not even for an open card or an undo.";
  return button(`Turn ${state}`, () =>
    ask({
      title: `Turn ${app.name} ${state}?`,
      content: h("p", {}, consequence),
      verb: `Turn ${state}`,
      danger: !app.off,
      async run() {
        await request("PUT", `${routeOf(app)}/off`, { off: !app.off });
        return { announcement: `${app.name} is ${state}.` };
      },
    }),
  );
}

export async function appPage(id: string): Promise<Child> {
  const [app, actions] = await appWithActions(id);
  const overlap = app.overlap_until && [
    " An older secret is also in use until ",
    time(app.overlap_until),
    ".",
  ];
  const consequence = "Its actions, Safety settings and secrets go with it. Users' records stay.";
  return [
    heading({
      title: app.name,
      trail: [link("apps", "Apps")],
      tools: [
        deleteButton({
          name: app.name,
          consequence,
          route: routeOf(app),
          revision: app.revision,
          next: "apps",
        }),
        button("Edit manifest", () => editManifest(app)),
        switchButton(app),
      ],
    }),
    app.off &&
      h("p", { class: "note warn" }, "This app is off. The agent is not offered it, and nothing is sent."),
    actions.map((action) => undoFailedNote(app, action)),
    panel("Actions", actionsTable(app, actions), newActionLink(app)),
    secretsPanel(app),
    panel(
      "Signing",
      h("p", { class: "hint" }, "Tapgate signs each call to the app's own address.", overlap),
      rotateButton(app.name, routeOf(app)),
    ),
  ];
}
