import { blocksOf, button, expect, expectAccessible, expectStatus, latch, live, tap, test } from "./shop.js";

test("a card shows its app, and runs what it showed, once", async ({ shop, open }) => {
  const page = await open(blocksOf(await shop.propose("send")));
  const card = page.getByRole("article", { name: "Shop: Send tea?" });
  await expect(card).toContainText("It cannot be called back.");
  await expect(card.locator(".icon.loaded")).toBeVisible();
  expect(shop.iconRequests.map(({ referer }) => referer)).toEqual([undefined]);
  await expectAccessible(page);

  const reply = latch();
  shop.replies.send = () => reply;
  await tap(button(card, "Send"));
  await expectStatus(card, "Working…");
  reply.release();
  await expectStatus(card, "Done");
  await expect(card.getByRole("button")).toHaveCount(0);
  expect(shop.calls.map(({ args }) => args)).toEqual([{ item: "tea" }]);
});

test("a card answered on one device changes on the other, and after a reload", async ({ shop, open }) => {
  const html = blocksOf(await shop.propose("send"));
  const [laptop, phone] = [await open(html), await open(html)];
  await live(laptop);
  await tap(button(phone, "Decline"));
  await expectStatus(laptop, "Declined");
  await laptop.reload();
  await expectStatus(laptop, "Declined");
  expect(shop.calls).toEqual([]);
});

test("a tap on a stale screen runs nothing more, and shows what happened", async ({ shop, open }) => {
  const html = blocksOf(await shop.propose("send"));
  const deaf = { options: { WebSocket: null, pollMs: 3_600_000 } };
  const [first, second, third] = [await open(html), await open(html, deaf), await open(html, deaf)];
  for (const page of [second, third]) await expect(button(page, "Send")).toBeVisible();
  for (const [page, answer] of [
    [first, "Send"],
    [second, "Send"],
    [third, "Decline"],
  ]) {
    await tap(button(page, answer));
    await expectStatus(page, "Done");
  }
  await expect(third.getByRole("alert")).toHaveText("This had already been answered.");
  expect(shop.calls).toHaveLength(1);
});

test("a lost reply still ends in the true outcome", async ({ shop, open }) => {
  const page = await open(blocksOf(await shop.propose("send")), {
    options: { WebSocket: null, pollMs: 3_600_000 },
  });
  await page.route("**/respond", async (route) => {
    await route.fetch();
    await route.abort();
  });
  await tap(button(page, "Send"));
  await expectStatus(page, "Done");
  await expect(page.getByRole("alert")).toHaveText("");
  expect(shop.calls).toHaveLength(1);
});

test("a card says when the app refused, and when it may have acted", async ({ shop, open }) => {
  const page = await open(blocksOf(await shop.propose("send")) + blocksOf(await shop.propose("wipe")));
  shop.replies.send = () => ({ status: 400, body: { error: "Out of tea." } });
  shop.replies.wipe = () => ({ status: 500 });
  await tap(button(page, "Send"));
  await tap(button(page, "Wipe"));
  await expectStatus(page, ["It didn’t work. Out of tea.", /^It may have happened/]);
  await expectAccessible(page);
});

test("a card closes when it expires, and when the agent withdraws it", async ({ shop, server, open }) => {
  const [kept, withdrawn] = [await shop.propose("send"), await shop.propose("wipe")];
  const page = await open(blocksOf(kept) + blocksOf(withdrawn), {
    options: { WebSocket: null, pollMs: 200 },
  });
  await expect(button(page, "Decline")).toHaveCount(2);
  await server.agent("POST", `/v1/invocations/${withdrawn.id}/withdraw`);
  await server.advance(3600);
  await expectStatus(page, ["Expired", "Cancelled"]);
  await expect(page.getByRole("button")).toHaveCount(0);
});

test("every argument is shown whole, digit for digit", async ({ shop, open }) => {
  const long = `${"word ".repeat(4000)}END`;
  const args = `{"item":"tea","price":1.50,"account":9007199254740993,"tiny":1e-40,"long":"${long}",
    "nested":{"list":[0.10,true,null,""],"__proto__":"kept"},"file":"invoice\\u202efdp.exe"}`;
  const page = await open(blocksOf(await shop.propose("send", args)));
  const value = (label) => page.locator("dt", { hasText: new RegExp(`^${label}$`) }).locator("+ dd");
  await expect(value("price")).toHaveText("1.50");
  await expect(value("account")).toHaveText("9007199254740993");
  await expect(value("tiny")).toHaveText(`0.${"0".repeat(39)}1`);
  await expect(value("list").getByRole("listitem")).toHaveText(["0.10", "Yes", "null", "empty"]);
  await expect(value("__proto__")).toHaveText("kept");
  await expect(value("file")).toHaveText("invoiceU+202Efdp.exe");
  await expect(value("long")).toHaveText(long);
  expect(await value("long").evaluate((dd) => dd.scrollHeight - dd.clientHeight)).toBe(0);
});

