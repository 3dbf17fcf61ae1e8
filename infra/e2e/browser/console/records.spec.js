import { expect, expectAccessible } from "../support/fixtures.js";
import { listen } from "../support/listen.js";
import { answer, enter, expectTitle, follow, press, region, section, test, visit } from "./support.js";

const DAY_SECONDS = 24 * 60 * 60;

// Far from UTC, so that a day there and a day in UTC differ.
const TIME_ZONE = "Pacific/Kiritimati";
test.use({ timezoneId: TIME_ZONE });

const CART = {
  actions: [
    { id: "look", name: "Look around", risk: "read" },
    {
      id: "add",
      name: "Add",
      input: { type: "object", properties: { item: { type: "string" } } },
      confirmTemplate: "Add {{item}} to the cart",
      undo: { action: "remove", args: { id: "/result/id" } },
    },
    { id: "remove" },
  ],
};

function add(server, app, user, item) {
  return server.invoke({ user, app: app.id, action: "add", args: { item }, offered: ["remove"] });
}

const summaries = (page) => page.locator("tbody td:first-child a");

test("an id with a stray character looks like no other, and is not reported as deleted", async ({
  admin,
  server,
  startApp,
  user,
}) => {
  const { id } = await add(server, await startApp(CART), user, "milk");
  for (const [typed, shown] of [
    [`${user}\u200b`, `"${user}\\u{200b}"`],
    [`\u00a0${user}`, `"\\u{a0}${user}"`],
    [`${user} `, `"${user} "`],
  ]) {
    await section(admin, "Look up");
    await enter(admin, { "User id": typed });
    await press(admin, "Find user");
    await expectTitle(admin, shown);
    await press(admin, "Delete user");
    await answer(admin, { "Type the user's id to confirm": typed }, "Delete user");
    await expect(admin.getByRole("dialog")).toContainText(`Nothing is stored under the id ${shown}`);
    await expect(admin.getByText(/^Deleted/)).toHaveCount(0);
    await press(admin, "Cancel");
  }
  expect((await server.invocation(id)).state).toBe("done");
  await follow(admin, user);
  await expect(admin.getByRole("row", { name: "done" })).toHaveCount(1);
});

test("support reads a user's day, by summary, date and writes", async ({ admin, server, startApp, user }) => {
  const app = await startApp(CART);
  const dayOf = ({ created_at }) => new Date(created_at).toLocaleDateString("en-CA", { timeZone: TIME_ZONE });
  await add(server, app, user, "milk");
  await server.advance(DAY_SECONDS);
  const day = dayOf(await add(server, app, user, "<b>eggs</b>"));
  await server.invoke({ user, app: app.id, action: "look" });
  await server.advance(DAY_SECONDS);
  await add(server, app, user, "tea");

  await visit(admin, server, `lookup/users/${user}`, user);
  const [tea, look, eggs, milk] = [
    "Add tea to the cart",
    "Look around",
    "Add <b>eggs</b> to the cart",
    "Add milk to the cart",
  ];
  await expect(summaries(admin)).toHaveText([tea, look, eggs, milk]);
  await enter(admin, { From: day });
  await expect(summaries(admin)).toHaveText([tea, look, eggs]);
  await enter(admin, { To: day });
  await expect(summaries(admin)).toHaveText([look, eggs]);
  await admin.getByLabel("Writes only").check();
  await expect(summaries(admin)).toHaveText([eggs]);
  await expectAccessible(admin);

  await follow(admin, eggs);
  await expectTitle(admin, "add");
  await admin.goBack();
  await admin.reload();
  await expect(summaries(admin)).toHaveText([eggs]);
  await enter(admin, { To: "2001-01-01" });
  await expect(admin.getByText("From is later than To.")).toBeVisible();
});

test("unknown outcomes are listed newest first", async ({ admin, server, startApp, user }) => {
  const app = await startApp(CART);
  app.replies.add = () => ({ status: 502 });
  const items = ["a", "b", "c", "d", "e", "f"];
  for (const item of items) {
    await add(server, app, `${user}-${item}`, item);
    await server.advance(1);
  }
  await section(admin, "Unknown outcomes");
  await expect(summaries(admin).filter({ hasText: "to the cart" })).toHaveText(
    items.toReversed().map((item) => `Add ${item} to the cart`),
  );
});

test("a failing webhook says since when and why, and a stale edit does not bring it back", async ({
  admin,
  server,
  startApp,
  user,
}) => {
  const receiver = await listen((_, response) => response.writeHead(500).end());
  await server.admin("PUT", "/v1/admin/webhooks/down", { url: receiver.url });
  await server.invoke({ user, app: (await startApp(CART)).id, action: "remove" });
  await expect
    .poll(async () => (await server.admin("GET", "/v1/admin/webhooks")).webhooks[0].failing)
    .toBeTruthy();
  await section(admin, "Webhooks");
  await expect(admin.getByRole("row", { name: "down" })).toContainText(
    /failingSince .*the receiver answered 500/,
  );
  await expectAccessible(admin);

  await press(admin, "Edit down");
  await server.admin("DELETE", "/v1/admin/webhooks/down");
  await answer(admin, {}, "Save webhook");
  await expect(admin.getByRole("dialog")).toContainText("has been deleted");
  expect((await server.admin("GET", "/v1/admin/webhooks")).webhooks).toEqual([]);
  receiver.close();
});

test("an action whose result gave its inverse no arguments is marked, on it and on its app", async ({
  admin,
  server,
  startApp,
  user,
}) => {
  const app = await startApp({ ...CART, name: "Corner shop" });
  app.replies.add = () => ({ body: { line: 7 } });
  await add(server, app, user, "milk");

  await section(admin, "Apps");
  await expect(admin.getByRole("row", { name: "Corner shop" })).toContainText("undo broken");
  await follow(admin, "Corner shop");
  await expect(admin.getByText("Add ran with no Undo")).toContainText("Check /result/id");
  await expectAccessible(admin);
  await follow(region(admin, "Actions"), "Add");
  await expect(region(admin, "Safety")).toContainText(
    "An earlier result did not give its inverse the arguments.",
  );
  await expect(admin.getByText("Add ran with no Undo")).toBeVisible();
});
