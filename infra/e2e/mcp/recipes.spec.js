import { mkdirSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "../browser/support/listen.js";
import { expect, openCard, test } from "./support/fixtures.js";
import { importApp } from "./support/programs.js";
import { startRecipe } from "./support/recipes.js";

/** Runs an action to its end, approving any card, and returns the result as JSON. */
async function run(server, proposal) {
  let invocation = await server.invoke({ args: {}, ...proposal });
  while (["waiting", "ready", "running"].includes(invocation.state)) {
    const card = openCard(invocation);
    const token = server.userToken(proposal.user);
    if (card) await server.request(token, "POST", `/v1/cards/${card.id}/respond`, { action: "accept" });
    invocation = await server.agent("GET", `/v1/invocations/${invocation.id}?wait=${card ? 0 : 1}`);
  }
  expect(invocation.state, invocation.message).toBe("done");
  return JSON.stringify(invocation.result);
}

test("Playwright's page stays open for its conversation, and for no other", async ({
  startServer,
  launchOptions,
  user,
}, info) => {
  test.slow();
  const site = await listen((_, response) => {
    response.writeHead(200, { "Content-Type": "text/html" }).end("<h1>Oat milk is in stock</h1>");
  });
  const config = info.outputPath("config.json");
  const browser = { browserName: "chromium", launchOptions: { ...launchOptions, chromiumSandbox: false } };
  writeFileSync(config, JSON.stringify({ browser, outputDir: info.outputPath("output") }));
  mkdirSync(info.outputPath("home"));
  const playwright = await startRecipe("@playwright/mcp", {
    PLAYWRIGHT_MCP_CONFIG: config,
    HOME: info.outputPath("home"),
  });
  try {
    const server = await startServer();
    // A browser can take longer than the default time-out to start.
    const patient = (draft) => draft.replaceAll(/^( +)risk: /gm, "$1timeoutSeconds: 90\n$&");
    const app = await importApp(server, playwright.url, { edit: patient });
    const snapshot = (who) =>
      run(server, { app, user, conversation: "c_1", action: "browser_snapshot", ...who });

    await run(server, {
      app,
      user,
      conversation: "c_1",
      action: "browser_navigate",
      args: { url: site.url },
    });
    expect(await snapshot()).toContain("Oat milk is in stock");

    await server.kill();
    await sleep(9000); // longer than Playwright waits for the answer to a ping
    await server.resume();
    for (const page of await Promise.all([snapshot(), snapshot(), snapshot()]))
      expect(page).toContain("Oat milk is in stock");

    expect(await snapshot({ conversation: "c_2" })).toContain("about:blank");
    expect(await snapshot({ user: `${user}_2` })).toContain("about:blank");
    await server.admin("DELETE", `/v1/admin/users?id=${user}`);
    expect(await snapshot()).toContain("about:blank");
  } finally {
    await playwright.close();
    site.close();
  }
});

test("a stdio server works behind the bridge, and only with its key", async ({ server, user }, info) => {
  test.slow();
  const bridge = await startRecipe("mcp-proxy", {
    MCP_PROXY_API_KEY: "dummy-key",
    MEMORY_FILE_PATH: info.outputPath("memory.jsonl"),
    HOME: info.outputPath(),
  });
  try {
    await expect(importApp(server, bridge.url)).rejects.toThrow(/Unauthorized|401/);
    const app = await importApp(server, bridge.url, { flags: ["-H", "X-API-Key: dummy-key"] });
    await server.admin("PUT", `/v1/admin/apps/${app}/secrets/X_API_KEY`, { value: "dummy-key" });

    const entities = [{ name: "Ana", entityType: "person", observations: ["likes oat milk"] }];
    await run(server, { app, user, conversation: "c_1", action: "create_entities", args: { entities } });
    // As the page warns, every user shares the one process.
    for (const reader of [user, `${user}_2`]) {
      const graph = await run(server, { app, user: reader, conversation: "c_1", action: "read_graph" });
      expect(graph).toContain("likes oat milk");
    }
  } finally {
    await bridge.close();
  }
});
