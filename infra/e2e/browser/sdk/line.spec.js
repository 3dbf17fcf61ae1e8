import { blocksOf, button, expect, expectAccessible, expectStatus, latch, live, tap, test } from "./shop.js";

test("the line is announced when it appears, and again when it says Undone", async ({ shop, open }) => {
  const added = await shop.propose("add");
  const page = await open("");
  await page.evaluate(async (id) => {
    const line = document.querySelector("main").appendChild(document.createElement("tapgate-line"));
    // A screen reader speaks a change to a status that is already on the page.
    window.spoken = [];
    new MutationObserver((changes) => {
      const status = line.shadowRoot.querySelector("[role=status]");
      if (changes.some(({ target }) => target === status) && status.textContent)
        window.spoken.push(status.textContent);
    }).observe(line.shadowRoot, { childList: true, subtree: true });
    line.setAttribute("invocation-id", id);
  }, added.id);
  await expectStatus(page, "Shop: Add tea");
  await expectAccessible(page);

  await tap(button(page, "Undo"));
  await expectStatus(page, "Shop: Add tea · Undone");
  expect(await page.evaluate(() => window.spoken)).toEqual([
    "Shop: Add tea",
    "Shop: Add tea · Undoing…",
    "Shop: Add tea · Undone",
  ]);
  await expect(page.getByRole("button")).toHaveCount(0);
  await expect(page.getByRole("status")).toBeFocused();
  expect(shop.callsOf("remove").map(({ args }) => args)).toEqual([{ id: "item_1" }]);
});

test("a line undone on one device changes on the other, and after a reload", async ({ shop, open }) => {
  const html = blocksOf(await shop.propose("add"));
  const [laptop, phone] = [await open(html), await open(html)];
  await live(phone);
  const reply = latch();
  shop.replies.remove = () => reply;

  await tap(button(laptop, "Undo"));
  await expectStatus(phone, "Shop: Add tea · Undoing…");
  await button(phone, "Undo").dispatchEvent("click");
  reply.release();
  await expectStatus(phone, "Shop: Add tea · Undone");
  await laptop.reload();
  await expectStatus(laptop, "Shop: Add tea · Undone");
  expect(shop.callsOf("remove")).toHaveLength(1);
});

for (const [name, skewMs] of [
  ["a day ahead", 86_400_000],
  ["a day behind", -86_400_000],
]) {
  test(`Undo lasts ten minutes on a device whose clock is ${name}`, async ({ shop, open }) => {
    const page = await open(blocksOf(await shop.propose("add")), {
      options: { WebSocket: null, pollMs: 3_600_000 },
      before: (blank) => blank.clock.install({ time: Date.now() + skewMs }),
    });
    await expect(button(page, "Undo")).toBeVisible();
    await page.waitForFunction(() => window.client.status === "polling");
    await page.clock.fastForward("05:00");
    await expect(button(page, "Undo")).toBeVisible();
    await page.clock.fastForward("05:01");
    await expect(button(page, "Undo")).toBeHidden();
    await expectStatus(page, "Shop: Add tea");
  });
}

test("a tap that the server finds too late says so", async ({ shop, server, open }) => {
  const page = await open(blocksOf(await shop.propose("add")));
  await live(page);
  await expectStatus(page, "Shop: Add tea");
  await server.advance(600);
  await tap(button(page, "Undo"));
  await expectStatus(page, "Shop: Add tea · Too late to undo.");
  await expect(page.getByRole("button")).toHaveCount(0);
  expect(shop.callsOf("remove")).toEqual([]);
});

test("a failed undo shows the app's refusal, never says Undone, and can be tried again", async ({
  shop,
  open,
}) => {
  const page = await open(blocksOf(await shop.propose("add")));
  shop.replies.remove = () => ({ status: 409, body: { error: "It was changed by hand." } });
  await tap(button(page, "Undo"));
  await expectStatus(page, "Shop: Add tea · Couldn’t undo. It was changed by hand.");
  await expectAccessible(page);

  shop.replies.remove = undefined;
  await tap(button(page, "Try again"));
  await expectStatus(page, "Shop: Add tea · Undone");
  expect(shop.callsOf("remove")).toHaveLength(2);
});

test("an unknown undo says that it may have happened before it offers another try", async ({
  shop,
  open,
}) => {
  const page = await open(blocksOf(await shop.propose("add")));
  shop.replies.remove = () => ({ status: 502 });
  await tap(button(page, "Undo"));
  await expectStatus(page, /It may already be undone/);
  await page.reload();
  await expectStatus(page, /It may already be undone/);
  expect(shop.callsOf("remove")).toHaveLength(1);

  shop.replies.remove = undefined;
  await tap(button(page, "Try again"));
  await expectStatus(page, "Shop: Add tea · Undone");
  const [first, second] = shop.callsOf("remove");
  expect(second.key).toBe(first.key);
});

test("an undo that could not be sent says so, and is still on offer", async ({ shop, open }) => {
  const page = await open(blocksOf(await shop.propose("add")));
  await page.route("**/undo", (route) => route.abort(), { times: 1 });
  await tap(button(page, "Undo"));
  await expectStatus(page, "Shop: Add tea · No connection. Try again.");
  await tap(button(page, "Undo"));
  await expectStatus(page, "Shop: Add tea · Undone");
});

