import { test } from "./fixtures.js";

test("the console refuses the agent's key, and takes the admin's", async ({ visit, server }) => {
  const screen = await visit(`${server.url}/console`);
  await screen.type("Admin key", server.dev.agent_key);
  await screen.tap("Sign in");
  await screen.find(/starts with tg_admin_/, "[role=alert]");
  await screen.type("Admin key", server.dev.admin_key);
  await screen.tap("Sign in");
  await screen.find("Actions", "h1");
  await screen.find(/Add to cart/, "tr");
});
