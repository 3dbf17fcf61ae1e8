import { listen } from "../support/listen.js";
import { test } from "./provider.js";
import { blocksOf, button, cardOf, expect, expectStatus, slowly, tap } from "./shop.js";

// In every test the page, Tapgate and the provider are on three origins.
const NOT_CONNECTED = "The account was not connected.";

async function openPopup(page, scope = page) {
  const opened = page.context().waitForEvent("page");
  await tap(button(scope, "Connect Acme"));
  const popup = await opened;
  await expect(popup.getByText("Allow")).toBeVisible();
  return popup;
}

/** Answers the provider, and waits for the popup to close by itself. */
async function answer(popup, choice) {
  const closed = popup.waitForEvent("close");
  await popup.getByText(choice).evaluate((link) => void setTimeout(() => link.click()));
  await closed;
}

for (const isolated of [false, true]) {
  test.describe(isolated ? "a provider that sends Cross-Origin-Opener-Policy" : "a plain provider", () => {
    test.beforeEach(({ provider }) => Object.assign(provider, { isolated }));

    test("the popup says when it is denied or refused, and then connects", async ({
      bank,
      provider,
      open,
    }) => {
      const page = await open(blocksOf(await bank.propose("balance")));
      const denied = await openPopup(page);
      expect(await denied.evaluate(() => window.opener === null)).toBe(isolated);
      await answer(denied, "Deny");
      await expect(page.getByRole("alert")).toHaveText(NOT_CONNECTED);

      provider.refusing = true;
      const refused = await openPopup(page);
      await expect(page.getByRole("alert")).toBeEmpty();
      await answer(refused, "Allow");
      await expect(page.getByRole("alert")).toHaveText(NOT_CONNECTED);

      provider.refusing = false;
      await answer(await openPopup(page), "Allow");
      await expectStatus(page, "Connected");
      expect(bank.calls.map(({ bearer }) => bearer)).toEqual([`Bearer token${provider.exchanges}`]);
    });

    test("the popup's answer counts after the page was reloaded", async ({ bank, open }) => {
      const page = await open(blocksOf(await bank.propose("balance")));
      for (const choice of ["Deny", "Allow"]) {
        const popup = await openPopup(page);
        await page.reload();
        await expect(button(page, "Connect Acme")).toBeVisible();
        await answer(popup, choice);
        await expect(page.getByText(choice === "Deny" ? NOT_CONNECTED : /^Connected$/)).toBeVisible();
      }
      expect(bank.calls).toHaveLength(1);
    });

    test("the popup finishes by itself when the page has gone", async ({ bank, open }) => {
      const page = await open(blocksOf(await bank.propose("balance")));
      const popup = await openPopup(page);
      await page.goto("about:blank");
      await answer(popup, "Allow");
      expect(bank.calls).toHaveLength(1);
    });

    test("a page in another site's frame connects by popup, even if it asks for a redirect or one is blocked", async ({
      bank,
      open,
    }) => {
      let framed;
      const site = await listen((_, response) =>
        response
          .writeHead(200, { "Content-Type": "text/html" })
          .end(`<iframe height="400" src="${framed}"></iframe>`),
      );
      const page = await open(blocksOf(await bank.propose("balance")), {
        settings: { connect: "redirect" },
        address(own) {
          framed = own;
          return site.url.replace("127.0.0.1", "localhost");
        },
      });
      const frame = page.frameLocator("iframe");
      await frame.locator("main").evaluate(() => {
        const { open } = window;
        window.open = () => {
          window.open = open;
          return null;
        };
      });
      await tap(button(frame, "Connect Acme"));
      await expect(frame.getByRole("alert")).toHaveText("Allow pop-ups.");
      await answer(await openPopup(page, frame), "Allow");
      await expectStatus(frame, "Connected");
      site.close();
    });
  });
}

test("a double click on Connect opens one popup, and leaves it open", async ({ bank, open }) => {
  const page = await open(blocksOf(await bank.propose("balance")));
  await slowly(page, 300);
  const opened = page.waitForEvent("popup");
  await expect(button(page, "Connect Acme")).toBeVisible();
  await expect(page.locator(".moving")).toHaveCount(0);
  await button(page, "Connect Acme").dblclick();
  await answer(await opened, "Allow");
  await expectStatus(page, "Connected");
});

