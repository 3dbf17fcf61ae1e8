import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { listen } from "../support/listen.js";
import { test as base, blocksOf } from "./shop.js";

/** An MCP server whose one tool asks `question`, and keeps each call that brings an answer, as text. */
function asking(question, answers, ending) {
  const results = {
    "server/discover": () => ({ supportedVersions: ["2026-07-28"], capabilities: { tools: {} } }),
    "tools/list": () => ({
      tools: [{ name: "ask", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }],
    }),
    "tools/call": (params, raw) => {
      if (!params.inputResponses) {
        return {
          resultType: "input_required",
          inputRequests: { q: { method: "elicitation/create", params: question } },
        };
      }
      answers.push({ ...params.inputResponses.q, raw });
      return { content: [], ...ending };
    },
  };
  return async (request, response) => {
    const raw = await text(request);
    const { id, method, params } = JSON.parse(raw);
    const result = { resultType: "complete", ...results[method](params, raw) };
    response
      .writeHead(200, { "Content-Type": "application/json" })
      .end(JSON.stringify({ jsonrpc: "2.0", id, result }));
  };
}

export const test = base.extend({
  /** `ask(question, how)` has a tool elicit, and opens its card on a device. `how` may also hold html, risk and result (the tool's). */
  ask: async ({ server, user, open }, use) => {
    let site;
    await use(async (question, how) => {
      const answers = [];
      site = await listen(asking(question, answers, how?.result));
      const app = `m${randomUUID().slice(0, 8)}`;
      await server.admin("PUT", `/v1/admin/apps/${app}`, {
        id: app,
        name: "Asker",
        mcp: { url: site.url, protocol: "2026-07-28" },
        actions: [{ id: "ask", name: "Ask", description: "Ask.", risk: how?.risk ?? "read" }],
      });
      const invocation = await server.invoke({ user, app, action: "ask" });
      return { app, answers, site, page: await open(how?.html ?? blocksOf(invocation), how) };
    });
    site?.close();
  },
});

export const formOf = (properties, required = []) => ({
  mode: "form",
  message: "Tell us more",
  requestedSchema: { type: "object", properties, required },
});
