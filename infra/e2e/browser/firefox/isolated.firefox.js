import { mergeTests } from "@playwright/test";
import { test as withBank } from "../sdk/provider.js";
import { blocksOf } from "../sdk/shop.js";
import { expect, test as inFirefox } from "./fixtures.js";

mergeTests(withBank, inFirefox)(
  "a popup connects past Cross-Origin-Opener-Policy",
  async ({ bank, provider, open }) => {
    provider.isolated = true;
    const screen = await open(blocksOf(await bank.propose("balance")));
    await screen.tap("Connect Acme");
    const device = screen.page.browserContext();
    const popup = await (await device.waitForTarget((target) => target.url().includes("/authorize"))).page();
    await popup.waitForSelector("a");
    expect(await popup.evaluate(() => window.opener === null)).toBe(true);
    await popup.evaluate(() => void setTimeout(() => document.querySelector("a").click()));
    await screen.expectStatus("Connected");
    await expect.poll(async () => (await device.pages()).length).toBe(1);
  },
);
