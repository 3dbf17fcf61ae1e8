import { formOf, test } from "./asker.js";
import { blocksOf, button, expect, expectAccessible, expectStatus, INBOX, tap } from "./shop.js";

const MARKUP = `<img src=x onerror="alert(1)"></p><b>&amp;`;

async function expectOnlyText(page, times) {
  await expect.poll(() => page.getByText(MARKUP).count()).toBe(times);
  await expect(page.locator("main b, main script, img[src=x]")).toHaveCount(0);
}

test("markup in an approval, a line and an error stays text", async ({ startApp, server, user, open }) => {
  const input = { type: "object", properties: { a: { title: MARKUP } }, additionalProperties: true };
  const named = { name: MARKUP, description: "-", input };
  const app = await startApp({
    name: MARKUP,
    actions: [
      { ...named, id: "ask", confirm: { title: MARKUP, body: MARKUP, action: MARKUP } },
      { ...named, id: "do", confirmTemplate: MARKUP, undo: { action: "ask", args: {} } },
    ],
  });
  app.replies.ask = () => ({ status: 400, body: { error: MARKUP } });
  const propose = (action) =>
    server.invoke({ user, app: app.id, action, args: { a: { [MARKUP]: [MARKUP] } }, offered: ["ask"] });
  const page = await open(blocksOf(await propose("ask")) + blocksOf(await propose("do")));
  await expectOnlyText(page, 9);
  await tap(button(page, MARKUP));
  await tap(button(page, "Undo"));
  await expectOnlyText(page, 10);
});

test("markup in a form stays text", async ({ ask }) => {
  const options = [{ const: "a", title: MARKUP }];
  const { page } = await ask({
    ...formOf({
      a: { type: "string", title: MARKUP, description: MARKUP, default: MARKUP },
      b: { type: "string", oneOf: options },
      c: { type: "array", title: MARKUP, items: { anyOf: options } },
    }),
    message: MARKUP,
  });
  await expectOnlyText(page, 6);
  await expect(page.getByRole("textbox")).toHaveValue(MARKUP);
});

test("a notice draws Markdown, and loads nothing", async ({ shop, open }) => {
  const body = `# Deployed\n\n**Now** \`live\`: [site](https://example.com/) [bad](javascript:alert(1)) ![](${shop.url}/pixel)\n\n3. three\n4. four\n\n${MARKUP}`;
  shop.replies.add = () => ({
    body: { id: 1, _meta: { "chataway/card": { kind: "notice", title: MARKUP, body } } },
  });
  const page = await open(blocksOf(await shop.propose("add")));
  const notice = page.getByRole("article");
  await expect(notice.locator(".title")).toHaveText(MARKUP);
  await expect(notice.locator("strong, code, ol[start='3'] li")).toHaveText(["Now", "live", "three", "four"]);
  await expect(notice.getByRole("link", { name: "site" })).toHaveAttribute("rel", "noopener noreferrer");
  await expect(notice.locator(".prose :is(img, b, [href^=javascript])")).toHaveCount(0);
  await expect(notice.getByRole("button")).toHaveCount(0);
  await expectAccessible(page);
});

