import { text } from "node:stream/consumers";
import { test as base, expect } from "../support/fixtures.js";
import { listen } from "../support/listen.js";

export const test = base.extend({
  /** The console, signed in. An exception in the page, or a breach of its security policy, fails the test. */
  admin: async ({ page, server }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "console",
      (message) => /Security Policy|Trusted/.test(message.text()) && faults.push(message.text()),
    );
    await page.goto(`${server.url}/console`);
    await signIn(page, server.dev.admin_key);
    await expectTitle(page, "Actions");
    await use(page);
    expect(faults).toEqual([]);
  },

  /** A to-do list's REST API, which knows nothing of Tapgate. */
  todos: async ({ browserName: _ }, use) => {
    const items = new Map();
    let created = 0;
    const api = await listen(async (request, response) => {
      const id = Number(request.url.split("/")[2]);
      if (request.headers.authorization !== "Bearer hunter2") return response.writeHead(401).end();
      if (request.method === "DELETE") return response.writeHead(items.delete(id) ? 204 : 404).end();
      const item = JSON.parse(await text(request));
      items.set(++created, item);
      response.writeHead(201, { "Content-Type": "application/json" }).end(JSON.stringify({ id: created }));
    });
    await use({ url: api.url, items: () => [...items.values()] });
    api.close();
  },
});

export async function signIn(page, key) {
  await page.getByLabel("Admin key").fill(key);
  await press(page, "Sign in");
}

export function expectTitle(page, title) {
  return expect(page.getByRole("heading", { level: 1 })).toHaveText(title);
}

export function press(scope, name) {
  return scope.getByRole("button", { name, exact: true }).click();
}

export function follow(scope, name) {
  return scope.getByRole("link", { name, exact: true }).click();
}

export async function section(page, name) {
  await follow(page.getByRole("navigation", { name: "Console" }), name);
  await expectTitle(page, name);
}

export function region(page, name) {
  return page.getByRole("region", { name, exact: true });
}

/** Types into, or chooses from, the controls with these labels. */
export async function enter(scope, values) {
  for (const [label, value] of Object.entries(values)) {
    const control = scope.getByLabel(label, { exact: true });
    if (await control.evaluate((element) => element.localName === "select"))
      await control.selectOption({ label: value });
    else await control.fill(value);
  }
}

/** Fills in the open dialog, and presses its button. */
export async function answer(page, values, verb) {
  await enter(page.getByRole("dialog"), values);
  await press(page.getByRole("dialog"), verb);
}

export async function visit(page, server, address, title) {
  await page.goto(`${server.url}/console#/${address}`);
  await expectTitle(page, title);
}

/** Holds back the page's requests of one method until `release` is called. `sent` lists them. */
export async function holdRequests(page, method) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const sent = [];
  await page.route("**/v1/**", async (route) => {
    if (route.request().method() !== method) return route.fallback();
    sent.push(route.request().url());
    await released;
    await route.continue();
  });
  return { release, sent };
}

/** The page's next request to a matching address is carried out, and its reply never arrives. */
export function loseNextReply(page, address) {
  const lose = async (route) => {
    await route.fetch();
    await route.abort();
  };
  return page.route(address, lose, { times: 1 });
}
