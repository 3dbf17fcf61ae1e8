import { readFileSync } from "node:fs";
import { tools } from "@tapgate/agent";
import { test as base, expect } from "./support/fixtures.js";

const KEYS = JSON.parse(
  readFileSync(new URL("../../../shared/sdk/agent/testdata/keys.json", import.meta.url)),
);
const PLAIN_DONE = '{"state":"done","message":"Add is done."';
const REPEAT_DONE = '{"repeat":true,"state":"done","message":"Nothing new ran: ';
const tea = { item: "tea" };

const test = base.extend({
  /** `turn(id, app)`: a turn's tools by action, as a process that has just started would have them. */
  turn: async ({ tapgate, shop, user }, use) => {
    const own = (await tapgate.catalogue()).filter(({ app }) => app === shop.id);
    await use((id, app = shop.id) => {
      const actions = own.map((action) => ({ ...action, app }));
      const made = tools(tapgate, actions, { user, conversation: "c_1", id, blocks: ["action_done"] });
      return Object.fromEntries(made.map((tool) => [tool.name.split("__").at(-1), tool]));
    });
  },
});

const canned = (more) => Response.json({ state: "done", message: "Why.", blocks: [], history: [], ...more });

test("keys are as in the list that both SDKs share", async ({ turn, network }) => {
  const sentKey = async (tool, id, args) => {
    network.canned.push(canned());
    await tool.call(id, args);
    return network.requests.at(-1).headers.get("Idempotency-Key");
  };
  for (const { name, turn: turnID, id, action, args, key } of KEYS) {
    expect(await sentKey(turn(turnID || undefined, "shop")[action], id || undefined, args), name).toBe(key);
  }
  const [usual] = KEYS;
  const parsed = { item: "tea", amount: undefined };
  expect(await sentKey(turn(usual.turn, "shop").add, usual.id, parsed)).toBe(usual.key);
});

test("each turn's call runs once, whatever its id", async ({ turn, shop }) => {
  for (const id of ["call_0", undefined, "x".repeat(900)]) {
    for (const turnID of ["t_1", "t_2"]) {
      const { add } = turn(turnID);
      expect((await add.call(id, tea)).text).toContain(PLAIN_DONE);
      expect((await add.call(id, { item: "jam" })).text).toContain(PLAIN_DONE);
      expect((await add.call(id, tea)).text).toContain(REPEAT_DONE);
      const afterACrash = turn(turnID);
      expect((await afterACrash.add.call(id, tea)).text).toContain(REPEAT_DONE);
      expect(shop.calls.splice(0).map(({ args }) => args.item)).toEqual(["tea", "jam"]);
    }
  }
});

test("two identical calls at once with no id run once, and one is told so", async ({ turn, shop }) => {
  const { add } = turn("t_1");
  const outcomes = await Promise.all([add.call("", tea), add.call("", tea)]);
  expect(outcomes.map(({ text }) => JSON.parse(text).repeat).sort()).toEqual([true, undefined]);
  expect(shop.calls).toHaveLength(1);
});

test("with no turn id, a later call is told that nothing new ran", async ({ turn, shop, network }) => {
  expect((await turn().add.call("call_0", tea)).text).toContain(PLAIN_DONE);
  expect((await turn().add.call("call_0", tea)).text).toContain(REPEAT_DONE);
  network.lose.push("POST");
  expect((await turn().add.call("call_0", tea)).text).toContain(
    "Nothing new ran if you had made this same call",
  );
  expect(shop.calls).toHaveLength(1);
});

test("a call whose own reply was lost is no repeat", async ({ turn, shop, network }) => {
  const { add } = turn("t_1");
  for (const told of [PLAIN_DONE, REPEAT_DONE]) {
    network.lose.push("POST");
    expect((await add.call("call_0", tea)).text).toContain(told);
  }
  expect(shop.calls).toHaveLength(1);
});

test("a repeated read is never stale", async ({ turn, shop }) => {
  const { look } = turn("t_1");
  shop.replies.look = () => ({ status: 503 });
  expect((await look.call("call_0", {})).isError).toBe(true);
  for (const items of [1, 2]) {
    shop.replies.look = () => ({ body: { items } });
    const { text } = await look.call("call_0", {});
    expect(JSON.parse(text)).toEqual({ state: "done", message: "Look is done.", result: { items } });
  }
});

test("the model reads a caveat in place of done", async ({ turn, network }) => {
  for (const caveat of ["accepted", "question_declined", "question_expired", "a_later_one"]) {
    network.canned.push(canned({ caveat }));
    expect(await turn("t_1").add.call("call_1", tea)).toMatchObject({
      text: `{"state":"${caveat}","message":"Why."}`,
      isError: caveat !== "accepted",
      invocation: { state: "done", caveat },
    });
  }
});
