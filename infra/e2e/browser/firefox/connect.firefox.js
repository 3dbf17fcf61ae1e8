import { blocksOf } from "../sdk/shop.js";
import { expect, test } from "./fixtures.js";
import { Screen } from "./screen.js";

const listOrders = (server, user) => server.invoke({ user, app: "printshop", action: "list_orders" });

test("an account is connected in a popup, past the popup blocker", async ({ server, user, open }) => {
  const asked = await listOrders(server, user);
  const screen = await open(blocksOf(asked));
  await screen.tap("Connect Printshop");
  const popup = await screen.page
    .browserContext()
    .waitForTarget((target) => target.url().includes("/authorize"));
  await new Screen(await popup.page()).tap("Allow");
  await screen.expectStatus("Connected");
  await expect.poll(async () => (await server.invocation(asked.id)).state).toBe("done");
});

test("an account is connected by redirect", async ({ server, user, open }) => {
  const asked = await listOrders(server, user);
  const screen = await open(blocksOf(asked), { settings: { connect: "redirect" } });
  const home = screen.page.url();
  await screen.tap("Connect Printshop");
  await screen.tap("Allow");
  await screen.expectStatus("Connected");
  expect(await screen.page.evaluate(() => location.href)).toBe(home);
  await expect.poll(async () => (await server.invocation(asked.id)).state).toBe("done");
});
