import { listApps, path, request } from "../api.js";
import { ask } from "../dialogs.js";
import { type Child, h } from "../dom.js";
import { button, field, input, suggestID } from "../forms.js";
import { appName, badge, code, heading, link, table } from "../parts.js";

function newApp(): void {
  const name = input("", { required: true });
  const id = input("", { required: true, class: "code" });
  suggestID(id, name, "-");
  const icon = input("", { type: "url", placeholder: "https://" });
  ask({
    title: "New app",
    content: [
      h(
        "p",
        {},
        "For an existing REST API. An app with a manifest comes in with ",
        code("tapgate apply"),
        ".",
      ),
      field("Name", name, "Users see it on every card."),
      field("Id", id, "Lower-case letters, digits and hyphens. It cannot be changed."),
      field("Icon (optional)", icon),
    ],
    verb: "Create app",
    draft: "apps",
    async run() {
      const manifest = { id: id.value, name: name.value, icon: icon.value || undefined, actions: [] };
      await request("PUT", path`admin/apps/${id.value}`, manifest, { create: true });
      return { announcement: `Created ${name.value}.`, next: path`apps/${id.value}` };
    },
  });
}

export async function appsPage(): Promise<Child> {
  const rows = (await listApps()).map((app) => [
    link(path`apps/${app.id}`, appName(app)),
    code(app.id),
    [String(app.action_count), app.undo_failed.length > 0 && [" ", badge("undo broken")]],
    app.missing_secrets.length
      ? [badge("missing"), " ", app.missing_secrets.join(", ")]
      : String(app.secrets.length),
  ]);
  return [
    heading({
      title: "Apps",
      about: "The services that the agent can act on.",
      tools: button("New app", newApp, { class: "primary" }),
    }),
    h("div", { class: "panel" }, table(["App", "Id", "Actions", "Secrets"], rows, "No apps yet.")),
  ];
}
