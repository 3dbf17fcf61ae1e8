import type { Child } from "../dom.js";
import { badge, code, heading, paged, table, time, twoLines } from "../parts.js";
import type { AuditEntry } from "../wire.js";

const CHANGES: Record<string, string> = {
  "app.put": "Saved a manifest",
  "app.delete": "Deleted an app",
  "app.on": "Turned an app on",
  "app.off": "Turned an app off",
  "app.rotate": "Rotated an app's secret",
  "action.put": "Saved an action",
  "action.delete": "Deleted an action",
  "safety.always": "Turned on Always ask",
  "safety.clear": "Turned off Always ask",
  "secret.set": "Set a secret",
  "secret.delete": "Deleted a secret",
  "webhook.put": "Saved a webhook",
  "webhook.rotate": "Rotated a webhook's secret",
  "webhook.delete": "Deleted a webhook",
  "key.create": "Created a key",
  "key.revoke": "Revoked a key",
  "invocation.resolve": "Settled an outcome",
  "user.delete": "Deleted a user's records",
};

function row({ at, by, by_name, what, subject, detail, unconfirmed }: AuditEntry): Child[] {
  return [
    [CHANGES[what] ?? what, unconfirmed && [" ", badge("unconfirmed")]],
    twoLines(code(subject), detail),
    by_name ? twoLines(by_name, code(by)) : code(by),
    time(at),
  ];
}

export async function auditPage(): Promise<Child> {
  return [
    heading({ title: "Audit trail", about: "Who changed what, newest first." }),
    await paged<AuditEntry>("admin/audit?limit=50", "entries", (entries) =>
      table(["Change", "Subject", "By", "When"], entries.map(row), "Nothing has been changed yet."),
    ),
  ];
}
