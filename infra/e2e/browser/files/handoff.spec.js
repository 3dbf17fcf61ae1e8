import { expect, expectAccessible, tap, test } from "../support/fixtures.js";

const show = (invocation) => `<tapgate-invocation invocation-id="${invocation.id}"></tapgate-invocation>`;

async function expectPictures(card, count) {
  const loaded = (images) => images.filter((image) => image.naturalWidth === 480).length;
  await card.scrollIntoViewIfNeeded();
  await expect.poll(() => card.locator("img").evaluateAll(loaded)).toBe(count);
}

async function signIn(device, answer) {
  const opened = device.waitForEvent("popup");
  await tap(device.getByRole("button", { name: "Connect Printshop" }));
  const provider = await opened;
  await expect(provider.getByRole("heading")).toHaveText(/your Printshop account/);
  await expectAccessible(provider);
  const closed = provider.waitForEvent("close");
  // The window may close before the click has been acknowledged.
  await provider.getByRole("button", { name: answer }).evaluate((button) => setTimeout(() => button.click()));
  await closed;
}

test("one app's images reach another through connect, consent and approval, and are saved", async ({
  server,
  user,
  open,
}) => {
  const asUser = (path) => server.request(server.userToken(user), "GET", path);
  const where = { user, project: "party" };
  const made = await server.invoke({
    ...where,
    app: "studio",
    action: "make_stickers",
    args: { prompt: "suns" },
  });
  await expect.poll(async () => (await server.invocation(made.id)).blocks.length).toBe(1);
  const ids = (await server.invocation(made.id)).result.content.map((file) => file.id);
  const order = await server.invoke({
    ...where,
    app: "printshop",
    action: "order_prints",
    args: { images: ids.slice(0, 2) },
  });

  const device = await open(show(made) + show(order));
  const gallery = device.getByRole("article", { name: "Studio: 3 files" });
  await expectPictures(gallery, 3);

  await signIn(device, "Allow");
  await tap(device.getByRole("button", { name: "Allow" }));
  const approval = device.getByRole("article", { name: "Order prints of 2 stickers?" });
  await expectPictures(approval, 2);
  await expectAccessible(device);
  expect((await server.invoke({ user, app: "printshop", action: "list_orders" })).result.orders).toEqual([]);

  await tap(approval.getByRole("button", { name: "Order" }));
  await expect(device.getByRole("article", { name: "Order placed" })).toBeVisible();
  expect((await server.invoke({ user, app: "printshop", action: "list_orders" })).result.orders).toEqual([
    { id: "P-1001", prints: ["sticker-1.png, 512 × 512", "sticker-2.png, 512 × 512"] },
  ]);

  await tap(gallery.getByRole("button", { name: "Save to project" }));
  await expect(gallery).toContainText("Saved to project");
  await device.reload();
  await expect(gallery.getByRole("status").filter({ hasText: /./ })).toHaveText("Saved to project");
  const { files } = await asUser("/v1/files?in=project&project=party");
  expect(files.map((file) => file.id).sort()).toEqual(ids.toSorted());
  expect((await asUser("/v1/files?in=library")).files).toEqual([]);
  expect((await asUser("/v1/consents")).consents).toMatchObject([
    { project: "party", from: { id: "studio" }, to: { id: "printshop" } },
  ]);
  expect(server.log).not.toMatch(/(access|refresh)_[A-Z2-7]{26}/);
});

test("a sign-in that is denied leaves the card open for another", async ({ server, user, open }) => {
  const call = await server.invoke({ user, app: "printshop", action: "list_orders" });
  const device = await open(show(call));
  await signIn(device, "Deny");
  await expect(device.getByRole("alert")).not.toBeEmpty();
  expect((await server.invocation(call.id)).state).toBe("waiting");

  await signIn(device, "Allow");
  await expect.poll(async () => (await server.invocation(call.id)).state).toBe("done");
});

test("a page on another origin that opens the sign-in is not told the code", async ({
  server,
  user,
  page,
}) => {
  const call = await server.invoke({ user, app: "printshop", action: "list_orders" });
  const path = `/v1/cards/${call.blocks[0].id}/respond`;
  const { authorize_url } = await server.request(server.userToken(user), "POST", path, { action: "accept" });

  await page.goto(`${server.url.replace("127.0.0.1", "localhost")}/_demo/apps/studio.svg`);
  const opened = page.waitForEvent("popup");
  await page.evaluate((url) => {
    window.heard = [];
    window.addEventListener("message", (event) => window.heard.push(event.data));
    window.open(url);
  }, authorize_url);
  const provider = await opened;
  await provider.evaluate(() => window.opener.postMessage("reachable", "*"));
  const closed = provider.waitForEvent("close");
  await provider
    .getByRole("button", { name: "Allow" })
    .evaluate((button) => setTimeout(() => button.click()));
  await closed;
  await page.evaluate(() => window.postMessage("last", "*"));
  await expect.poll(() => page.evaluate(() => window.heard)).toEqual(["reachable", "last"]);
});

test("a small file's size is in bytes", async ({ server, startApp, user, open }) => {
  const app = await startApp({
    actions: [
      { id: "send", input: { type: "object", properties: { file: { type: "string", format: "file" } } } },
    ],
  });
  const { id, upload } = await server.agent("POST", "/v1/files", {
    user,
    name: "a.txt",
    media_type: "text/plain",
    size: 3,
  });
  await fetch(upload.url, { method: upload.method, headers: upload.headers, body: "abc" });
  const device = await open(
    show(await server.invoke({ user, app: app.id, action: "send", args: { file: id } })),
  );
  await expect(device.getByRole("listitem")).toContainText("3 bytes");
});

test("a file that is a web page is downloaded, and never shown", async ({ server, user, page }) => {
  const content = "<script>document.title = 'ran'</script>";
  const file = { user, name: "page.html", media_type: "text/html", size: content.length };
  const { id, upload } = await server.agent("POST", "/v1/files", file);
  await fetch(upload.url, { method: upload.method, headers: upload.headers, body: content });
  const { url } = await server.agent("GET", `/v1/files/${id}`);

  const download = page.waitForEvent("download");
  await page.evaluate((link) => location.assign(link), url);
  expect((await download).suggestedFilename()).toBe("page.html");
  expect(page.url()).toBe("about:blank");
});
