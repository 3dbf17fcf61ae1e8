import { expect, expectAccessible } from "../support/fixtures.js";
import { startTracker } from "../support/tracker.js";
import {
  test as base,
  enter,
  expectTitle,
  follow,
  holdRequests,
  press,
  region,
  section,
  visit,
} from "./support.js";

const test = base.extend({
  /** An app with a hidden read. `saved(id)` gives the definition of one of its actions. */
  tracker: async ({ server, startApp }, use) => {
    const tracker = await startTracker();
    const { id } = await startApp({ name: "Tracker", actions: [tracker.getIssue] });
    const route = `/v1/admin/apps/${id}/actions`;
    const saved = async (action) =>
      (await server.admin("GET", route)).actions.find((each) => each.id === action)?.definition;
    await use({ ...tracker, id, route, saved });
    tracker.close();
  },
});

const lastRow = (page, name) => page.getByRole("group", { name, exact: true }).last();

test("an edit that is its own inverse is made in the editor, runs within its budget, and is undone", async ({
  admin,
  server,
  tracker,
  user,
}) => {
  await visit(admin, server, `actions/${tracker.id}`, "New action");
  for (const [Argument, Type] of [
    ["number", "Whole number"],
    ["title", "Text"],
    ["notify", "Yes or no"],
  ]) {
    await press(admin, "Add argument");
    await enter(lastRow(admin, "argument"), { Argument, Type });
  }
  await enter(region(admin, "Request"), { Method: "PATCH", URL: tracker.url });
  await enter(admin, {
    "Undone by": "This action, with other arguments",
    "Old values read by": "Read an issue",
  });
  await expect(region(admin, "Live preview")).toContainText("Gets the old values from “Read an issue”");
  await enter(region(admin, "Action"), { Name: "Rename" });
  const notify = lastRow(admin, "inverse argument");
  await notify.getByLabel("Constant").check();
  await enter(notify, { "Value, as JSON": "no" });
  await expect(region(admin, "Live preview")).toContainText("The value of notify is not valid JSON");
  await enter(notify, { "Value, as JSON": "false" });

  await press(admin, "Add sum");
  await enter(admin, {
    "Most runs": "1",
    "Period in seconds": "86400",
    "Sum of": "number",
    "At most": "1,5",
  });
  await press(admin, "Save action");
  await expect(admin.locator("form").getByRole("alert")).toContainText("The sum of number must be a number");
  await enter(admin, { "At most": "99.50" });
  await admin.reload();
  await expect(notify.getByLabel("Value, as JSON")).toHaveValue("false");
  await expectAccessible(admin);
  const puts = await holdRequests(admin, "PUT");
  await admin.getByRole("button", { name: "Save action" }).dblclick();
  puts.release();
  await expectTitle(admin, "Rename");
  expect(puts.sent).toHaveLength(1);
  expect(await tracker.saved("rename")).toEqual(
    expect.objectContaining({
      before: "get_issue",
      undo: {
        action: "rename",
        args: { number: "/args/number", title: "/before/title", notify: { value: false } },
      },
      budget: { calls: 1, sum: { number: 99.5 }, seconds: 86400 },
    }),
  );
  await expect(region(admin, "Safety")).toContainText(/budget.*99\.50/);
  await expect(region(admin, "Details")).toContainText("Undone byItself");

  const rename = (title) =>
    server.invoke({ user, app: tracker.id, action: "rename", args: { number: 7, title, notify: true } });
  const first = await rename("SSO fails");
  expect([first.state, (await rename("SAML fails")).state]).toEqual(["done", "waiting"]);
  await server.request(server.userToken(user), "POST", `/v1/invocations/${first.id}/undo`, {});
  expect(tracker.patches).toEqual([
    { number: 7, title: "SSO fails", notify: true },
    { number: 7, title: "Login fails", notify: false },
  ]);

  await follow(admin, "Edit");
  await press(admin, "Remove sum");
  await enter(admin, {
    "Most runs": "",
    "Period in seconds": "",
    "Undone by": "Nothing: it cannot be taken back",
  });
  await press(admin, "Save action");
  await expectTitle(admin, "Rename");
  expect(Object.keys(await tracker.saved("rename"))).toEqual(["id", "name", "input", "http"]);
});

test("saving changes only what was edited, whatever the controls cannot hold", async ({
  admin,
  server,
  tracker,
}) => {
  const definition = {
    id: "edit",
    input: {
      properties: { number: { description: "One line,\nand another." }, title: true, secret: false },
      allOf: [{ properties: { reason: {}, labels: {}, notify: {} } }],
      required: ["reason", "number"],
    },
    description: "Edits.\r\nCarefully.",
    http: { method: "PATCH", url: tracker.url, pick: ["/title"], replyHeaders: ["Link"] },
    before: "get_issue",
    undo: {
      action: "edit",
      args: {
        number: "/args/number",
        labels: "/before/labels/*/id",
        reason: { value: "/undo" },
        notify: { value: null },
      },
    },
    budget: { sum: { number: 0 }, seconds: 60 },
    editable: ["title"],
    translations: { de: { name: "Ändern" } },
  };
  await server.admin("PUT", `${tracker.route}/edit`, definition);
  await visit(admin, server, `actions/${tracker.id}/edit/edit`, "Edit edit");
  await press(admin, "Save action");
  await expectTitle(admin, "edit");
  expect(await tracker.saved("edit")).toEqual(definition);

  await follow(admin, "Edit");
  await admin.getByLabel("Required").nth(1).check();
  await enter(admin, { "Most runs": "5" });
  await admin.getByRole("textbox", { name: "Parts for the model" }).fill("/title\n /state \n");
  await admin.reload();
  await press(admin, "Save action");
  await expectTitle(admin, "edit");
  definition.input.required = ["number", "title", "reason"];
  definition.budget.calls = 5;
  definition.http.pick.push("/state");
  expect(await tracker.saved("edit")).toEqual(definition);
});

test("an action is hidden in the editor, is marked in the list, and Safety says what it is for", async ({
  admin,
  server,
  tracker,
}) => {
  const http = { method: "POST", url: tracker.url };
  const input = { properties: { number: {} } };
  const undo = { action: "reopen", args: { number: "/args/number" } };
  const inverse = { id: "reopen", name: "Reopen", input, http };
  await server.admin("PUT", `${tracker.route}/close`, { name: "Close", input, http, undo, inverse });
  await visit(admin, server, `actions/${tracker.id}/reopen/edit`, "Edit Reopen");
  await region(admin, "Action").getByLabel("Hidden from agents").check();
  await expect(admin.locator("tapgate-card")).toBeHidden();
  await press(admin, "Save action");
  await expectTitle(admin, "Reopen");
  expect(await tracker.saved("reopen")).toEqual({ ...inverse, hidden: true });
  await expect(region(admin, "Safety")).toContainText("It runs only:When the user taps Undo on “Close”.");
  await expect(region(admin, "Safety").getByRole("switch")).toHaveCount(0);

  await section(admin, "Actions");
  const row = (name) => region(admin, `Tracker ${tracker.id}`).getByRole("row", { name });
  await expect(row("Reopen")).toContainText(/hidden.*Only for other actions/);
  await expect(row("Close")).toContainText("At once, with Undo");
  await expect(row("Close")).not.toContainText("hidden");
  await follow(row("Read an issue"), "Read an issue");
  await expect(region(admin, "Safety")).toContainText("Never runs");
});
