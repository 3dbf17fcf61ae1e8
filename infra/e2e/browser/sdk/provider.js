import { text } from "node:stream/consumers";
import { listen } from "../support/listen.js";
import { test as base } from "./shop.js";

/**
 * An OAuth provider on a site of its own. Set `isolated` for Cross-Origin-Opener-Policy, as Microsoft's
 * and Cognito's pages send, and `refusing` to have it refuse every code.
 */
async function startProvider() {
  const provider = { isolated: false, refusing: false, exchanges: 0 };
  const site = await listen(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://localhost");
    if (pathname === "/token") {
      await text(request);
      const tokens = { access_token: `token${++provider.exchanges}`, token_type: "Bearer" };
      response.writeHead(provider.refusing ? 400 : 200, { "Content-Type": "application/json" });
      response.end(JSON.stringify(provider.refusing ? { error: "invalid_grant" } : tokens));
      return;
    }
    const back = `${searchParams.get("redirect_uri")}?state=${searchParams.get("state")}`;
    response.writeHead(200, {
      "Content-Type": "text/html",
      "X-Frame-Options": "DENY",
      ...(provider.isolated && { "Cross-Origin-Opener-Policy": "same-origin" }),
    });
    response.end(`<a href="${back}&code=c">Allow</a> <a href="${back}&error=access_denied">Deny</a>`);
  });
  return Object.assign(provider, site);
}

export const test = base.extend({
  provider: async ({ browserName: _ }, use) => {
    const provider = await startProvider();
    await use(provider);
    provider.close();
  },

  /** An app whose actions need an account at `provider`. `propose(action)` invokes one for `user`. */
  bank: async ({ server, startApp, provider, user }, use) => {
    const acme = {
      label: "Acme",
      authorizeUrl: `${provider.url.replace("127.0.0.1", "localhost")}/authorize`,
      tokenUrl: `${provider.url}/token`,
      clientId: "tapgate",
    };
    const app = await startApp({
      account: "acme",
      accounts: { acme },
      actions: [
        { id: "balance", risk: "read" },
        { id: "add", undo: { action: "remove", args: { id: "/result/id" } } },
        { id: "remove" },
      ],
    });
    app.propose = (action) => server.invoke({ user, app: app.id, action, offered: ["remove"] });
    await use(app);
  },
});