test("edits keep their type and their digits, and only what was changed is sent", async ({
  shop,
  server,
  open,
}) => {
  const proposed = await shop.propose(
    "pay",
    `{"to":"Ada","amount":1.50,"memo":"a\\r\\nb","urgent":false,"tags":[2.50]}`,
  );
  const page = await open(blocksOf(proposed));
  for (const label of ["Amount", "Memo", "Urgent", "Tags"]) await button(page, `Edit: ${label}`).click();
  await expect(button(page, "Edit: Payee")).toHaveCount(0);
  await expect(page.getByLabel("Amount", { exact: true })).toHaveValue("1.50");
  await page.getByLabel("Amount", { exact: true }).fill("9007199254740993.10");
  await page.getByLabel("Urgent", { exact: true }).check();
  await page.getByLabel("Tags", { exact: true }).fill('[2.50, "new"]');
  await expectAccessible(page);

  await tap(button(page, "Pay"));
  await expectStatus(page, "Done");
  await expect(page.getByRole("article")).toContainText("Pay 9007199254740993.10 to Ada?");
  for (const sent of [
    '"amount":9007199254740993.10',
    '"memo":"a\\r\\nb"',
    '"urgent":true',
    '"tags":[2.50,"new"]',
  ]) {
    expect(shop.calls[0].raw).toContain(sent);
  }
  expect((await server.invocation(proposed.id)).message).toContain("9007199254740993.10");
});

test("a bad edit is pointed out at its field, and the card stays open", async ({ shop, open }) => {
  const page = await open(blocksOf(await shop.propose("pay", { to: "Ada", amount: 5 })));
  await button(page, "Edit: Amount").click();
  const amount = page.getByLabel("Amount", { exact: true });
  for (const [typed, complaint] of [
    ["1,5", "Check this value."],
    ["1e30", "At most 100000000000000000000"],
  ]) {
    await amount.fill(typed);
    await tap(button(page, "Pay"));
    await expect(amount).toHaveAccessibleDescription(complaint);
    await expect(amount).toBeFocused();
  }
  expect(shop.calls).toEqual([]);
  await amount.fill("6");
  await tap(button(page, "Pay"));
  await expectStatus(page, "Done");
  expect(shop.calls[0].args.amount).toBe(6);
});

test("an edit takes the old value out of the heading, and Enter adds no line", async ({ shop, open }) => {
  const page = await open(blocksOf(await shop.propose("pay", { to: "Ada", amount: 5, memo: "Rent" })));
  for (const label of ["Amount", "Memo"]) await tap(button(page, `Edit: ${label}`));
  await page.keyboard.press("End");
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("Memo", { exact: true })).toHaveValue("Rent");
  for (const [amount, title] of [
    ["6", "Edited by you"],
    ["5", "Pay 5 to Ada?"],
    ["7", "Edited by you"],
  ]) {
    await page.getByLabel("Amount", { exact: true }).fill(amount);
    await expect(page.locator(".title")).toHaveText(title);
  }

  await page.evaluate(() => document.documentElement.setAttribute("lang", "de"));
  await expect(page.locator(".title")).toHaveText("Von Ihnen bearbeitet");
  await tap(button(page, "Pay"));
  await expect(page.locator(".title")).toHaveText("Pay 7 to Ada?");
  await expect
    .poll(() => shop.calls.map(({ args }) => args))
    .toEqual([{ to: "Ada", amount: 7, memo: "Rent" }]);
});

test("a reason for declining reaches the agent, and Enter in it declines", async ({ shop, server, open }) => {
  const proposed = await shop.propose("send");
  const page = await open(blocksOf(proposed));
  await tap(button(page, "Add a reason"));
  await expect(page.getByLabel("Reason for declining")).toBeFocused();
  await page.keyboard.type("Make it coffee\n");
  await expectStatus(page, "Declined");
  expect((await server.invocation(proposed.id)).message).toMatch(/nothing was sent.*Make it coffee/);
  expect(shop.calls).toEqual([]);
});

test("a card works from the keyboard, and keeps the focus when its buttons go", async ({ shop, open }) => {
  const page = await open(blocksOf(await shop.propose("send")));
  await expect(button(page, "Send")).toBeVisible();
  await expect(page.locator("body")).toBeFocused();
  await page.keyboard.press("Tab");
  await expect(button(page, "Send")).toBeFocused();
  await page.keyboard.press("Enter");
  await expectStatus(page, "Done");
  await expect(page.getByRole("status")).toBeFocused();
});

test("a relayed block is drawn from the server's copy, or not at all", async ({ shop, open }) => {
  const [card] = (await shop.propose("wipe")).blocks;
  const [line] = (await shop.propose("add")).blocks;
  const [theirs] = (await shop.propose("send", { item: "secret" }, { user: "someone else" })).blocks;
  const relayed = [card, line, theirs, { ...card, type: "poll_card" }].map((block) => ({
    ...block,
    fallback_text: "Stands in",
    props: { ...block.props, title: "Relayed words", text: "Relayed words" },
  }));
  const page = await open("<tapgate-block></tapgate-block>".repeat(4));
  await page.locator("tapgate-block").evaluateAll((elements, blocks) => {
    for (const [i, element] of elements.entries()) element.block = blocks[i];
  }, relayed);
  await expect(page.locator("tapgate-block")).toContainText([
    "Wipe tea?",
    "Add tea",
    "This can’t be shown right now.",
    "Stands in",
  ]);
  await expect(page.getByText("Relayed words")).toHaveCount(0);
  await expect(page.locator("tapgate-block").last().getByRole("button")).toHaveCount(0);
});

test("a preview is drawn as given, and cannot be answered", async ({ shop, server, open }) => {
  const proposed = await shop.propose("send");
  const page = await open("<tapgate-card></tapgate-card>");
  const card = page.locator("tapgate-card");
  await card.evaluate((element, block) => Object.assign(element, { preview: block }), proposed.blocks[0]);
  await expect(card).toContainText("Send tea?");
  await card.evaluate((element) => element.answer({ action: "accept" }));
  expect((await server.invocation(proposed.id)).state).toBe("waiting");
});
