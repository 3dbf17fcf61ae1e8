import { expect, expectAccessible } from "../support/fixtures.js";
import {
  answer,
  enter,
  expectTitle,
  follow,
  holdRequests,
  press,
  region,
  section,
  signIn,
  test,
  visit,
} from "./support.js";

const post = (url) => ({ method: "POST", url: `https://api.example/${url}` });
const newInverse = (page) => page.getByRole("group", { name: "The new inverse" });

/** An app with a console action, open in the editor. */
async function editRefund({ admin, server, startApp }) {
  const app = await startApp({ actions: [] });
  const route = `/v1/admin/apps/${app.id}`;
  const put = (id, definition) => server.admin("PUT", `${route}/actions/${id}`, definition);
  const refund = { name: "Refund", http: post("refunds") };
  await put("refund", refund);
  await visit(admin, server, `actions/${app.id}/refund/edit`, "Edit Refund");
  const saved = async () =>
    (await server.admin("GET", `${route}/actions`)).actions.map((each) => each.definition);
  return { app, route, put, refund, saved };
}

test("a new inverse under a taken id overwrites nothing", async ({ admin, server, startApp }) => {
  const { put, saved } = await editRefund({ admin, server, startApp });
  const inverse = { id: "delete", http: { method: "DELETE", url: "https://api.example/notes/{{id}}" } };
  await put("note", { http: post("notes"), undo: { action: "delete", args: { id: "/result/id" } }, inverse });
  const before = await saved();

  await enter(admin, { "Undone by": "A new action…" });
  await enter(newInverse(admin), {
    Name: "Delete",
    Method: "DELETE",
    URL: "https://api.example/refunds/{{id}}",
  });
  await expect(region(admin, "Live preview")).toContainText("already an action with the id delete");
  await press(admin, "Save action");
  await expect(admin.locator("form").getByRole("alert")).toContainText(
    "already an action with the id delete",
  );
  expect(await saved()).toEqual(before);

  await enter(newInverse(admin), { Id: "delete_refund" });
  await press(admin, "Save action");
  await expectTitle(admin, "Refund");
  expect(await saved()).toContainEqual(inverse);
});

test("a stale editor is refused, and goes on without reverting the other admin's change", async ({
  admin,
  server,
  startApp,
}) => {
  const { put, refund, saved } = await editRefund({ admin, server, startApp });
  await enter(region(admin, "Action"), { Description: "Pays back an order." });
  await put("refund", { ...refund, risk: "destructive" });
  await press(admin, "Save action");
  const notice = admin.getByRole("alert").filter({ hasText: "Your draft is not saved." });
  await expect(notice).toContainText(/risk.*destructive/);
  await expect(notice).toBeFocused();
  await expect(notice).toBeInViewport();
  await expectAccessible(admin);
  expect(await saved()).toEqual([{ id: "refund", ...refund, risk: "destructive" }]);

  await press(admin, "Go on with my draft");
  await expect(region(admin, "Action").getByLabel("Risk")).toHaveValue("destructive");
  await press(admin, "Save action");
  await expectTitle(admin, "Refund");
  expect(await saved()).toEqual([
    { id: "refund", ...refund, risk: "destructive", description: "Pays back an order." },
  ]);
});

test("a stale editor brings back no deleted action, and saves nothing into an app that was made again", async ({
  admin,
  server,
  startApp,
}) => {
  const { app, route, put, refund, saved } = await editRefund({ admin, server, startApp });
  await enter(region(admin, "Action"), { Name: "Pay back" });
  await server.admin("DELETE", `${route}/actions/refund`);
  await press(admin, "Save action");
  await expect(admin.getByText("This action has been deleted since you began.")).toBeVisible();
  await expect(region(admin, "Action").getByLabel("Name")).toHaveValue("Pay back");
  expect(await saved()).toEqual([]);

  const { manifest } = await server.admin("GET", route);
  await visit(admin, server, `actions/${app.id}`, "New action");
  await enter(region(admin, "Action"), { Name: "Tip" });
  await enter(region(admin, "Request"), { URL: "https://api.example/tips" });
  await server.admin("DELETE", route);
  await server.admin("PUT", route, manifest);
  await put("refund", refund);
  await press(admin, "Save action");
  await expect(admin.getByText("or was deleted and made again")).toBeVisible();
  await visit(admin, server, `actions/${app.id}/refund/edit`, "Edit Refund");
  await expect(admin.getByText("or deleted and made again")).toBeVisible();
  expect(await saved()).toEqual([{ id: "refund", ...refund }]);
});

test("a stale manifest replaces a newer one only when told to, and brings back no deleted app", async ({
  admin,
  server,
  startApp,
}) => {
  const app = await startApp({ actions: [{ id: "pay" }] });
  const route = `/v1/admin/apps/${app.id}`;
  const { manifest } = await server.admin("GET", route);
  const mine = JSON.stringify({ ...manifest, name: "Store" });
  await visit(admin, server, `apps/${app.id}`, "Shop");
  await press(admin, "Edit manifest");
  await enter(admin, { Manifest: mine });
  await server.admin("PUT", route, { ...manifest, actions: [{ id: "pay", risk: "destructive" }] });

  // The draft outlasts a reload, and is no fresher for it.
  await admin.reload();
  await press(admin, "Edit manifest");
  await expect(admin.getByLabel("Manifest", { exact: true })).toHaveValue(mine);
  await answer(admin, {}, "Save manifest");
  await expect(admin.getByRole("dialog")).toContainText("has changed since you read it");
  await expect(admin.getByRole("dialog").locator("pre")).toContainText("destructive");
  expect((await server.admin("GET", route)).name).toBe("Shop");
  await admin.getByLabel("Replace it with mine").check();
  await answer(admin, {}, "Save manifest");
  await expectTitle(admin, "Store");

  await press(admin, "Edit manifest");
  await server.admin("DELETE", route);
  await answer(admin, {}, "Save manifest");
  await expect(admin.getByRole("dialog")).toContainText("has been deleted");
  await expect(server.admin("GET", route)).rejects.toThrow("404");
});

