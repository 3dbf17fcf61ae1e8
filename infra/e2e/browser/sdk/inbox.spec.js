import {
  button,
  cardOf,
  expect,
  expectAccessible,
  expectStatus,
  INBOX,
  latch,
  live,
  tap,
  test,
} from "./shop.js";

const items = (shop) => shop.calls.map(({ args }) => args.item).sort();

test("the inbox shows cards from before it opened and after, and moves none", async ({ shop, open }) => {
  await shop.propose("send", { item: "before" });
  const page = await open(INBOX);
  await live(page);
  const place = await button(cardOf(page, "before"), "Send").boundingBox();
  await shop.propose("send", { item: "after" });
  await expect(page.getByRole("article")).toContainText(["Send before?", "Send after?"]);
  await expect(page.getByText("Waiting: 2")).toBeVisible();
  expect(await button(cardOf(page, "before"), "Send").boundingBox()).toEqual(place);
  await expectAccessible(page);

  await tap(button(cardOf(page, "before"), "Send"));
  await expect(page.getByRole("article")).toHaveCount(1);
  await expect(cardOf(page, "after")).toBeFocused();
  expect(items(shop)).toEqual(["before"]);
});

test("several cards are answered at once, never a destructive one or a latecomer", async ({ shop, open }) => {
  for (const item of ["a", "b", "c"]) await shop.propose("send", { item });
  await shop.propose("wipe", { item: "disk" });
  const page = await open(INBOX, { options: { pollMs: 200 } });
  await expect(page.getByRole("article")).toHaveCount(4);
  await expect(page.getByRole("checkbox", { name: "Wipe" })).toHaveCount(0);
  await page.getByLabel("Select all").check();
  await page.getByLabel("Select: Send b?").uncheck();
  await shop.propose("send", { item: "late" });
  await expect(cardOf(page, "late")).toBeVisible();
  await expectAccessible(page);

  await tap(button(page, "Approve (2)"));
  await expect(page.getByRole("article")).toHaveCount(3);
  expect(items(shop)).toEqual(["a", "c"]);

  await page.getByLabel("Select all").check();
  await tap(button(page, "Decline (2)"));
  await expect(page.getByRole("article")).toHaveText([/Wipe disk/]);
  expect(items(shop)).toEqual(["a", "c"]);
});

test("a twin is marked and left out of Select all, even once the first is approved", async ({
  shop,
  open,
}) => {
  await shop.propose("send", `{"item":"refund","of":{"a":1.50,"b":2}}`);
  await shop.propose("send", `{"item":"refund","of":{"a":1.51,"b":2}}`);
  const page = await open(INBOX);
  await live(page);
  await shop.propose("send", `{"of":{"b":2,"a":1.5},"item":"refund"}`);
  const mark = (card) => card.getByText("Same as an earlier request").filter({ visible: true });
  await expect(mark(page.getByRole("article").nth(2))).toHaveCount(1);
  await expect(mark(page)).toHaveCount(1);
  await page.getByLabel("Select all").check();
  await tap(button(page, "Approve (2)"));
  await expect(page.getByRole("article")).toHaveCount(1);
  await expect(mark(page)).toHaveCount(1);
  await expect(page.getByLabel("Select all")).toBeDisabled();
  expect(shop.calls).toHaveLength(2);
});

test("a twin is no twin once the first is declined", async ({ shop, open }) => {
  for (const _ of [1, 2]) await shop.propose("send");
  const page = await open(INBOX);
  const mark = page.getByText("Same as an earlier request").filter({ visible: true });
  await expect(mark).toHaveCount(1);
  await tap(button(page, "Decline").first());
  await expect(mark).toHaveCount(0);
  await page.getByLabel("Select all").check();
  await expect(button(page, "Approve (1)")).toBeVisible();
});

