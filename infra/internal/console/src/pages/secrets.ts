import { get, isConflict, path, Refusal, request } from "../api.js";
import { ask, deleteButton } from "../dialogs.js";
import { type Child, h } from "../dom.js";
import { button, field, input } from "../forms.js";
import { badge, code, panel, table } from "../parts.js";
import type { App } from "../wire.js";

function routeOf(app: App, name: string): string {
  return path`admin/apps/${app.id}/secrets/${name}`;
}

function setSecret(app: App, known = ""): void {
  const name = input(known, {
    required: true,
    readonly: known !== "",
    class: "code",
    placeholder: "API_TOKEN",
  });
  const value = input("", { type: "password", required: true, autofocus: known !== "" });
  const replace = input("", { type: "checkbox", checked: app.secrets.includes(known) });
  const offer = field("Replace its value", replace, "The old value cannot be brought back.");
  offer.hidden = true;
  name.addEventListener("input", () => {
    replace.checked = false;
    offer.hidden = true;
  });

  async function save(): Promise<void> {
    const expected = { create: !replace.checked, revision: app.revision };
    try {
      await request("PUT", routeOf(app, name.value), { value: value.value.trim() }, expected);
    } catch (error) {
      if (!isConflict(error) || (await get<App>(path`admin/apps/${app.id}`)).revision !== app.revision)
        throw error;
      offer.hidden = false;
      throw new Refusal(`${name.value} is already set. Choose another name, or replace its value.`);
    }
  }
  ask({
    title: replace.checked ? `Replace ${known}` : "Set a secret",
    content: [field("Name", name), field("Value", value, "It is encrypted, and never shown again."), offer],
    verb: "Save secret",
    async run() {
      await save();
      return { announcement: `${replace.checked ? "Replaced" : "Set"} ${name.value}.` };
    },
  });
}

export function secretsPanel(app: App): HTMLElement {
  const setButton = (verb: string, name: string): Child =>
    button(verb, () => setSecret(app, name), { "aria-label": `${verb} ${name}` });
  const missing = app.missing_secrets.map((name) => [code(name), badge("missing"), setButton("Set", name)]);
  const set = app.secrets.map((name) => [
    code(name),
    "Encrypted",
    [
      setButton("Replace", name),
      deleteButton({ name, consequence: "Actions that read it will fail.", route: routeOf(app, name) }),
    ],
  ]);
  return panel(
    "Secrets",
    [
      h("p", { class: "hint" }, "A request reads one as ", code("{{secret.NAME}}"), "."),
      table(["Name", "Value", "Tools"], [...missing, ...set], "No secrets."),
    ],
    button("New secret", () => setSecret(app)),
  );
}
