import { get, path, request } from "../api.js";
import { ask, deleteButton } from "../dialogs.js";
import { type Child, h } from "../dom.js";
import { button, field, input, select } from "../forms.js";
import { badge, code, heading, table, time, twoLines } from "../parts.js";
import type { Key } from "../wire.js";

function newKey(): void {
  const name = input("", { maxlength: "64" });
  const kind = select("agent", [
    ["agent", "Agent: proposes actions"],
    ["admin", "Admin: everything in this console"],
  ]);
  ask({
    title: "New key",
    content: [field("Name", name, "Who or what holds it. The audit trail shows this."), field("Kind", kind)],
    verb: "Create key",
    draft: "keys",
    async run() {
      const { key } = await request<{ key: string }>("POST", "admin/keys", {
        kind: kind.value,
        name: name.value,
      });
      const advice = "It is stored hashed, and cannot be shown again.";
      return { announcement: "Created the key.", credential: { label: "Key", value: key, advice } };
    },
  });
}

function row({ id, kind, name, created_at, current }: Key): Child[] {
  const consequence = `It stops working within five seconds.${current ? " You are signed in with it." : ""}`;
  return [
    twoLines([name ?? "Unnamed", current && " (you)"], code(id)),
    badge(kind),
    created_at ? time(created_at) : "With the deployment",
    deleteButton({ verb: "Revoke", name: name ?? id, consequence, route: path`admin/keys/${id}` }),
  ];
}

export async function keysPage(): Promise<Child> {
  const { keys } = await get<{ keys: Key[] }>("admin/keys");
  return [
    heading({
      title: "Keys",
      about:
        "To replace a key with no downtime, create a new one, move its holder over, then revoke the old one.",
      tools: button("New key", newKey, { class: "primary" }),
    }),
    h("div", { class: "panel" }, table(["Key", "Kind", "Created", "Tools"], keys.map(row), "No keys.")),
  ];
}
