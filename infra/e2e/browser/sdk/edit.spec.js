import { startTracker } from "../support/tracker.js";
import {
  test as base,
  blocksOf,
  button,
  expect,
  expectAccessible,
  expectStatus,
  slowly,
  tap,
} from "./shop.js";

const FIELDS = ["title", "state", "due", "owner"];

const test = base.extend({
  /** `edit(args)` runs at once, and `ask(args)` opens a card. */
  tracker: async ({ server, startApp, user }, use) => {
    const tracker = await startTracker();
    const edit = (id, more) => ({
      id,
      confirmTemplate: "Edit issue {{number}}",
      input: { properties: Object.fromEntries(["number", ...FIELDS].map((name) => [name, {}])) },
      http: { method: "PATCH", url: tracker.url },
      before: "get_issue",
      undo: {
        action: id,
        args: {
          number: "/args/number",
          ...Object.fromEntries(FIELDS.map((name) => [name, `/before/${name}`])),
        },
      },
      ...more,
    });
    const asking = { confirm: { action: "Save" }, editable: ["title", "state"] };
    const app = await startApp({
      name: "Tracker",
      actions: [tracker.getIssue, edit("edit"), edit("ask", asking)],
    });
    const propose = (action) => (args) =>
      server.invoke({
        user,
        app: app.id,
        action,
        args: { number: 7, ...args },
        conversation: "c",
        turn: "t",
      });
    await use({ ...tracker, edit: propose("edit"), ask: propose("ask") });
    tracker.close();
  },
});

/** The value, or the old and new values, beside an argument's label. */
const argument = (page, label) => page.locator(`.stack > dl > div:has(> dt :text-is("${label}")) > dd`);

test("a card for an edit shows old and new, and only where they differ", async ({ open, tracker }) => {
  const owner = { name: "Ada", team: "web" };
  const page = await open(blocksOf(await tracker.ask({ title: "<b>SSO</b> fails", due: "Friday", owner })));
  await expect(argument(page, "title")).toMatchAriaSnapshot(`
    - term: Old
    - definition:
      - deletion: Login fails
    - term: New
    - definition:
      - text: <b>SSO</b> fails
      - 'button "Edit: title"'`);
  await expect(argument(page, "due")).toHaveText("OldnullNewFriday");
  await expect(argument(page, "owner")).toHaveText("nameAdateamweb");
  await expect(argument(page, "number")).toHaveText("7");
  await expectAccessible(page);
});

test("the old value stays in sight while the new one is edited, and after it has run", async ({
  open,
  tracker,
}) => {
  const page = await open(blocksOf(await tracker.ask({ title: "SSO fails", state: "open" })));
  await expect(argument(page, "state").getByRole("deletion")).toHaveCount(0);
  for (const [label, old, typed] of [
    ["title", "Login fails", "SAML fails"],
    ["state", "open", "closed"],
  ]) {
    await tap(button(page, `Edit: ${label}`));
    await expect(page.getByRole("textbox", { name: label })).toBeFocused();
    await expect(page.getByRole("textbox", { name: label })).toHaveAccessibleDescription(`Old ${old}`);
    await page.getByRole("textbox", { name: label }).fill(typed);
  }
  await expectAccessible(page);

  await page.evaluate(() => document.documentElement.setAttribute("lang", "de"));
  await expect(page.getByRole("textbox", { name: "state" })).toHaveAccessibleDescription("Alt open");
  await expect(page.getByRole("deletion")).toHaveText(["Login fails", "open"]);
  await tap(button(page, "Save"));
  await expect(argument(page, "state")).toHaveText("AltopenNeuclosed");
  await expect.poll(() => tracker.patches).toEqual([{ number: 7, title: "SAML fails", state: "closed" }]);

  await page.reload();
  await expect(argument(page, "title")).toHaveText("OldLogin failsNewSAML fails");
});

test("an edit that was overtaken while its card waited says so in each language", async ({
  open,
  tracker,
}) => {
  const page = await open(blocksOf(await tracker.ask({ title: "SSO fails" })));
  tracker.issue.title = "Renamed by a colleague";
  await tap(button(page, "Save"));
  for (const [lang, sentence] of Object.entries({
    en: "It didn’t work. It has been changed since.",
    de: "Das hat nicht geklappt. Es wurde inzwischen geändert.",
    es: "No ha funcionado. Se ha modificado después.",
    fr: "Cela n’a pas fonctionné. Ceci a été modifié depuis.",
    tr: "İşlem başarısız oldu. Daha sonra değiştirildi.",
    ar: "لم ينجح الإجراء. تم التعديل عليه لاحقًا.",
  })) {
    await page.evaluate((tag) => document.documentElement.setAttribute("lang", tag), lang);
    await expectStatus(page, sentence);
  }
  expect(tracker.patches).toEqual([]);
});

test("the older Undo is refused, also after a reload, and works once the newer is done", async ({
  open,
  tracker,
}) => {
  const edits = [await tracker.edit({ title: "B" }), await tracker.edit({ title: "C" })];
  const page = await open(edits.map(blocksOf).join(""), { before: (device) => slowly(device, 300) });
  const [older, newer] = [0, 1].map((i) => page.locator("tapgate-line").nth(i));
  const refused = "Tracker: Edit issue 7 · Couldn’t undo. It has been changed since.";
  await expect(button(newer, "Undo")).toBeVisible();
  await tap(button(older, "Undo"));
  await expectStatus(older, refused);
  await page.reload();
  await expectStatus(older, refused);
  expect(tracker.issue.title).toBe("C");

  await button(newer, "Undo").dblclick();
  await expectStatus(newer, /Undone$/);
  await tap(button(older, "Try again"));
  await expectStatus(older, /Undone$/);
  expect(tracker.patches.map(({ title }) => title)).toEqual(["B", "C", "B", "Login fails"]);
});

test("Undo all takes two edits of one thing back, newest first", async ({ open, tracker }) => {
  const edits = [await tracker.edit({ title: "B" }), await tracker.edit({ title: "C" })];
  const undoAll = '<tapgate-undo-all conversation="c" turn="t"></tapgate-undo-all>';
  const page = await open(edits.map(blocksOf).join("") + undoAll);
  await tap(button(page, "Undo all"));
  await expectStatus(page.locator("tapgate-undo-all"), "All undone");
  expect(tracker.patches.map(({ title }) => title)).toEqual(["B", "C", "B", "Login fails"]);
});
