import { formOf } from "../sdk/asker.js";
import { blocksOf, INBOX } from "../sdk/shop.js";
import { expect, test } from "./fixtures.js";

const calls = (shop) => shop.calls.map(({ action, args }) => ({ action, ...args }));

test("a card is approved, and a double click runs it once", async ({ shop, open }) => {
  const screen = await open(blocksOf(await shop.propose("send")));
  expect(await screen.page.evaluate(() => navigator.userAgent)).toContain("Firefox/");
  await screen.find("It cannot be called back.", "p");
  await screen.tap("Send", { count: 2 });
  await screen.expectStatus("Done");
  expect(calls(shop)).toEqual([{ action: "send", item: "tea" }]);
});

test("a card is declined, which another device hears and a reload keeps", async ({ shop, open }) => {
  const html = blocksOf(await shop.propose("send"));
  const laptop = await open(html);
  await laptop.live();
  const phone = await open(html);
  await phone.tap("Decline");
  await laptop.expectStatus("Declined");
  await laptop.page.reload();
  await laptop.expectStatus("Declined");
  expect(shop.calls).toEqual([]);
});

test("an edit is what the app gets, digit for digit", async ({ shop, open }) => {
  const screen = await open(blocksOf(await shop.propose("pay", '{"to": "Ada", "amount": 1.50}')));
  await screen.tap("Edit: Amount");
  expect(await (await screen.find("Amount")).evaluate(({ value }) => value)).toBe("1.50");
  await screen.type("Amount", "9007199254740993.10");
  await screen.tap("Pay");
  await screen.expectStatus("Done");
  expect(shop.calls.map(({ raw }) => raw)).toEqual([expect.stringContaining('"amount":9007199254740993.10')]);
});

test("a write that ran at once is undone", async ({ shop, open }) => {
  const screen = await open(blocksOf(await shop.propose("add")));
  await screen.tap(/^Undo/);
  await screen.expectStatus(/Add tea.*Undone/);
  expect(calls(shop)).toEqual([
    { action: "add", item: "tea" },
    { action: "remove", id: "item_1" },
  ]);
});

test("a form holds back a missing value, and then sends each as its type", async ({ ask }) => {
  const fields = {
    name: { type: "string", title: "Name" },
    seats: { type: "integer", title: "Seats" },
    day: { type: "string", format: "date", title: "Day" },
    room: { type: "string", title: "Room", enum: ["North", "South"] },
    lunch: { type: "boolean", title: "Lunch" },
  };
  const { page: screen, answers } = await ask(formOf(fields, ["name"]));
  await screen.type("Seats", "12");
  await (await screen.find("Day")).type("02282030");
  await (await screen.find(/^Room/)).type("South");
  await screen.tap("Lunch");
  await screen.tap("Send");
  await screen.find("Name", "[aria-invalid=true]");
  expect(answers).toEqual([]);

  await screen.type("Name", "Zoë");
  await screen.tap("Send");
  await expect
    .poll(() => answers.map(({ content }) => content))
    .toEqual([{ name: "Zoë", seats: 12, day: "2030-02-28", room: "South", lunch: true }]);
});

test("the inbox hears of new cards, and approves several but no destructive one", async ({ shop, open }) => {
  await shop.propose("send", { item: "before" });
  const screen = await open(INBOX);
  await screen.live();
  await shop.propose("send", { item: "after" });
  await shop.propose("wipe", { item: "disk" });
  await screen.find("Waiting: 3", "*");
  await screen.tap("Select all");
  await screen.tap("Approve (2)");
  await screen.find("Waiting: 1", "*");
  await expect.poll(() => shop.calls.map(({ args }) => args.item).sort()).toEqual(["after", "before"]);
  await screen.find("Wipe");
});
