import { defineElements } from "@tapgate/web/elements";
import { Refusal, request, session } from "./api.js";
import { closeDialogs } from "./dialogs.js";
import { type Child, fill, h } from "./dom.js";
import { discardAllDrafts } from "./drafts.js";
import { editorPage } from "./editor/page.js";
import { forgetFocus, restoreFocus, watchInput } from "./focus.js";
import { button, errorNote, field, form, input, submitButton } from "./forms.js";
import { here, onReload, reload } from "./navigation.js";
import { actionPage } from "./pages/action.js";
import { actionsPage } from "./pages/actions.js";
import { appPage } from "./pages/app.js";
import { appsPage } from "./pages/apps.js";
import { auditPage } from "./pages/audit.js";
import { invocationPage } from "./pages/invocation.js";
import { keysPage } from "./pages/keys.js";
import { lookupPage } from "./pages/lookup.js";
import { unknownPage } from "./pages/unknown.js";
import { userPage } from "./pages/user.js";
import { webhooksPage } from "./pages/webhooks.js";
import { code, heading, link } from "./parts.js";

const SECTIONS = {
  actions: "Actions",
  apps: "Apps",
  lookup: "Look up",
  unknown: "Unknown outcomes",
  keys: "Keys",
  webhooks: "Webhooks",
  audit: "Audit trail",
};

/** Each * is one segment, and an argument of the page. */
const PAGES: Record<string, (...segments: string[]) => Promise<Child>> = {
  actions: actionsPage,
  "actions/*": editorPage,
  "actions/*/*": actionPage,
  "actions/*/*/edit": editorPage,
  apps: appsPage,
  "apps/*": appPage,
  lookup: lookupPage,
  "lookup/users/*": userPage,
  "lookup/invocations/*": invocationPage,
  unknown: unknownPage,
  keys: keysPage,
  webhooks: webhooksPage,
  audit: auditPage,
};

async function pageAt(address: string): Promise<Child> {
  for (const [pattern, page] of Object.entries(PAGES)) {
    const match = new RegExp(`^${pattern.replaceAll("*", "([^/]+)")}$`).exec(address);
    if (match) return page(...match.slice(1).map(decodeURIComponent));
  }
  throw new Refusal("The console has no such page.");
}

function brand(): HTMLElement {
  return h("p", { class: "brand" }, h("img", { src: "console/icon.svg", alt: "" }), "Tapgate");
}

/** The Sign out button also discards drafts. A sign-out caused by a refused key keeps them. */
function signOut(): void {
  discardAllDrafts();
  session.signOut();
}

function shell(address: string, page: Child): Child {
  const sections = Object.entries(SECTIONS).map(([section, name]) => {
    const anchor = link(section, name);
    if (address.split("/")[0] === section) anchor.ariaCurrent = "page";
    return anchor;
  });
  return h(
    "div",
    { class: "shell" },
    h("header", {}, brand(), h("nav", { "aria-label": "Console" }, sections), button("Sign out", signOut)),
    h("main", { class: "stack" }, page),
  );
}

function signInPage(): Child {
  const key = input("", { type: "password", required: true, placeholder: "tg_admin_…", class: "code" });
  const hint = ["It stays in this tab. Under ", code("tapgate dev"), " it is in ", code("dev.json"), "."];
  const signIn = form(field("Admin key", key, hint), submitButton("Sign in"), async () => {
    const typed = key.value.trim();
    if (!/^tg_admin_[!-~]+$/.test(typed)) throw new Refusal("An admin key starts with tg_admin_.");
    await request("GET", "admin/webhooks", undefined, { key: typed });
    session.signIn(typed);
    await reload();
  });
  return h("main", { class: "sign-in panel" }, brand(), heading({ title: "Sign in to the console" }), signIn);
}

const root = document.getElementById("root") as HTMLElement;
let latest = 0;
/** The address of the page that is showing. */
let drawn: string | undefined;

async function draw(): Promise<void> {
  const requestNumber = ++latest;
  const address = here().page;
  root.ariaBusy = "true";
  const failed = (error: unknown): Child => [
    heading({ title: "This page did not load", tools: button("Try again", reload) }),
    errorNote(error),
  ];
  const content = session.key() ? shell(address, await pageAt(address).catch(failed)) : signInPage();
  if (requestNumber !== latest) return;
  fill(root, content);
  root.ariaBusy = null;
  document.title = `${root.querySelector("h1")?.textContent} · Tapgate`;
  if (address !== drawn) {
    scrollTo(0, 0);
    forgetFocus();
  }
  if (drawn !== undefined) restoreFocus();
  drawn = address;
}

defineElements();
watchInput();
onReload(draw);
for (const type of ["hashchange", "signout"]) {
  addEventListener(type, () => {
    closeDialogs();
    void draw();
  });
}
void draw();