test.describe("Undo all", () => {
  async function turnOfThree(shop, open) {
    const made = [await shop.propose("add", { item: "earlier" }, { conversation: "c", turn: "t0" })];
    for (const item of ["a", "b", "c"])
      made.push(await shop.propose("add", { item }, { conversation: "c", turn: "t1" }));
    return open(
      `${made.map(blocksOf).join("")}<tapgate-undo-all conversation="c" turn="t1"></tapgate-undo-all>`,
    );
  }
  const removed = (shop) => shop.callsOf("remove").map(({ args }) => args.id);

  test("takes back its own turn, newest first", async ({ shop, open }) => {
    const page = await turnOfThree(shop, open);
    await tap(button(page, "Undo all"));
    await expectStatus(page, [
      "Shop: Add earlier",
      "Shop: Add a · Undone",
      "Shop: Add b · Undone",
      "Shop: Add c · Undone",
      "All undone",
    ]);
    expect(removed(shop)).toEqual(["item_4", "item_3", "item_2"]);
    await expect(button(page, "Undo all")).toBeHidden();
    await expect(page.getByText("All undone")).toBeFocused();
  });

  test("stops at a failure, and goes on from there when tapped again", async ({ shop, open }) => {
    const page = await turnOfThree(shop, open);
    shop.replies.remove = ({ args }) => (args.id === "item_3" ? { status: 409, body: { error: "No." } } : {});
    await tap(button(page, "Undo all"));
    await expectStatus(page, [
      "Shop: Add earlier",
      "Shop: Add a",
      "Shop: Add b · Couldn’t undo. No.",
      "Shop: Add c · Undone",
      "Not everything was undone.",
    ]);
    expect(removed(shop)).toEqual(["item_4", "item_3"]);
    await expectAccessible(page);

    shop.replies.remove = undefined;
    await tap(button(page, "Undo all"));
    await expect(page.getByText("All undone")).toBeVisible();
    expect(removed(shop)).toEqual(["item_4", "item_3", "item_3", "item_2"]);
  });

  test("waits for an inverse that the worker runs, in a turn with no conversation", async ({
    server,
    startApp,
    user,
    open,
  }) => {
    const undo = { action: "remove", args: { id: "/result/id" } };
    const app = await startApp({
      actions: [
        { id: "add", undo },
        { id: "remove", timeoutSeconds: 60 },
      ],
    });
    const add = () => server.invoke({ user, app: app.id, action: "add", offered: ["remove"], turn: "t" });
    const made = [await add(), await add()];
    const page = await open(`${made.map(blocksOf).join("")}<tapgate-undo-all turn="t"></tapgate-undo-all>`);
    await tap(button(page, "Undo all"));
    await expectStatus(page, ["Shop: add · Undone", "Shop: add · Undone", "All undone"]);
    expect(removed(app)).toEqual(["item_2", "item_1"]);
  });

  test("follows the lines when the rest are undone one by one", async ({ shop, open }) => {
    const page = await turnOfThree(shop, open);
    shop.replies.remove = ({ args }) => (args.id === "item_2" ? { status: 409 } : {});
    await tap(button(page, "Undo all"));
    await expect(page.getByText("Not everything was undone.")).toBeVisible();
    shop.replies.remove = undefined;
    await tap(button(page, "Try again"));
    await expectStatus(page.locator("tapgate-undo-all"), "All undone");
  });

  test("counts a write that is past its window", async ({ shop, server, open }) => {
    await shop.propose("add", { item: "old" }, { conversation: "c", turn: "t1" });
    await server.advance(601);
    const page = await turnOfThree(shop, open);
    await tap(button(page, "Undo all"));
    await expectStatus(page.locator("tapgate-undo-all"), "Not everything was undone.");
    expect(removed(shop)).toHaveLength(3);
  });

  test("counts a write that may have happened, until an admin finds that it did not", async ({
    shop,
    open,
  }) => {
    shop.replies.add = ({ args }) => (args.item === "lost" ? { status: 502 } : {});
    const lost = await shop.propose("add", { item: "lost" }, { conversation: "c", turn: "t1" });
    const page = await turnOfThree(shop, open);
    await tap(button(page, "Undo all"));
    await expectStatus(page.locator("tapgate-undo-all"), "Not everything was undone.");
    await shop.settle(lost, "failed");
    await expectStatus(page.locator("tapgate-undo-all"), "All undone");
  });

  test("never tries again an undo that may have happened", async ({ shop, open }) => {
    const page = await turnOfThree(shop, open);
    shop.replies.remove = () => ({ status: 502 });
    await tap(button(page, "Undo all"));
    await expect(page.getByText("Not everything was undone.")).toBeVisible();
    const again = await page.evaluate(() => window.client.undoAll({ conversation: "c", turn: "t1" }));
    expect(again).toMatchObject({ undone: [], stoppedAt: { undo: { state: "unknown" } } });
    expect(removed(shop)).toEqual(["item_4"]);
  });
});
