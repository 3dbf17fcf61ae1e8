import { expect, expectAccessible, openCard, reaches, tap, test } from "./support/fixtures.js";
import { everything, go2025, go2026, typescriptV1, typescriptV2 } from "./support/servers.js";

const showing = (id) => `<tapgate-invocation invocation-id="${id}"></tapgate-invocation>`;
const send = (page) => tap(page.getByRole("button", { name: "Send" }));
const toldTo = (invocation) => JSON.parse(invocation.result.content[0].text);
const SALES = { workspace: "sales", tag: "", notify: false };

for (const start of [typescriptV1, typescriptV2, go2025, go2026]) {
  test(`import_contacts is answered in a browser: ${start.name}`, async ({ server, user, open, mcpApp }) => {
    const app = await mcpApp(start);
    const { id } = await server.invoke({ user, app: app.id, action: "import_contacts" });
    const page = await open(showing(id));
    await expect(page.getByText("Which workspace should the contacts go into?")).toBeVisible();
    const { fields } = openCard(await server.invocation(id)).props;
    expect(fields.map((field) => field.label)).toEqual(["Workspace", "Tag (optional)", "Notify the team"]);

    await page.getByLabel("Workspace").and(page.locator("select")).selectOption({ label: "Sales" });
    await send(page);
    expect(toldTo(await reaches(server, id, "done"))).toEqual({ action: "accept", content: SALES });
  });

  test(`a page to visit is a link card: ${start.name}`, async ({ server, user, mcpApp }) => {
    const app = await mcpApp(start);
    const { id } = await server.invoke({ user, app: app.id, action: "sign_in" });
    const card = openCard(await reaches(server, id, "waiting"));
    expect([card.type, card.props.url]).toEqual(["link_card", undefined]);

    const token = server.userToken(user);
    const { props } = await server.request(token, "GET", `/v1/cards/${card.id}`);
    expect(props.url).toBe("https://contacts.example/sign-in?flow=1");
    await server.request(token, "POST", `/v1/cards/${card.id}/respond`, { action: "accept" });
    expect(toldTo(await reaches(server, id, "done"))).toEqual({ action: "accept" });
  });
}

test("the demo's import ends in a notice and can be undone", async ({ server, user, open }) => {
  const offered = ["remove_import"];
  const { id } = await server.invoke({ user, app: "contacts", action: "import_contacts", offered });
  const page = await open(showing(id));
  await page.getByRole("combobox").selectOption({ label: "Sales" });
  await send(page);
  await expect(page.getByText("3 contacts are now in the sales workspace.")).toBeVisible();
  expect((await server.invocation(id)).result.structuredContent.answer).toEqual(SALES);

  await tap(page.getByRole("button", { name: "Undo" }));
  await expect.poll(async () => (await server.invocation(id)).undo.state).toBe("undone");
  const listed = await server.invoke({ user, app: "contacts", action: "list_contacts" });
  expect(listed.result.structuredContent.imports).toEqual([]);
});

test("all 13 of server-everything's fields arrive typed", async ({ server, user, open, mcpApp }, info) => {
  const app = await mcpApp(everything);
  const { id } = await server.invoke({ user, app: app.id, action: "trigger-elicitation-request" });
  const page = await open(showing(id));
  await tap(page.getByRole("button", { name: /^(Approve|Trigger)/ }));

  const field = (label) => page.getByLabel(label, { exact: true });
  await page.getByRole("textbox", { name: "String", exact: true }).fill("Zoë <b>O'Neil</b>");
  await field("Boolean").check();
  await field("String with default").fill("Call me Ishmael.");
  await field("String with email format").fill("zoe@example.com");
  await field("String with uri format").fill("https://example.com/zoe");
  await field("String with date format").fill("1990-02-28");
  await field("Integer").fill("7");
  await field("Number in range 1-1000").clear();
  await field("Number in range 1-1000").pressSequentially("1.05");
  const choose = (name, label) => page.getByRole("combobox", { name, exact: true }).selectOption({ label });
  await choose("Untitled Single Select Enum", "Joey");
  await field("Drums").check();
  await choose("Titled Single Select Enum", "Wonder Woman");
  await field("Tuna").uncheck();
  await field("Trout").check();
  await choose("Legacy Titled Single Select Enum", "Dogs");
  await expectAccessible(page);
  await page.screenshot({ path: info.outputPath("form.png"), fullPage: true });
  await send(page);

  const { result } = await reaches(server, id, "done");
  expect(JSON.parse(result.content.at(-1).text.replace("Raw result:", "")).content).toEqual({
    name: "Zoë <b>O'Neil</b>",
    check: true,
    firstLine: "Call me Ishmael.",
    email: "zoe@example.com",
    homepage: "https://example.com/zoe",
    birthdate: "1990-02-28",
    integer: 7,
    number: 1.05,
    untitledSingleSelectEnum: "Joey",
    untitledMultipleSelectEnum: ["Guitar", "Drums"],
    titledSingleSelectEnum: "hero-3",
    titledMultipleSelectEnum: ["fish-3"],
    legacyTitledEnum: "pet-2",
  });
});