test("a draft outlasts navigation and a reload, half-typed JSON and all, until it is given up", async ({
  admin,
  server,
  startApp,
}) => {
  const app = await startApp({ actions: [] });
  const controls = () =>
    admin
      .locator("main :is(input, select, textarea)")
      .evaluateAll((all) => all.map((each) => [each.value, each.checked]));
  const open = () => visit(admin, server, `actions/${app.id}`, "New action");
  await open();
  const blank = await controls();
  await enter(region(admin, "Action"), { Name: "Tag", Risk: "Destructive: spends, sends or deletes" });
  await press(admin, "Add argument");
  await enter(region(admin, "Arguments"), { Argument: "count", Type: "Whole number" });
  await press(admin, "Add argument");
  await enter(region(admin, "Request"), { Body: '{"count": ', Headers: "Half a head" });
  await admin.getByLabel("Always show a card").check();
  await enter(admin, { Title: "Tag it?", "Undone by": "A new action…" });
  await enter(newInverse(admin), { Name: "Untag", URL: "https://api.example/{{id}}" });
  const typed = await controls();

  await section(admin, "Keys");
  await admin.goBack();
  await expectTitle(admin, "New action");
  expect(await controls()).toEqual(typed);
  await admin.reload();
  await expect(admin.getByText("This is your draft")).toBeVisible();
  expect(await controls()).toEqual(typed);
  await expectAccessible(admin);
  await press(admin, "Discard draft");
  await expect.poll(controls).toEqual(blank);

  for (const giveUp of [
    () => follow(admin, "Cancel"),
    async () => {
      await press(admin, "Sign out");
      await signIn(admin, server.dev.admin_key);
      await section(admin, "Actions");
    },
  ]) {
    await enter(region(admin, "Action"), { Name: "Tag" });
    await giveUp();
    await expectTitle(admin, "Actions");
    await open();
    expect(await controls()).toEqual(blank);
  }
});

test("a preview that is refused after signing out leaves the key being typed alone", async ({
  admin,
  server,
  startApp,
}) => {
  const app = await startApp({ actions: [] });
  await visit(admin, server, `actions/${app.id}`, "New action");
  const previews = await holdRequests(admin, "POST");
  // In one task, so that the preview's timer fires only after the key has gone.
  await admin.evaluate(() => {
    document.querySelector("main input").dispatchEvent(new Event("input", { bubbles: true }));
    document.querySelector("header button").click();
  });
  await admin.getByLabel("Admin key").fill(server.dev.admin_key);
  await expect.poll(() => previews.sent.length).toBe(1);
  const refused = admin.waitForEvent("requestfinished");
  previews.release();
  expect((await (await refused).response()).status()).toBe(401);
  await press(admin, "Sign in");
  await expectTitle(admin, "New action");
});

test("an inverse gets the action's credential, whichever is typed first", async ({
  admin,
  server,
  startApp,
  todos,
  user,
}) => {
  const app = await startApp({ actions: [] });
  await server.admin("PUT", `/v1/admin/apps/${app.id}/secrets/API_TOKEN`, { value: "hunter2" });
  await visit(admin, server, `actions/${app.id}`, "New action");
  await enter(admin, { "Undone by": "A new action…" });
  const own = "Accept: text/plain";
  await enter(newInverse(admin), {
    Name: "Drop",
    Method: "DELETE",
    URL: `${todos.url}/todos/{{id}}`,
    Headers: own,
  });
  await enter(region(admin, "Action"), { Name: "Add" });
  await enter(region(admin, "Request"), { URL: `${todos.url}/todos` });
  const credential = "Authorization: Bearer {{secret.API_TOKEN}}";
  await region(admin, "Request").getByLabel("Headers").pressSequentially(`${credential}\nAccept: */*`);
  await expect(newInverse(admin).getByLabel("Headers")).toHaveValue(`${credential}\n${own}`);
  await press(admin, "Save action");
  await expectTitle(admin, "Add");

  const { id } = await server.invoke({ user, app: app.id, action: "add", offered: ["drop"] });
  expect(todos.items()).toHaveLength(1);
  await server.request(server.userToken(user), "POST", `/v1/invocations/${id}/undo`);
  expect(todos.items()).toEqual([]);
});

test("the editor offers http.failIf, and keeps it through other edits", async ({
  admin,
  server,
  startApp,
  todos,
  user,
}) => {
  const { app, route, saved } = await editRefund({ admin, server, startApp });
  await server.admin("PUT", `${route}/secrets/API_TOKEN`, { value: "hunter2" });
  const failIf = { required: ["id"] };
  await enter(region(admin, "Request"), {
    URL: `${todos.url}/todos`,
    Headers: "Authorization: Bearer {{secret.API_TOKEN}}",
    "Has failed if": JSON.stringify(failIf),
  });
  await press(admin, "Save action");
  await follow(admin, "Edit");
  await expectTitle(admin, "Edit Refund");
  await enter(region(admin, "Action"), { Name: "Look", Risk: "Read: changes nothing" });
  await press(admin, "Save action");
  await expectTitle(admin, "Look");
  expect((await saved())[0].http.failIf).toEqual(failIf);
  expect((await server.invoke({ user, app: app.id, action: "refund" })).state).toBe("failed");
  expect(todos.items()).toHaveLength(1);
});