test("a redirect says when it is denied or refused, and keeps the page's fragment", async ({
  bank,
  provider,
  open,
}) => {
  const page = await open(blocksOf(await bank.propose("balance")), {
    settings: { connect: "redirect" },
    address: (own) => `${own}?a=1#/chat/7?b=%20:c&d=100%`,
  });
  const home = page.url();
  for (const [choice, refusing, told] of [
    ["Deny", false, NOT_CONNECTED],
    ["Allow", true, NOT_CONNECTED],
    ["Allow", false, /^Connected$/],
  ]) {
    provider.refusing = refusing;
    await tap(button(page, "Connect Acme"));
    await page.getByRole("link", { name: choice }).click();
    await expect(page.getByText(told)).toBeVisible();
    await expect(page).toHaveURL(home);
  }
});

test("a page that itself sends Cross-Origin-Opener-Policy connects", async ({ bank, open }) => {
  const page = await open(blocksOf(await bank.propose("balance")), { address: (own) => `${own}?isolated` });
  const popup = await openPopup(page);
  expect(await popup.evaluate(() => window.opener)).toBeNull();
  await answer(popup, "Allow");
  await expectStatus(page, "Connected");
});

test("a page with a very long address connects", async ({ bank, open }) => {
  const page = await open(blocksOf(await bank.propose("balance")), {
    address: (own) => `${own}?${"x".repeat(3000)}`,
  });
  await answer(await openPopup(page), "Allow");
  await expectStatus(page, "Connected");
});

test("a page on an origin that is not listed says so before the user signs in", async ({ bank, open }) => {
  const page = await open(blocksOf(await bank.propose("balance")), {
    address: (own) => own.replace("127.0.0.1", "localhost"),
  });
  await tap(button(page, "Connect Acme"));
  await expect(page.getByRole("alert")).toHaveText("This site may not connect accounts.");
  await expect.poll(() => page.context().pages().length).toBe(1);
});

for (const connect of ["popup", "redirect"]) {
  test(`an undo whose account is gone offers to connect it, by ${connect}`, async ({
    bank,
    server,
    user,
    open,
  }) => {
    const first = await open(blocksOf(await bank.propose("balance")));
    await answer(await openPopup(first), "Allow");
    await expectStatus(first, "Connected");
    const page = await open(blocksOf(await bank.propose("add")), { settings: { connect } });
    await server.request(server.userToken(user), "DELETE", `/v1/accounts/${bank.id}/acme`);

    await tap(button(page, "Undo"));
    await expectStatus(page, /Couldn’t undo.*Connect the same account that did this/);
    if (connect === "popup") {
      await answer(await openPopup(page), "Allow");
    } else {
      await tap(button(page, "Connect Acme"));
      await page.getByRole("link", { name: "Allow" }).click();
    }
    await expectStatus(page, "Shop: add · Connected");
    expect(bank.callsOf("remove")).toEqual([]);
    await tap(button(page, "Try again"));
    await expectStatus(page, "Shop: add · Undone");
    expect(bank.callsOf("remove").map(({ bearer }) => bearer)).toEqual(["Bearer token2"]);
  });
}

for (const [name, how] of [
  ["when asked to", { settings: { connect: "redirect" } }],
  ["where the popup is blocked", { before: (blank) => blank.addInitScript("window.open = () => null") }],
]) {
  test(`an account is connected by redirect ${name}`, async ({ server, user, open }) => {
    const page = await open(
      blocksOf(await server.invoke({ user, app: "printshop", action: "list_orders" })),
      how,
    );
    const home = page.url();
    await tap(button(page, "Connect Printshop"));
    await button(page, "Allow").click();
    await expectStatus(page, "Connected");
    await expect(page).toHaveURL(home);
  });
}

test("an account and a consent still read as given when the approval is declined", async ({
  server,
  user,
  open,
}) => {
  const made = await server.invoke({
    user,
    app: "studio",
    action: "make_stickers",
    args: { prompt: "suns" },
  });
  const { result } = await server.agent("GET", `/v1/invocations/${made.id}?wait=20`);
  const args = { images: [result.content[0].id] };
  const order = await server.invoke({ user, app: "printshop", action: "order_prints", args });
  const page = await open(blocksOf(order), { settings: { connect: "redirect" } });
  await tap(button(page, "Connect Printshop"));
  await button(page, "Allow").click();
  await tap(button(cardOf(page, "Share"), "Allow"));
  await tap(button(cardOf(page, "Order prints"), "Decline"));
  await expectStatus(page, ["Connected", "Allowed", "Declined"]);
});
