import { blocksOf, button, expect, expectStatus, INBOX, latch, live, tap, test } from "./shop.js";

test("after a restart the page reconnects, misses nothing, and can answer", async ({
  startServer,
  user,
  open,
}) => {
  const server = await startServer();
  const post = (title) => server.invoke({ user, app: "blog", action: "publish_post", args: { title } });
  const [, withdrawn] = [await post("Kept"), await post("Withdrawn")];
  // With polling out of the way, only the new socket can bring the page up to date.
  const page = await open(INBOX, { server, options: { pollMs: 3_600_000 } });
  await live(page);
  const changed = latch();
  await page.route("**/socket-tickets", (route) => changed.then(() => route.continue()));

  await server.kill();
  await expect(page.getByText("No connection")).toBeVisible();
  await server.resume();
  await post("Missed");
  await server.agent("POST", `/v1/invocations/${withdrawn.id}/withdraw`);
  changed.release();

  await expect(page.getByRole("article")).toHaveText([/Kept/, /Missed/]);
  await tap(button(page, "Publish").first());
  await expect(page.getByRole("article")).toHaveText([/Missed/]);
});

test("where the socket is blocked, polling brings cards and undos", async ({ shop, server, user, open }) => {
  const added = await shop.propose("add");
  const page = await open(blocksOf(added) + INBOX, {
    options: { pollMs: 200 },
    before: (blank) => blank.route("**/socket-tickets", (route) => route.abort()),
  });
  await expect(button(page, "Undo")).toBeVisible();
  await shop.propose("send");
  await server.request(server.userToken(user), "POST", `/v1/invocations/${added.id}/undo`);
  await expect(page.getByText("Shop: Add tea · Undone")).toBeVisible();
  await expect(button(page, "Send")).toBeVisible();
  expect(await page.evaluate(() => window.client.status)).toBe("polling");
});

test("a poll that fails is no refusal, and what it missed comes later", async ({ shop, open }) => {
  let down = true;
  const page = await open(blocksOf(await shop.propose("send")), {
    options: { WebSocket: null, pollMs: 200 },
    before: (blank) => blank.route("**/v1/**", (route) => (down ? route.abort() : route.continue())),
  });
  await expect(page.getByText("This can’t be shown right now.")).toBeVisible();
  down = false;
  await expect(button(page, "Send")).toBeVisible();
  down = true;
  await tap(button(page, "Send"));
  await expect(page.getByRole("alert")).toHaveText("No connection. Try again.");
  down = false;
  await tap(button(page, "Send"));
  await expectStatus(page, "Done");
  expect(shop.calls).toHaveLength(1);
});

test("a slow old reply does not reopen a card that has closed", async ({ shop, open }) => {
  const page = await open(blocksOf(await shop.propose("send")), {
    options: { WebSocket: null, pollMs: 3_600_000 },
  });
  await page.waitForFunction(() => window.client.status === "polling");
  const [listed, answered] = [latch(), latch()];
  await page.route("**/cards?*", async (route) => {
    const response = await route.fetch();
    listed.release();
    await answered;
    await route.fulfill({ response });
  });
  const syncing = page.evaluate(() => window.client.sync());
  await listed;
  await tap(button(page, "Decline"));
  await expectStatus(page, "Declined");
  answered.release();
  await syncing;
  await expect(page.getByRole("button")).toHaveCount(0);
});

test("of two devices with a handler, one runs a client action, and one its inverse", async ({
  shop,
  open,
}) => {
  const ran = [];
  const devices = [await open(""), await open("")];
  for (const page of devices) {
    await page.exposeFunction("record", (entry) => ran.push(entry));
    await page.evaluate((app) => {
      for (const action of ["pin", "unpin"]) {
        window.client.handle(app, action, async (args) => {
          await window.record([action, args]);
          return { id: "pin_1" };
        });
      }
    }, shop.id);
    await live(page);
  }
  const { id } = await shop.propose("pin");
  for (const page of devices) {
    await page.evaluate((invocation) => {
      document.body
        .appendChild(document.createElement("tapgate-line"))
        .setAttribute("invocation-id", invocation);
    }, id);
    await expectStatus(page, "Shop: Pin tea");
  }
  await Promise.all(devices.map((page) => page.evaluate((invocation) => window.client.undo(invocation), id)));
  for (const page of devices) await expectStatus(page, "Shop: Pin tea · Undone");
  expect(ran).toEqual([
    ["pin", { item: "tea" }],
    ["unpin", { id: "pin_1" }],
  ]);
});
