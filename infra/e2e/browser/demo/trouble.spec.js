import { button } from "../sdk/shop.js";
import { listen } from "../support/listen.js";
import { expect, tap, test } from "./demo.js";

const GROCER = "/v1/admin/apps/grocer";
const undoButtons = (place) => place.getByRole("button", { name: /^Undo(?! all)/ });
const lastReply = (place) => place.locator(".reply").last();

/** Stores Grocer's manifest with some changes, and returns it as it was. */
async function changeGrocer(server, changes) {
  const { manifest } = await server.admin("GET", GROCER);
  await server.admin("PUT", GROCER, { ...manifest, ...changes });
  return manifest;
}

test("while Grocer is down the agent claims nothing, and the cart comes back with it", async ({ demo }) => {
  const gone = await listen(() => {});
  gone.close();
  const { url } = await changeGrocer(demo.server, { url: gone.url });
  for (const [prompt, reply] of [
    ["Add oat milk", "I couldn’t reach Grocer, so nothing was done."],
    ["Shop for breakfast", "I stopped at the sourdough. I couldn’t reach Grocer, so nothing was done."],
    ["Check out", /nothing was done\.$/],
  ]) {
    await demo.say(prompt);
    await expect(lastReply(demo.chat)).toHaveText(reply);
  }
  await expect(demo.cart).toContainText("Grocer can’t be reached.");
  await changeGrocer(demo.server, { url });
  await expect(demo.cart).toContainText("Your cart is empty.");
});

test("an unknown outcome is told as one, with no talk of a card", async ({ demo }) => {
  const broken = await listen((_, response) => response.writeHead(502).end());
  await changeGrocer(demo.server, { url: broken.url });
  await demo.say("Add oat milk");
  await expect(lastReply(demo.chat)).toHaveText(
    /^Grocer didn’t confirm that, so I can’t tell whether it happened/,
  );
  await expect(demo.chat.getByText("The agent is told")).toBeVisible();
  broken.close();
});

test("a breakfast that waits on cards is not called bought", async ({ demo }) => {
  const { actions } = await changeGrocer(demo.server, {});
  const asking = actions.map((each) =>
    each.id === "add_to_cart" ? { ...each, confirmIf: { required: ["product"] } } : each,
  );
  await changeGrocer(demo.server, { actions: asking });
  await demo.say("Shop for breakfast");
  await expect(lastReply(demo.chat)).toHaveText("Some of breakfast waits for your approval.");
  await expect(button(demo.chat, "Add to cart")).toHaveCount(3);
});

test("a double click on a suggestion sends it once", async ({ demo, page }) => {
  await page.getByRole("button", { name: "Add oat milk" }).dblclick();
  await expect(demo.cart).toContainText("Total $2.10");
  await expect(demo.chat.locator(".turn > .said")).toHaveText(["Add oat milk"]);
});

test("two tabs show each other's lines, and both survive a reload", async ({ demo, page, context }) => {
  const other = await context.newPage();
  await other.goto(demo.server.url);
  await demo.say("Add oat milk");
  await other.getByLabel("Message").fill("Add 2 apples");
  await expect(undoButtons(other)).toHaveCount(1);
  await other.keyboard.press("Enter");
  await expect(undoButtons(demo.chat)).toHaveCount(2);
  await page.reload();
  for (const tab of [page, other]) {
    await expect(tab.locator(".turn")).toContainText([/Add oat milk\s+Done/, /Add 2 apples\s+Done/]);
    await expect(undoButtons(tab)).toHaveCount(2);
  }

  await button(other, "New chat").click();
  await expect(demo.chat.getByText("What shall I do for you?")).toBeVisible();
});

test("a reload while sending loses no Undo line", async ({ demo, page }) => {
  await page.route("**/_demo/chat", (route) => route.fetch()); // the request arrives, and its reply never does
  await demo.say("Shop for breakfast");
  await expect(demo.cart.getByRole("listitem")).toHaveCount(3);
  await page.reload();
  await expect(lastReply(demo.chat)).toContainText("My reply didn’t reach this page.");
  await expect(demo.chat.locator(".step")).toContainText([/sourdough/i, /eggs/i, /coffee/i]);
  await tap(button(demo.chat, "Undo all"));
  await expect(demo.cart).toContainText("Your cart is empty.");
});

test("what ran while the socket was down shows once it is back", async ({ demo, page, context }) => {
  const sockets = [];
  let gap = Promise.resolve();
  await page.routeWebSocket(/./, (route) => {
    sockets.push(route);
    route.connectToServer();
  });
  // Every request is held too, so the client never gets to say that it is not live.
  await page.route("**/v1/**", (route) => gap.then(() => route.continue()));
  await page.reload();
  await expect(page.locator("#connection")).toHaveText("Live");
  await expect(demo.cart).toContainText("Your cart is empty.");

  let endGap;
  gap = new Promise((resolve) => (endGap = resolve));
  await Promise.all(sockets.map((each) => each.close()));
  const other = await context.newPage();
  await other.goto(demo.server.url);
  await other.getByRole("button", { name: "Add oat milk" }).click();
  await expect(undoButtons(other)).toHaveCount(1);
  await expect(demo.cart).toContainText("Your cart is empty.");

  endGap();
  await expect(demo.cart).toContainText("Total $2.10");
  await expect(undoButtons(demo.chat)).toHaveCount(1);
});