test("answering at once sends the edits that are on the cards", async ({ shop, open }) => {
  await shop.propose("pay", { to: "Ada", amount: 5 });
  const page = await open(INBOX);
  await button(page, "Edit: Amount").click();
  await page.getByLabel("Amount", { exact: true }).fill("4");
  await page.getByRole("checkbox", { name: "Select: Pay" }).check();
  await tap(button(page, "Approve (1)"));
  await expect(page.getByText("Nothing is waiting for you.")).toBeVisible();
  await expect.poll(() => shop.calls.map(({ args }) => args.amount)).toEqual([4]);
});

test("a failure stays in the inbox until it is dismissed", async ({ shop, open }) => {
  for (const item of ["bad", "good"]) await shop.propose("send", { item });
  shop.replies.send = ({ args }) => (args.item === "bad" ? { status: 400, body: { error: "No." } } : {});
  const page = await open(INBOX);
  await tap(button(cardOf(page, "bad"), "Send"));
  await tap(button(cardOf(page, "good"), "Send"));
  await expect(page.getByRole("article")).toHaveText([/It didn’t work. No./]);
  await tap(button(page, "Dismiss"));
  await expect(page.getByRole("article")).toHaveCount(0);
  await expect(page.getByText("Nothing is waiting for you.")).toBeFocused();
});

test("the inbox reads every page, and can be narrowed", async ({ shop, open }) => {
  await Promise.all(
    Array.from({ length: 110 }, (_, i) => shop.propose("send", { item: i }, { conversation: `c${i % 55}` })),
  );
  const page = await open(
    `${INBOX}<tapgate-inbox conversation="c7"></tapgate-inbox><tapgate-inbox app="blog"></tapgate-inbox>`,
  );
  await expect(page.locator(".bar [role=status]")).toHaveText([
    "Waiting: 110",
    "Waiting: 2",
    "Nothing is waiting for you.",
  ]);
});

test("a panel's inbox has its own app's cards only, and answers them", async ({
  shop,
  server,
  user,
  open,
}) => {
  await server.invoke({ user, app: "blog", action: "publish_post", args: { title: "Hello" } });
  const token = async () =>
    (await server.request(server.userToken(user), "POST", "/v1/panel-tokens", { app: shop.id })).token;
  const page = await open(INBOX, { token });
  await live(page);
  await shop.propose("send");
  await expect(page.getByRole("article")).toHaveText([/Send tea/]);
  await tap(button(page, "Send"));
  await expect(page.getByRole("article")).toHaveCount(0);
  expect(items(shop)).toEqual(["tea"]);
});

test("a card whose record is deleted leaves the inbox", async ({ shop, server, user, open }) => {
  await shop.propose("send");
  const page = await open(INBOX, { options: { WebSocket: null, pollMs: 200 } });
  await expect(page.getByText("Waiting: 1")).toBeVisible();
  await server.admin("DELETE", `/v1/admin/users?id=${user}`);
  await expect(page.getByText("Nothing is waiting for you.")).toBeVisible();
  await expect(page.getByRole("listitem")).toHaveCount(0);
});

test("declining many cards takes a request each, and the count speaks at the end", async ({ shop, open }) => {
  for (let item = 0; item < 20; item++) await shop.propose("send", { item });
  const page = await open(INBOX);
  await live(page);
  const [held, requests] = [latch(), []];
  await page.route("**/v1/cards/**", async (route) => {
    if (requests.push(route.request().method()) === 20) await held;
    await route.continue();
  });
  await page.getByLabel("Select all").check();
  await tap(button(page, "Decline (20)"));
  await page.waitForFunction(() => window.client.openCards.length === 1);
  await expectStatus(page.locator(".bar"), "Working…");
  held.release();
  await expect(page.getByRole("article")).toHaveCount(0);
  await expectStatus(page.locator(".bar"), "Nothing is waiting for you.");
  expect(requests.filter((method) => method === "POST")).toHaveLength(20);
  expect(requests.length).toBeLessThan(30);
});
