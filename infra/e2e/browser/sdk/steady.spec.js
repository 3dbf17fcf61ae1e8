import { blocksOf, button, cardOf, expect, expectStatus, INBOX, live, slowly, tap, test } from "./shop.js";

// The page's clock is held, so "at once" is exact however busy the machine is.
const withClock = { before: (blank) => blank.clock.install() };

async function hold(page) {
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 10_000);
}

async function clickWhere(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  await locator.page().mouse.click(x + width / 2, y + height / 2);
}

test("a finger on a card that has just appeared is refused, and a later one is taken", async ({
  shop,
  open,
}) => {
  const page = await open(INBOX, { ...withClock, context: { hasTouch: true } });
  await live(page);
  await hold(page);
  await shop.propose("send");
  const { x, y } = await button(page, "Send").boundingBox();
  await page.touchscreen.tap(x + 20, y + 20);
  await expect(page.getByRole("alert")).toHaveText("This just moved. Check it, then tap again.");
  expect(shop.calls).toEqual([]);

  await page.clock.runFor(3000);
  await page.touchscreen.tap(x + 20, y + 20);
  await expect.poll(() => shop.calls).toHaveLength(1);
});

test("a tap meant for one card does not answer the card that slid into its place", async ({ shop, open }) => {
  const [first, second] = [
    await shop.propose("send", { item: "one" }),
    await shop.propose("send", { item: "two" }),
  ];
  const page = await open(blocksOf(first) + blocksOf(second), withClock);
  await expect(button(page, "Send")).toHaveCount(2);
  await expect(page.locator(".moving")).toHaveCount(0);
  await hold(page);
  const aim = await button(cardOf(page, "one"), "Send").boundingBox();
  await page.mouse.move(aim.x + 10, aim.y + 10);

  await page.evaluate(() => document.querySelector("tapgate-invocation").remove());
  expect(await button(cardOf(page, "two"), "Send").boundingBox()).toEqual(aim);
  await page.mouse.down();
  // The finger stays down until the card is still, which must not rescue the tap.
  await page.clock.runFor(2000);
  await page.mouse.up();
  await expect(page.getByRole("alert")).toHaveText(/just moved/);
  expect(shop.calls).toEqual([]);
});

test("the user's own scrolling holds nothing back", async ({ shop, open }) => {
  const filler = "<p>.</p>".repeat(60);
  const page = await open(filler + blocksOf(await shop.propose("send")), withClock);
  await expect(button(page, "Send")).toBeAttached();
  await hold(page);
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  await clickWhere(button(page, "Send"));
  await expectStatus(page, "Done");
});

test("a second press of Enter cannot try an unknown undo again", async ({ shop, open }) => {
  const page = await open(blocksOf(await shop.propose("add")));
  shop.replies.remove = () => ({ status: 502 });
  await button(page, "Undo").press("Enter");
  await expect(button(page, "Try again")).toBeVisible();
  await expect(page.getByRole("status")).toBeFocused();
});

test("the second half of a double tap is not the choice to try an unknown undo again", async ({
  shop,
  open,
}) => {
  const page = await open(blocksOf(await shop.propose("add")), withClock);
  shop.replies.remove = () => ({ status: 502 });
  await expectStatus(page, "Shop: Add tea");
  await expect(page.locator(".moving")).toHaveCount(0);
  await hold(page);
  await clickWhere(button(page, "Undo"));
  await expectStatus(page, /may already be undone/);
  await clickWhere(button(page, "Try again"));
  await expectStatus(page, /may already be undone.*just moved/);
  expect(shop.callsOf("remove")).toHaveLength(1);
});

const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true };

/** Scrolls a card's button to where the selection's first button covers it. */
async function slideUnderBar(page, target) {
  const [bar, under] = [await button(page, "Approve (1)").boundingBox(), await target.boundingBox()];
  await page.evaluate((pixels) => scrollBy(0, pixels), under.y - bar.y);
  await expect.poll(async () => Math.abs((await target.boundingBox()).y - bar.y)).toBeLessThan(2);
  return [under.x + under.width / 2, bar.y + bar.height / 2];
}

async function crowdedInbox(shop, open) {
  await shop.propose("send", { item: "post", a: 1, b: 2, c: 3, d: 4 });
  for (const item of ["order", "more", "most"]) await shop.propose("wipe", { item, a: 1, b: 2, c: 3 });
  const page = await open(INBOX, { context: PHONE });
  await expect(page.getByRole("article")).toHaveCount(4);
  return page;
}

for (const gapMs of [80, 450]) {
  test(`a double tap on Approve, ${gapMs} ms apart, does not reach the button beneath it`, async ({
    shop,
    open,
  }) => {
    const page = await crowdedInbox(shop, open);
    await page.getByLabel("Select all").check();
    const aim = await slideUnderBar(page, button(cardOf(page, "order"), "Wipe"));
    await page.waitForTimeout(1200);
    await expect(page.locator(".bulk.moving")).toHaveCount(0);
    await slowly(page, 300);
    await page.touchscreen.tap(...aim);
    await page.waitForTimeout(gapMs);
    await page.touchscreen.tap(...aim);
    await expect(cardOf(page, "post")).toHaveCount(0);
    expect(shop.calls.map(({ args }) => args.item)).toEqual(["post"]);
  });
}

test("a tap meant for the host's own dialog does not reach the button that it covered", async ({
  shop,
  open,
}) => {
  const page = await open(`${blocksOf(await shop.propose("wipe"))}<dialog>Sure?</dialog>`, withClock);
  await expect(button(page, "Wipe")).toBeVisible();
  await hold(page);
  const { x, y } = await button(page, "Wipe").boundingBox();
  await page.evaluate(() => document.querySelector("dialog").showModal());
  await page.clock.runFor(3000);
  await page.evaluate(() => document.querySelector("dialog").close());
  // A destructive button is held for longer than another.
  await page.clock.runFor(800);
  await page.mouse.click(x + 20, y + 20);
  await expect(page.getByRole("alert")).toHaveText(/just moved/);
  expect(shop.calls).toEqual([]);
  await page.clock.resume();
  await tap(button(page, "Wipe"));
  await expectStatus(page, "Done");
});

test("the selection's buttons are next after Select all, and never hide the focus", async ({
  shop,
  open,
}) => {
  const page = await crowdedInbox(shop, open);
  await page.getByLabel("Select all").press("Space");
  await page.keyboard.press("Tab");
  await expect(button(page, "Approve (1)")).toBeFocused();
  const wipe = button(cardOf(page, "order"), "Wipe");
  await button(cardOf(page, "post"), "Add a reason").focus();
  await slideUnderBar(page, wipe);
  await page.keyboard.press("Tab");
  await expect(wipe).toBeFocused();
  const gap = async () => {
    const { y, height } = await wipe.boundingBox();
    return (await page.locator(".bulk").boundingBox()).y - y - height;
  };
  await expect.poll(gap).toBeGreaterThan(0);
});
