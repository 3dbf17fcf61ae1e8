import { expect, expectAccessible, openCard, reaches, tap, test } from "./support/fixtures.js";
import { everything } from "./support/servers.js";

const showing = (id) => `<tapgate-invocation invocation-id="${id}"></tapgate-invocation>`;
const TOOL = "trigger-elicitation-request";

/** The reference server answers a refusal with an ordinary result, and not an error. */
async function declineForm(server, page, id) {
  await expect(page.getByRole("textbox", { name: "String", exact: true })).toBeVisible();
  await tap(page.getByRole("button", { name: "Decline", exact: true }));
  const ended = await reaches(server, id, "done");
  expect(ended.result.content[0].text).toContain("User declined");
  expect(ended.caveat).toBe("question_declined");
  expect(ended.message).toMatch(/declined/);
  expect(ended.message).not.toMatch(/is done/);
  expect(openCard(ended)).toBeUndefined();
}

/** Live, and then as a reload draws it. */
async function expectNoSuccess(page, check) {
  for (const arrive of [() => {}, () => page.reload()]) {
    await arrive();
    await check();
    await expect(page.getByText(/\bDone\b|Saved your profile/)).toHaveCount(0);
    await expectAccessible(page);
  }
}

test("a third-party form is declined after an approval", async ({ server, user, open, mcpApp }, info) => {
  const app = await mcpApp(everything);
  const { id } = await server.invoke({ user, app: app.id, action: TOOL });
  const page = await open(showing(id));
  await tap(page.getByRole("button", { name: /^(Approve|Trigger)/ }));
  await declineForm(server, page, id);
  await expectNoSuccess(page, () => expect(page.getByRole("status")).toHaveText([/declined/i, /declined/i]));
  await page.screenshot({ path: info.outputPath("declined.png") });
});

test("a third-party form is declined in a write that ran at once", async ({
  server,
  user,
  open,
  mcpApp,
}, info) => {
  const app = await mcpApp(everything);
  const route = `/v1/admin/apps/${app.id}`;
  const { manifest } = await server.admin("GET", route);
  const undoable = {
    id: TOOL,
    name: "Save profile",
    risk: "write",
    undo: { action: "echo", args: { message: "/result/content/0/text" } },
  };
  await server.admin("PUT", route, { ...manifest, actions: [undoable, { id: "echo", name: "Echo" }] });

  const { id } = await server.invoke({
    user,
    app: app.id,
    action: TOOL,
    offered: ["echo"],
    say: "Saved your profile",
  });
  const page = await open(showing(id));
  await declineForm(server, page, id);
  await expectNoSuccess(page, () => expect(page.getByText(/Save profile.*was declined/)).toBeVisible());
  await page.screenshot({ path: info.outputPath("declined.png") });
});
