import { expect, expectAccessible, tap } from "../support/fixtures.js";
import { answer, enter, expectTitle, follow, press, region, section, test } from "./support.js";

const Headers = "Authorization: Bearer {{secret.API_TOKEN}}";

test("an undoable action is built on an unchanged REST API, run, undone, then made to ask", async ({
  admin,
  server,
  todos,
  user,
  open,
}) => {
  await section(admin, "Apps");
  await press(admin, "New app");
  await expectAccessible(admin);
  await answer(admin, { Name: "To-dos" }, "Create app");
  await follow(admin, "New action in To-dos");

  await enter(region(admin, "Action"), { Name: "Add a to-do" });
  await press(admin, "Add argument");
  await enter(region(admin, "Arguments"), { Argument: "title" });
  await enter(region(admin, "Request"), { URL: `${todos.url}/todos`, Headers });
  const preview = region(admin, "Live preview");
  await enter(admin, { Line: "Add {{titel}} to your list" });
  await expect(preview).toContainText("/confirmTemplate");
  await enter(admin, { Line: "Add {{title}} to your list" });
  await expect(preview.locator("tapgate-card")).toContainText("Add Example title to your list");
  await expect(preview).toContainText("It is a write with no undo.");

  await enter(admin, { "Undone by": "A new action…" });
  await enter(admin.getByRole("group", { name: "The new inverse" }), {
    Name: "Delete a to-do",
    Method: "DELETE",
    URL: `${todos.url}/todos/{{id}}`,
  });
  await expect(admin.getByLabel("Taken from")).toHaveValue("/result/id");
  await expect(preview).toContainText("secret API_TOKEN is not set");
  await expect(preview).toContainText("Runs at once, and offers Undo for ten minutes.");
  await expect(preview.locator("tapgate-line")).toContainText("Add Example title to your list");
  await expectAccessible(admin);
  await press(admin, "Save action");
  await expectTitle(admin, "Add a to-do");

  await follow(admin, "To-dos");
  await press(admin, "Set API_TOKEN");
  await answer(admin, { Value: "hunter2" }, "Save secret");
  await expect(region(admin, "Secrets")).toContainText("Encrypted");
  await expectAccessible(admin);

  const add = async (title) => {
    const proposal = {
      user,
      app: "to-dos",
      action: "add_a_to_do",
      args: { title },
      offered: ["delete_a_to_do"],
    };
    const { id } = await server.invoke(proposal);
    return open(`<tapgate-invocation invocation-id="${id}"></tapgate-invocation>`);
  };
  const line = await add("Buy milk");
  expect(todos.items()).toEqual([{ title: "Buy milk" }]);
  await tap(line.getByRole("button", { name: "Undo" }));
  await expect(line.getByText("Undone")).toBeVisible();
  expect(todos.items()).toEqual([]);

  await admin.bringToFront();
  await section(admin, "Actions");
  await expectAccessible(admin);
  await follow(admin, "Add a to-do");
  await region(admin, "Safety").getByRole("switch", { name: "Always ask" }).check();
  await expect(region(admin, "Safety")).toContainText("It is set to always ask in the console.");
  await expectAccessible(admin);

  const card = await add("Call the bank");
  await expect(card.getByRole("article", { name: "To-dos: Add Call the bank to your list" })).toBeVisible();
  expect(todos.items()).toEqual([]);
});

test("a new inverse's arguments follow its slots until the admin changes one", async ({
  admin,
  server,
  startApp,
}) => {
  const app = await startApp({ actions: [] });
  await admin.goto(`${server.url}/console#/actions/${app.id}`);
  await press(admin, "Add argument");
  await enter(region(admin, "Arguments"), { Argument: "list" });
  await enter(admin, { "Undone by": "A new action…" });
  const inverse = admin.getByRole("group", { name: "The new inverse" });
  const sources = () => admin.getByLabel("Taken from").evaluateAll((all) => all.map(({ value }) => value));

  await enter(inverse, { URL: "https://api.example/{{list}}/{{id}}?user={{tapgate.user}}" });
  expect(await sources()).toEqual(["/args/list", "/result/id"]);
  await admin.getByLabel("Taken from").last().fill("/result/data/id");
  await enter(inverse, { Name: "Remove" });
  expect(await sources()).toEqual(["/args/list", "/result/data/id"]);
});

test("editing an action keeps what the form has no control for, digit for digit", async ({
  admin,
  server,
  startApp,
  todos,
}) => {
  const app = await startApp({ actions: [{ id: "forget" }] });
  const route = `/v1/admin/apps/${app.id}/actions`;
  const definition = `{"id":"tip","name":"Tip","input":{"type":"object","properties":{"amount":{"type":"number","maximum":9.50},
    "to":{"enum":["cook","driver"]}},"required":["to"]},"confirm":{"title":"Tip {{to}}?"},"confirmIf":{"required":["amount"]},
    "undo":{"action":"forget","args":{"to":"/args/to"}},"http":{"method":"PUT","url":"${todos.url}/tips","body":{"fee":1.50}},"idempotent":true}`;
  await server.admin("PUT", `${route}/tip`, definition);

  await admin.goto(`${server.url}/console#/actions/${app.id}/tip/edit`);
  await enter(region(admin, "Action"), { Name: "Leave a tip" });
  const others = await admin.getByLabel("Other keys").inputValue();
  await enter(admin, { "Other keys": "{" });
  await press(admin, "Save action");
  await expect(admin.getByRole("alert").filter({ hasText: "Other keys is not valid JSON" })).toBeVisible();
  await enter(admin, { "Other keys": others });
  await admin.reload();
  await press(admin, "Save action");
  await expectTitle(admin, "Leave a tip");

  const { actions } = await server.admin("GET", route);
  expect(actions[1].definition).toEqual({ ...JSON.parse(definition), name: "Leave a tip" });
  await admin.getByText("Definition", { exact: true }).click();
  await expect(admin.locator("pre")).toContainText(/9\.50.*1\.50/s);

  await press(admin, "Delete Leave a tip");
  await answer(admin, {}, "Delete");
  await expectTitle(admin, "Actions");
  expect((await server.admin("GET", route)).actions).toHaveLength(1);
});
