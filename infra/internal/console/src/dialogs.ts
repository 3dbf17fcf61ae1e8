import { isFromServer, request } from "./api.js";
import { announce, type Child, h, newID } from "./dom.js";
import { bindDraft, Draft } from "./drafts.js";
import { restoreFocus } from "./focus.js";
import { button, field, form, input, select, submitButton } from "./forms.js";
import { go, reload } from "./navigation.js";

function newDialog(title: string): HTMLDialogElement {
  const id = newID();
  function onclose(): void {
    dialog.remove();
    restoreFocus(); // the button that opened it may have been drawn again
  }
  const dialog = h("dialog", { "aria-labelledby": id, onclose }, h("h2", { id }, title));
  return dialog;
}

function show(dialog: HTMLDialogElement, ...content: Child[]): void {
  dialog.append(h("div", {}, content));
  document.body.append(dialog);
  dialog.showModal();
}

/** Closes every dialog, since one must not outlive the page that opened it. */
export function closeDialogs(): void {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

/** A credential, which is shown once and never kept in the page. */
interface Credential {
  label: string;
  value: string;
  advice: string;
}

interface Outcome {
  /** What to announce. */
  announcement: string;
  /** The page to go to. Without it, this one is drawn again. */
  next?: string;
  credential?: Credential;
}

interface Question {
  title: string;
  content: Child;
  verb: string;
  danger?: boolean;
  /** If set, what is typed (except passwords) is kept under this name until it is saved or cancelled. */
  draft?: string;
  /** Makes the change. If it throws, the dialog stays open and shows the error. */
  run(): Promise<Outcome>;
}

/** Asks before a change, makes it, and stays busy until the page behind it is up to date. */
export function ask({ title, content, verb, danger, draft: draftName, run }: Question): void {
  const dialog = newDialog(title);
  const draft = draftName ? new Draft<string[]>(draftName) : undefined;

  async function submit(): Promise<void> {
    const { announcement, next, credential } = await run().catch((error: Error) => {
      if (!dialog.open) announce(`${verb}: ${error.message}`);
      // The page was out of date, or the change was made and its reply was lost.
      else if (isFromServer(error)) void reload();
      throw error;
    });
    draft?.discard();
    announce(announcement);
    if (credential) {
      dialog.close();
      reveal(credential);
    }
    if (next && dialog.open) go(next);
    else await reload();
    dialog.close();
  }

  // A request that has been sent cannot be called off, so Cancel and Escape do nothing meanwhile.
  const isBusy = (): boolean => question.ariaBusy === "true";
  function cancel(): void {
    if (isBusy()) return;
    draft?.discard();
    dialog.close();
  }
  dialog.addEventListener("keydown", (event) => event.key === "Escape" && isBusy() && event.preventDefault());
  dialog.addEventListener("cancel", (event) => isBusy() && event.preventDefault());

  const question = form(
    content,
    [button("Cancel", cancel), submitButton(verb, danger ? "danger" : "primary")],
    submit,
  );
  const restored = draft && bindDraft(question, draft);
  show(
    dialog,
    restored && h("p", { class: "note info" }, "This is your draft. Cancel discards it."),
    question,
  );
}

interface Deletion {
  verb?: string;
  name: string;
  consequence: string;
  route: string;
  /** The revision that the page shows. The server refuses if it has changed since. */
  revision?: string;
  next?: string;
}

/** A button that deletes what the route names, after asking. */
export function deleteButton({
  verb = "Delete",
  name,
  consequence,
  route,
  revision,
  next,
}: Deletion): HTMLElement {
  async function run(): Promise<Outcome> {
    await request("DELETE", route, undefined, { revision });
    return { announcement: `${verb}d ${name}.`, next };
  }
  const open = (): void =>
    ask({ title: `${verb} ${name}?`, content: h("p", {}, consequence), verb, danger: true, run });
  return button(verb, open, { class: "quiet-danger", "aria-label": `${verb} ${name}` });
}

function reveal({ label, value, advice }: Credential): void {
  const dialog = newDialog(`Copy the ${label.toLowerCase()}`);
  const box = input(value, { readonly: true, class: "code", onfocus: () => box.select() });
  const copy = button("Copy", async () => {
    await navigator.clipboard.writeText(value);
    copy.textContent = "Copied";
  });
  const done = button("Done", () => dialog.close(), { class: "primary" });
  show(dialog, field(label, box, advice), h("div", { class: "buttons" }, copy, done));
}

/** Reveals the signing secret in a reply. */
export function withSigningSecret({ secret }: { secret: string }): Outcome {
  const advice = "The receiver checks Tapgate's signature with it.";
  return { announcement: "Saved.", credential: { label: "Signing secret", value: secret, advice } };
}

export function rotateButton(name: string, route: string): HTMLButtonElement {
  function open(): void {
    const overlap = select("86400", [
      ["3600", "1 hour"],
      ["86400", "1 day"],
      ["604800", "7 days"],
      ["0", "No time: it has leaked"],
    ]);
    const hint = "Until then requests carry both signatures, so the receiver can switch when it is ready.";
    ask({
      title: `Rotate the signing secret of ${name}?`,
      content: field("Keep the old secret for", overlap, hint),
      verb: "Rotate",
      run: async () =>
        withSigningSecret(
          await request("POST", `${route}/rotate`, { overlap_seconds: Number(overlap.value) }),
        ),
    });
  }
  return button("Rotate secret", open, { "aria-label": `Rotate secret of ${name}` });
}