test("the card closes when a 2025 server stops waiting", async ({ server, user, open, mcpApp }) => {
  const app = await mcpApp(typescriptV1);
  const { id } = await server.invoke({ user, app: app.id, action: "import_contacts" });
  const card = openCard(await reaches(server, id, "waiting"));
  const page = await open(showing(id));
  await expect(page.getByRole("button", { name: "Send" })).toBeVisible();

  app.giveUp();
  await expect(page.getByRole("button", { name: "Send" })).toBeHidden();
  expect((await reaches(server, id, "failed")).error).toContain("nobody answered");
  const late = { action: "accept", content: SALES };
  await expect(
    server.request(server.userToken(user), "POST", `/v1/cards/${card.id}/respond`, late),
  ).rejects.toThrow("card_expired");
});

test("a state that a 2026 server no longer takes is a clear failure", async ({ server, user, mcpApp }) => {
  const app = await mcpApp(typescriptV2);
  const asked = await server.invoke({ user, app: app.id, action: "import_contacts" });
  app.forget();
  const answer = { action: "accept", content: SALES };
  const ended = await server.request(
    server.userToken(user),
    "POST",
    `/v1/cards/${openCard(asked).id}/respond`,
    answer,
  );
  expect(ended.state).toBe("failed");
  expect(ended.error).toMatch(/may have come too late: .*expired/);
});

test("a crash leaves a parked form open, and a held one closed", async ({ startServer, user, mcpApp }) => {
  const server = await startServer();
  const waiting = async (start, risk = "write") => {
    const app = await mcpApp(start, server);
    const { manifest } = await server.admin("GET", `/v1/admin/apps/${app.id}`);
    // With an undo, a write needs no approval before its question.
    const undo = risk === "write" ? { action: "remove", args: {} } : undefined;
    const actions = [{ id: "import_contacts", risk, undo }, { id: "remove" }];
    await server.admin("PUT", `/v1/admin/apps/${app.id}`, { ...manifest, actions });
    const { id } = await server.invoke({ user, app: app.id, action: "import_contacts", offered: ["remove"] });
    const card = openCard(await reaches(server, id, "waiting"));
    const answer = { action: "accept", content: SALES };
    return {
      id,
      answer: () => server.request(server.userToken(user), "POST", `/v1/cards/${card.id}/respond`, answer),
    };
  };
  const [parked, held, heldAndAnswered, heldRead] = [
    await waiting(typescriptV2),
    await waiting(typescriptV1),
    await waiting(typescriptV1),
    await waiting(typescriptV1, "read"),
  ];
  await server.kill();
  await server.resume();
  await heldAndAnswered.answer();
  await server.advance(20 * 60);

  expect((await parked.answer()).state).toBe("done");
  await expect(held.answer()).rejects.toThrow("card_expired");
  await server.advance(60); // past the time that a live worker would have had to finish
  for (const { id } of [held, heldAndAnswered]) {
    const ended = await reaches(server, id, "unknown");
    expect(ended.message).toContain("may or may not have happened");
    expect(openCard(ended)).toBeUndefined();
  }
  expect(openCard(await reaches(server, heldRead.id, "failed"))).toBeUndefined();
});
