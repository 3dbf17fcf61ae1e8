import { expect, expectAccessible } from "../support/fixtures.js";
import {
  answer,
  enter,
  expectTitle,
  holdRequests,
  loseNextReply,
  press,
  region,
  section,
  test,
  visit,
} from "./support.js";

const named = (scope, name) => scope.getByRole("button", { name, exact: true });

test("a dialog is busy until its one request is answered, and gives the focus back", async ({ admin }) => {
  await section(admin, "Keys");
  await press(admin, "New key");
  const dialog = admin.getByRole("dialog");
  const { release, sent } = await holdRequests(admin, "POST");
  await enter(dialog, { Name: "Slow" });
  await named(dialog, "Create key").dblclick();
  await expect(named(dialog, "Create key")).toBeDisabled();
  await expect(named(dialog, "Create key")).toBeFocused();
  await named(dialog, "Cancel").click({ force: true });
  for (const key of ["Escape", "Escape", "Enter"]) await admin.keyboard.press(key);
  await expect(dialog).toContainText("New key");

  release();
  await expect(admin.getByRole("row", { name: "Slow", includeHidden: true })).toHaveCount(1);
  await press(admin, "Done");
  await expect(named(admin, "New key")).toBeFocused();
  expect(sent).toHaveLength(1);

  await press(admin, "Revoke Slow");
  await admin.keyboard.press("Escape");
  await expect(named(admin, "Revoke Slow")).toBeFocused();
  await press(admin, "Revoke Slow");
  await answer(admin, {}, "Revoke");
  await expect(admin.getByRole("heading", { level: 1 })).toBeFocused();
});

test("Back closes a dialog and keeps its typing, and a request in flight still reports", async ({
  admin,
  server,
}) => {
  await section(admin, "Keys");
  await press(admin, "New key");
  await enter(admin.getByRole("dialog"), { Name: "Nightly job" });
  await admin.goBack();
  await expectTitle(admin, "Actions");
  await expect(admin.locator("dialog")).toHaveCount(0);
  await expect(admin.getByRole("heading", { level: 1 })).toBeFocused();

  await section(admin, "Keys");
  await press(admin, "New key");
  await expect(admin.getByRole("dialog").getByLabel("Name")).toHaveValue("Nightly job");
  const { release } = await holdRequests(admin, "POST");
  await answer(admin, {}, "Create key");
  await admin.goBack();
  await expectTitle(admin, "Actions");
  release();
  const key = await admin.getByLabel("Key", { exact: true }).inputValue();
  await server.request(key, "GET", "/v1/actions");
  await press(admin, "Done");

  await section(admin, "Keys");
  await press(admin, "New key");
  await expect(admin.getByRole("dialog").getByLabel("Name")).toHaveValue("");
});

test("the second click of a double click presses nothing that has just come under it", async ({
  admin,
  server,
  startApp,
}) => {
  const app = await startApp({ actions: [] });
  await visit(admin, server, `actions/${app.id}`, "New action");
  for (const _ of [1, 2, 3]) await press(admin, "Add argument");
  await named(admin, "Remove argument").first().dblclick();
  await expect(named(admin, "Remove argument")).toHaveCount(2);
});

test("a new secret replaces none of that name unless told to, and is never kept in the tab", async ({
  admin,
  server,
  startApp,
  todos,
  user,
}) => {
  const http = {
    method: "POST",
    url: `${todos.url}/todos`,
    headers: { Authorization: "Bearer {{secret.TOKEN}}" },
  };
  const app = await startApp({ actions: [{ id: "look", risk: "read", http }] });
  const look = async () => (await server.invoke({ user, app: app.id, action: "look" })).state;
  await visit(admin, server, `apps/${app.id}`, "Shop");
  // Another admin sets it after this page was drawn.
  await server.admin("PUT", `/v1/admin/apps/${app.id}/secrets/TOKEN`, { value: "hunter2" });

  await press(admin, "New secret");
  await answer(admin, { Name: "TOKEN", Value: "correct horse" }, "Save secret");
  await expect(admin.getByRole("dialog")).toContainText("TOKEN is already set.");
  await expectAccessible(admin);
  expect(await look()).toBe("done");
  expect(await admin.evaluate(() => JSON.stringify(sessionStorage))).not.toContain("correct horse");

  await admin.getByLabel("Replace its value").check();
  await answer(admin, {}, "Save secret");
  await expect(admin.getByText("Replaced TOKEN.")).toBeVisible();
  expect(await look()).toBe("failed");
  await press(admin, "Replace TOKEN");
  await answer(admin, { Value: "hunter2" }, "Save secret");
  await expect(named(admin, "Replace TOKEN")).toBeFocused();
  expect(await look()).toBe("done");
});

test("a name that a gateway or the browser would change is never put in a path", async ({ admin }) => {
  const { release, sent } = await holdRequests(admin, "PUT");
  release();
  await section(admin, "Webhooks");
  await press(admin, "New webhook");
  for (const id of ["host?x", "..", "host "]) {
    await answer(admin, { Id: id, URL: "http://127.0.0.1/events" }, "Save webhook");
    await expect(admin.getByRole("dialog")).toContainText(`“${id}” cannot be an id`);
  }
  expect(sent).toEqual([]);
});

test("after a lost reply, Always ask shows what the server holds, or that it is not known", async ({
  admin,
  server,
  startApp,
}) => {
  const app = await startApp({ actions: [{ id: "look", risk: "read" }] });
  const route = `/v1/admin/apps/${app.id}/actions`;
  const stored = async () => (await server.admin("GET", route)).actions[0].confirm;
  await server.admin("PUT", `${route}/look/safety`, { confirm: "always" });
  await visit(admin, server, `actions/${app.id}/look`, "look");
  const safety = region(admin, "Safety");
  const toggle = safety.getByRole("switch");

  await loseNextReply(admin, "**/safety");
  await toggle.click();
  await expect(safety).toContainText("It only reads.");
  await expect(toggle).not.toBeChecked();
  expect(await stored()).toBe(null);

  await admin.route("**/safety", (request) => request.abort(), { times: 1 });
  await toggle.click();
  await expect(safety).toContainText("Always ask is still off.");
  await expect(toggle).not.toBeChecked();

  await admin.route("**/actions", (request) => request.abort(), { times: 1 });
  await loseNextReply(admin, "**/safety");
  await toggle.click();
  await expect(safety).toContainText("It is not known whether Always ask is on.");
  await expect(toggle).toBeHidden();
  await press(admin, "Check again");
  await expect(toggle).toBeChecked();
  expect(await stored()).toBe("always");
});

test("after a dialog's reply is lost, the page shows what the server holds", async ({
  admin,
  server,
  startApp,
}) => {
  const app = await startApp({ actions: [] });
  await visit(admin, server, `apps/${app.id}`, "Shop");
  await loseNextReply(admin, "**/off");
  await press(admin, "Turn off");
  await answer(admin, {}, "Turn off");
  await expect(admin.getByRole("dialog")).toContainText("may or may not have been made");
  await press(admin, "Cancel");
  await expect(admin.getByText("This app is off.")).toBeVisible();
});
