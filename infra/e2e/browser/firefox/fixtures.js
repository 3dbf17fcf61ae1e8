// Playwright runs the tests and their servers, and Puppeteer drives Firefox over WebDriver BiDi.
// Playwright's own BiDi client needs commands that Firefox ESR does not have.
import puppeteer from "puppeteer-core";
import { test as base } from "../sdk/asker.js";
import { expect } from "../support/fixtures.js";
import { launchOptions } from "./launch.js";
import { Screen } from "./screen.js";

export { expect };

export const test = base.extend({
  firefox: [
    async ({ browserName: _ }, use) => {
      const firefox = await puppeteer.launch(launchOptions);
      await use(firefox);
      await firefox.close();
    },
    { scope: "worker" },
  ],

  /** `visit(url, before)`: a device of its own, as a Screen. An exception in the page fails the test. */
  visit: async ({ firefox }, use) => {
    const devices = [];
    const faults = [];
    await use(async (url, before) => {
      const device = await firefox.createBrowserContext();
      devices.push(device);
      const page = await device.newPage();
      page.on("pageerror", (error) => faults.push(error.message));
      await before?.(page);
      await page.goto(url);
      return new Screen(page);
    });
    for (const device of devices) await device.close();
    expect(faults).toEqual([]);
  },

  /** As Chromium's `open`, but it gives a Screen. */
  open: ({ visit, server, host, user }, use) =>
    use((html, how = {}) =>
      visit(host.page(html, { ...how, options: { url: server.url } }), (page) =>
        page.evaluateOnNewDocument((token) => {
          window.mintToken = () => token;
        }, server.userToken(user)),
      ),
    ),
});
