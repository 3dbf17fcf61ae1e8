import { test as base, expect } from "../support/fixtures.js";

export * from "../support/fixtures.js";

const undo = (action) => ({ action, args: { id: "/result/id" } });

const ACTIONS = [
  { id: "add", confirmTemplate: "Add {{item}}", undo: undo("remove") },
  { id: "remove" },
  { id: "send", confirm: { title: "Send {{item}}?", body: "It cannot be called back.", action: "Send" } },
  { id: "wipe", risk: "destructive", confirm: { title: "Wipe {{item}}?", action: "Wipe" } },
  {
    id: "book",
    confirm: { title: "Book {{item}}?", action: "Book" },
    confirmTemplate: "Book {{item}}",
    undo: undo("remove"),
  },
  { id: "pin", runs: "client", confirmTemplate: "Pin {{item}}", undo: undo("unpin") },
  { id: "unpin", runs: "client" },
  {
    id: "pay",
    input: {
      type: "object",
      properties: {
        to: { type: "string", title: "Payee" },
        amount: { type: "number", title: "Amount", maximum: 1e20 },
        memo: { type: "string", title: "Memo" },
        urgent: { type: "boolean", title: "Urgent" },
        tags: { type: "array", title: "Tags" },
      },
    },
    editable: ["amount", "memo", "urgent", "tags"],
    confirm: { title: "Pay {{amount}} to {{to}}?", action: "Pay" },
  },
].map((action) => ({
  name: action.id,
  description: action.id,
  input: { type: "object", properties: { item: {}, id: {} }, additionalProperties: true },
  ...action,
}));

export const test = base.extend({
  /** An app with one action of each kind. `propose(action, args, more)` invokes one for `user`. */
  shop: async ({ server, startApp, user }, use) => {
    const app = await startApp({ actions: ACTIONS });
    const offered = ACTIONS.map(({ id }) => id);
    app.settle = ({ id }, state) => server.admin("POST", `/v1/admin/invocations/${id}/resolve`, { state });
    app.propose = (action, args = { item: "tea" }, more = {}) => {
      const proposal = JSON.stringify({ user, app: app.id, action, offered, ...more });
      // Text stays text, so that a test can write numbers that JavaScript cannot hold.
      return server.invoke(
        `{"args":${typeof args === "string" ? args : JSON.stringify(args)},${proposal.slice(1)}`,
      );
    };
    await use(app);
  },
});

export const INBOX = "<tapgate-inbox></tapgate-inbox>";

export const blocksOf = ({ id }) => `<tapgate-invocation invocation-id="${id}"></tapgate-invocation>`;

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });

export const cardOf = (page, title) => page.getByRole("article", { name: title });

export const expectStatus = (scope, text) => expect(scope.getByRole("status")).toHaveText(text);

/** Holds each of the page's requests to the API for a while. */
export function slowly(page, latencyMs) {
  return page.route("**/v1/**", (route) => setTimeout(() => route.continue().catch(() => {}), latencyMs));
}

/** A promise, with the function that resolves it. */
export function latch() {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  return Object.assign(released, { release });
}
