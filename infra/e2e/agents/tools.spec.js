import { Tapgate, tools } from "@tapgate/agent";
import { test as base, expect } from "./support/fixtures.js";

const blocks = ["action_done"];

const test = base.extend({
  /** `offer(turn, without)`: the shop's tools by action, from a client that tries each request once. */
  offer: ({ server, shop, user }, use) => {
    const tapgate = new Tapgate({ url: server.url, key: server.dev.agent_key, attempts: 1 });
    return use(async (turn, without) => {
      const actions = (await tapgate.catalogue()).filter(
        ({ app, action }) => app === shop.id && action !== without,
      );
      return Object.fromEntries(
        tools(tapgate, actions, { user, ...turn }).map((tool) => [tool.name.split("__").at(-1), tool]),
      );
    });
  },
});

test("a tool fills in the turn, and parts the reply between the model and the host", async ({
  offer,
  shop,
}) => {
  const shown = [];
  const turn = {
    conversation: "c_1",
    id: "t_1",
    project: "p_1",
    locale: "de",
    blocks,
    onBlocks: (all) => shown.push(...all),
  };
  const { add, echo, look } = await offer(turn);
  shop.replies.add = () => ({ body: { id: "a", total: 1299.9 } });

  const outcome = await add.call(
    "call_1",
    '{"item": "tea", "amount": 9007199254740993, "_say": "Summe 1.299,90 €"}',
  );
  expect(outcome).toMatchObject({
    text: '{"state":"done","message":"Add is done.","result":{"id":"a","total":1299.9}}',
    isError: false,
    invocation: { app_name: "Shop", summary: "Add", conversation: "c_1", turn: "t_1", project: "p_1" },
  });
  expect(shown).toMatchObject([{ type: "action_done", fallback_text: "Shop: Add. Summe 1.299,90 €" }]);
  expect(shop.calls[0].raw).toContain('{"item":"tea","amount":9007199254740993}');

  await echo.call("call_2", { _say: "its own" });
  await look.call("call_3", "");
  expect(shop.calls.slice(1).map(({ args }) => args)).toEqual([{ _say: "its own" }, {}]);
});

test("tools have the schemas that MCP lists", async ({ offer, server, shop, user }) => {
  const list = { jsonrpc: "2.0", id: 1, method: "tools/list" };
  const headers = { "Tapgate-User": user, "Content-Type": "application/json" };
  const { result } = await server.agent("POST", `/v1/mcp?app=${shop.id}`, list, headers);
  expect(Object.fromEntries(Object.values(await offer({})).map(({ name, input }) => [name, input]))).toEqual(
    Object.fromEntries(result.tools.map(({ name, inputSchema }) => [name, inputSchema])),
  );
});

test("a tool asks where the user could not undo", async ({ offer, shop }) => {
  const undeclared = await offer({ waitMs: 0 });
  const noInverse = await offer({ waitMs: 0, blocks }, "remove");
  expect((await undeclared.add.call("call_1", { item: "tea" })).invocation.state).toBe("waiting");
  expect((await noInverse.add.call("call_2", { item: "tea" })).invocation.state).toBe("waiting");
  expect(noInverse.add.input.properties).not.toHaveProperty("_say");
  expect(shop.calls).toEqual([]);
});

test("the model can wait for its own user's calls alone, and hears of an edit", async ({ offer, person }) => {
  const { pay, wait_for_invocation: wait } = await offer({ waitMs: 50 });
  const asked = await pay.call("call_1", { amount: 5 });
  const { message, invocation_id } = JSON.parse(asked.text);
  expect(message).toContain("call wait_for_invocation");
  expect([asked.isError, asked.error]).toEqual([false, undefined]);

  const { wait_for_invocation: strangers } = await offer({ user: "someone else" });
  const none = await strangers.call("call_2", { invocation_id: "inv_none" });
  expect(await strangers.call("call_3", { invocation_id })).toMatchObject({ text: none.text, isError: true });

  expect((await pay.call("call_4", { amount: 5 })).invocation.id).toBe(invocation_id);
  await person.answer(asked.invocation.blocks[0], "accept", { content: { amount: 4 } });
  expect(JSON.parse((await wait.call("call_5", { invocation_id })).text)).toMatchObject({
    state: "done",
    args: { amount: 4 },
  });
  expect((await pay.call("call_6", { amount: 5 })).invocation.state).toBe("waiting");
});

test("a model's repeat of a call in doubt is no second run", async ({ offer, shop, network }) => {
  const { add } = await offer({ blocks });
  network.lose.push("POST");
  expect((await add.call("call_1", { item: "tea", amount: 1 })).text).toContain(
    "may or may not have happened",
  );
  // The second is a framework's replay.
  for (const id of ["call_2", "call_2"]) {
    expect((await add.call(id, { amount: 1, item: "tea", _say: "Again" })).invocation.state).toBe("done");
  }
  expect(shop.calls).toHaveLength(1);

  // Now that the model has heard, the same call means another.
  shop.replies.add = () => ({ status: 502 });
  for (const id of ["call_3", "call_4"]) {
    expect((await add.call(id, { item: "tea", amount: 1 })).invocation.state).toBe("unknown");
  }
  expect(shop.calls).toHaveLength(2);
});

test("a fault in the host's onBlocks does not hide from the model that the action ran", async ({ offer }) => {
  const error = new Error("the screen has gone");
  const { add } = await offer({ blocks, onBlocks: () => Promise.reject(error) });
  expect(await add.call("call_1", { item: "tea" })).toMatchObject({
    isError: false,
    error,
    invocation: { state: "done" },
  });
});

test("the model is told why a call was refused", async ({ offer, shop }) => {
  const { add } = await offer({ blocks });
  for (const [id, args, told] of [
    ["call_1", { item: 5 }, '"pointer":"/item"'],
    ["call_1", '{"item": ', "not JSON"],
    ["call_1", "[]", "must be an object"],
    ["call_1", JSON.parse('{"item": "tea", "amount": 9007199254740993}'), "cannot be passed exactly"],
    ["call_1", `${'{"a":'.repeat(20_000)}1${"}".repeat(20_000)}`, "32 levels"],
  ]) {
    expect(await add.call(id, args)).toMatchObject({ isError: true, text: expect.stringContaining(told) });
  }
  expect(shop.calls).toEqual([]);
});
