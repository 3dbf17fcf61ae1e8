import { path } from "../api.js";
import type { Child } from "../dom.js";
import { field, form, input, submitButton } from "../forms.js";
import { go } from "../navigation.js";
import { columns, heading, panel } from "../parts.js";

export async function lookupPage(): Promise<Child> {
  const user = input("", { required: true, class: "code" });
  const invocation = input("", { required: true, class: "code", placeholder: "inv_…" });
  const byUser = form(
    field("User id", user, "The id that your product gives them."),
    submitButton("Find user"),
    async () => go(path`lookup/users/${user.value}`),
  );
  const byInvocation = form(
    field("Invocation id", invocation, "From a reply, a webhook or a log line."),
    submitButton("Find invocation"),
    async () => go(path`lookup/invocations/${invocation.value.trim()}`),
  );
  return [
    heading({ title: "Look up", about: "See what was proposed, who approved it, and what came of it." }),
    columns(panel("A user", byUser), panel("An invocation", byInvocation)),
  ];
}
