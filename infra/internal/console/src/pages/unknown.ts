import type { Child } from "../dom.js";
import { heading, paged, table, time } from "../parts.js";
import type { Invocation } from "../wire.js";
import { invocationLink, settleButton, states, userLink } from "./invocation.js";

function row(record: Invocation): Child[] {
  return [
    invocationLink(record),
    userLink(record.user),
    states(record),
    time(record.created_at),
    settleButton(record),
  ];
}

export async function unknownPage(): Promise<Child> {
  return [
    heading({
      title: "Unknown outcomes",
      about:
        "These were sent, and no clear answer came back. Tapgate does not guess: ask the app, then settle each. The newest is first.",
    }),
    await paged<Invocation>("admin/invocations?state=unknown", "invocations", (records) =>
      table(["Summary", "User", "State", "Proposed", "Tools"], records.map(row), "No outcome is unknown."),
    ),
  ];
}
