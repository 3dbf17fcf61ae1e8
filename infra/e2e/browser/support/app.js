import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { listen } from "./listen.js";

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8"><circle cx="4" cy="4" r="3" fill="teal"/></svg>`;

/**
 * Registers an app that records its calls. `replies[action]` may give `{status, body}` for a call,
 * now or as a promise. Otherwise the reply is 200 with an `id`. `manifest` may be a function of the app's address.
 */
export async function startApp(server, manifest) {
  const app = { id: `a${randomUUID().slice(0, 8)}`, calls: [], replies: {}, iconRequests: [] };
  const site = await listen(async (request, response) => {
    if (request.method === "GET") {
      app.iconRequests.push(request.headers);
      response.writeHead(200, { "Content-Type": "image/svg+xml" }).end(ICON);
      return;
    }
    const raw = await text(request);
    const call = {
      ...JSON.parse(raw),
      raw,
      key: request.headers["idempotency-key"],
      bearer: request.headers.authorization,
    };
    const id = `item_${app.calls.push(call)}`;
    const { status = 200, body = { id } } = (await app.replies[call.action]?.(call)) ?? {};
    response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
  });
  const whole = {
    id: app.id,
    name: "Shop",
    url: site.url,
    icon: `${site.url}/icon.svg`,
    ...(typeof manifest === "function" ? manifest(site.url) : manifest),
  };
  await server.admin("PUT", `/v1/admin/apps/${app.id}`, whole);
  return { ...app, ...site, callsOf: (action) => app.calls.filter((call) => call.action === action) };
}
