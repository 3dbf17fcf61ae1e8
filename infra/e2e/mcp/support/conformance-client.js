// What the conformance suite runs as its client. Tapgate does all the talking to the suite's server: this
// imports it as an app, then plays an agent that calls each tool and a user who accepts each card.
import { randomUUID } from "node:crypto";
import { Server } from "../../browser/support/server.js";
import { importApp } from "./programs.js";

const dev = JSON.parse(process.env.TAPGATE_DEV);
const server = Object.assign(Object.create(Server.prototype), { dev, url: dev.url });
const user = randomUUID();

const app = await importApp(server, process.argv.at(-1)).catch((error) => {
  if (!/no tools that can be imported/.test(error.message)) throw error;
  process.exit(); // the scenario is about the handshake or the list alone
});
const { actions } = await server.agent("GET", `/v1/actions?app=${app}`);

const ARGUMENTS = {
  add_numbers: { a: 2, b: 3 },
  valid_tool: { region: "us-west1" },
  json_schema_2020_12_tool: { email: "a@example.com" },
  json_schema_echo: { schema: actions.find(({ action }) => action === "json_schema_2020_12_tool")?.input },
};
const { toolCalls } = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const calls = toolCalls ?? actions.map(({ action }) => ({ name: action, arguments: ARGUMENTS[action] }));

/** The suite's provider asks nothing, and sends the user straight to the callback. */
async function signIn(token, authorizeUrl) {
  const { headers } = await fetch(authorizeUrl, { redirect: "manual" });
  const { state, code } = Object.fromEntries(new URL(headers.get("Location")).searchParams);
  await server.request(token, "POST", "/v1/connect", { state, code });
}

for (const { name, arguments: given = {} } of calls) {
  // One scenario gives null for a boolean, to stand for no value. Tapgate holds arguments to their schema.
  const args = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  let invocation = await server.invoke({ user, app, action: name, args });
  while (["waiting", "ready", "running"].includes(invocation.state)) {
    const card = invocation.blocks.find((block) => block.props.state === "open");
    if (card) {
      const unanswered = card.props.fields?.filter((field) => field.required && field.default === undefined);
      const content = Object.fromEntries(unanswered?.map((field) => [field.name, "true"]) ?? []);
      const answer = { action: "accept", content: card.props.fields && content };
      const token = server.userToken(user);
      const reply = await server.request(token, "POST", `/v1/cards/${card.id}/respond`, answer);
      if (reply.authorize_url) await signIn(token, reply.authorize_url);
    }
    invocation = await server.agent("GET", `/v1/invocations/${invocation.id}?wait=${card ? 0 : 1}`);
  }
  if (invocation.state !== "done") throw new Error(invocation.message);
}