test("on a phone, a table keeps its cells and a nested label its words", async ({ shop, open }) => {
  const body = `| Item | Price |\n|---|--:|\n| Tea | **3** |\n| ${"x".repeat(90)} | 4 |`;
  shop.replies.add = () => ({
    body: { id: 1, _meta: { "chataway/card": { kind: "notice", title: "Bill", body } } },
  });
  const nested = await shop.propose("send", { item: { shipping: { instructions: "Ring twice" } } });
  const page = await open(blocksOf(await shop.propose("add")) + blocksOf(nested), {
    context: { viewport: { width: 360, height: 640 } },
  });
  await expect(page.getByRole("columnheader")).toHaveText(["Item", "Price"]);
  await expect(page.getByRole("cell")).toHaveText(["Tea", "3", /^x+$/, "4"]);
  expect(
    await page.locator("dt bdi").evaluateAll((all) => all.map((label) => label.getClientRects().length)),
  ).toEqual([1, 1, 1]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await expectAccessible(page);
});

test("the elements speak the page's language, and their words can be replaced", async ({ shop, open }) => {
  const card = blocksOf(await shop.propose("send"));
  const languages = ["en", "de-AT", "es", "fr", "tr", "ar", "ja", "pt-BR", "not a tag"];
  const page = await open(languages.map((lang) => `<div lang="${lang}">${card}</div>`).join(""), {
    settings: { words: { en: { decline: "No thanks" }, pt: { decline: "Recusar" } } },
  });
  await expect(page.locator(".actions button:nth-child(2)")).toHaveText([
    "No thanks",
    "Ablehnen",
    "Rechazar",
    "Refuser",
    "Reddet",
    "رفض",
    "No thanks",
    "Recusar",
    "No thanks",
  ]);
});

test("a change of the page's language is followed, in Tapgate's own notices too", async ({ shop, open }) => {
  shop.replies.add = () => ({ body: {} });
  const page = await open(blocksOf(await shop.propose("add")));
  await expect(page.getByRole("article")).toContainText("cannot be undone");
  await page.evaluate(() => Object.assign(document.documentElement, { lang: "de" }).lang);
  await expect(page.getByRole("article")).toContainText("Kann hier nicht rückgängig gemacht werden");
});

test("right to left, the layout is mirrored", async ({ shop, open }) => {
  const page = await open(blocksOf(await shop.propose("send")), { lang: "ar", dir: "rtl" });
  const x = async (locator) => (await locator.boundingBox()).x;
  expect(await x(button(page, "Send"))).toBeGreaterThan(await x(button(page, "رفض")));
  expect(await x(page.locator(".icon"))).toBeGreaterThan(await x(page.locator(".app")));
  await expectAccessible(page);
});

test("at 200% text on a small phone, nothing is cut off", async ({ ask, shop, open }) => {
  await ask(
    formOf({
      day: { type: "string", format: "date-time" },
      size: { type: "string", enum: ["x".repeat(80)] },
    }),
  );
  await shop.propose("wipe", { item: "x".repeat(200), deep: { a: { b: { c: [[1]] } } } });
  await shop.propose("pay", { to: "Ada", amount: 5 });
  const page = await open(blocksOf(await shop.propose("add")) + INBOX, {
    lang: "de",
    context: { viewport: { width: 320, height: 5000 } },
  });
  await page.evaluate(() => document.documentElement.style.setProperty("font-size", "200%"));
  await expect(page.getByRole("article")).toHaveCount(3);
  await expect(button(page, "Rückgängig")).toHaveCSS("font-size", "30px");
  const outside = (elements) =>
    elements.filter((each) => each.getBoundingClientRect().right > 320).map((each) => each.outerHTML);
  expect(await page.locator("main *").evaluateAll(outside)).toEqual([]);
  await expectAccessible(page);
});

test("the elements follow dark mode, and take a theme", async ({ shop, open }) => {
  await shop.propose("wipe");
  const page = await open(blocksOf(await shop.propose("add")) + INBOX, { context: { colorScheme: "dark" } });
  await expectStatus(page.locator("tapgate-line"), "Shop: Add tea");
  await expect(page.getByRole("article")).toHaveCSS("background-color", "rgb(28, 31, 39)");
  await expectAccessible(page);

  await page.evaluate(() => {
    document.body.style.setProperty("--tapgate-color-scheme", "light");
    document.body.style.setProperty("--tapgate-accent", "rgb(1, 2, 3)");
  });
  await expect(page.getByRole("article")).toHaveCSS("background-color", "rgb(255, 255, 255)");
  await expect(button(page, "Undo")).toHaveCSS("color", "rgb(1, 2, 3)");
});
