import type { ActionDone, Invocation, Tapgate, Undo } from "../index.js";
import { TapgateElement } from "./base.js";
import { revealed } from "./cards/value.js";
import { button, type Child, foreign, h, say } from "./dom.js";
import { faultWord, sentence, undoWord } from "./outcomes.js";
import { forgetSignIn, signIn, watchSignIn } from "./sign-in.js";
import { guard, showRow, unsettle } from "./steady.js";
import type { Word } from "./words.js";

// A line whose window has more than this left is news. Older ones are history, and are not read out.
const NEWS_MS = 9 * 60_000;

/** `<tapgate-line invocation-id>`: what was done, with its Undo button. */
export class LineElement extends TapgateElement {
  static observedAttributes = ["invocation-id"];

  #preview: ActionDone | undefined;
  #props: ActionDone["props"] | undefined;
  #invocation: Invocation | undefined;
  #undo: Undo | undefined;
  #busy = false;
  /** What came of the last tap, where the server's copy does not tell it. */
  #remark: Word | "" = "";
  #silent = false;
  #status = h("p", { role: "status", tabIndex: -1, id: "status" });
  #button = button("", "quiet", () => this.#tap());
  #connect = button("", "quiet", () => this.#signIn());
  #actions = guard(h("div", "actions", this.#connect, this.#button), () => this.#draw("moved"));
  #line = h("div", "line", this.#status, this.#actions);

  /** A line to draw as given, for an editor. It cannot be undone. */
  get preview(): ActionDone | undefined {
    return this.#preview;
  }

  set preview(block: ActionDone | undefined) {
    this.#preview = block;
    this.restart();
  }

  protected start(client: Tapgate | undefined): void {
    this.#props = this.#preview?.props;
    this.#invocation = undefined;
    this.#undo = { state: "available" };
    this.#silent = false;
    this.#line.part.add("line");
    this.#button.setAttribute("aria-describedby", "status");
    this.#actions.inert = !!this.#preview;
    unsettle(this.#actions);
    this.#draw("");
    const id = this.read("invocation-id");
    if (this.#preview || !client || !id) return;

    this.untilStopped(
      client.watchInvocation(id, (invocation) => {
        this.alarm(invocation?.undo?.until, () => this.#draw());
        if (invocation) this.#learn(invocation, client);
        else this.showUnavailable();
      }),
    );
    this.untilStopped(watchSignIn(id, client, (word) => this.#draw(word)));
  }

  #learn(invocation: Invocation, client: Tapgate): void {
    const { blocks, undo } = invocation;
    const first = !this.#props;
    const moved = undo?.state !== this.#undo?.state || undo?.attempt !== this.#undo?.attempt;
    this.#invocation = invocation;
    this.#props = blocks.find((block) => block.type === "action_done")?.props;
    this.#undo = undo;
    // A handler that hangs must not keep the line from what the server has concluded.
    if (moved) this.#busy = false;
    if (first && Date.parse(this.#props?.undo_until ?? "") - client.clock.now() > NEWS_MS) {
      // Screen readers announce a change to a live region, not a region that arrives with its words.
      this.#silent = true;
      say(this.#status);
      const timer = setTimeout(() => {
        this.#silent = false;
        this.#draw();
      }, 60);
      this.untilStopped(() => clearTimeout(timer));
    }
    this.#draw(moved && !first ? "" : this.#remark);
  }

  #draw(remark = this.#remark): void {
    const { t } = this;
    this.#remark = remark;
    if (!this.#props) return;
    const undo = this.#busy && this.#undo?.state !== "undone" ? { state: "running" as const } : this.#undo;
    const state = undo?.state ?? "unavailable";
    const again = state === "failed" || state === "unknown";
    const late = !this.#preview && this.client?.clock.passed(this.#props.undo_until);
    const account = !late && remark !== "connected" && undo?.connect_label;

    this.keepingFocus(this.#status, () => {
      if (!this.#silent) say(this.#status, ...this.#words(undo, account));
      const [label, connect] = [t(again ? "retry" : "undo"), account ? t("connect", { label: account }) : ""];
      // A button with a new meaning is as good as a new button.
      if (connect + label !== this.#actions.textContent) unsettle(this.#actions);
      this.#button.textContent = label;
      this.#button.ariaDisabled = state === "running" ? "true" : null;
      this.#connect.textContent = connect;
      this.#connect.hidden = !connect;
      showRow(this.#actions, !late && (again || state === "available" || state === "running"));
    });
    if (!this.#line.isConnected) this.show(this.#line);
  }

  /** The app and the manifest's sentence come first, because the model's words may say anything. */
  #words(undo: Undo | undefined, account: string | false | undefined): Child[] {
    const { t } = this;
    const text = this.#props?.text ?? "";
    const { app_name, summary = text, caveat, blocks } = this.#invocation ?? {};
    // A sentence that was written to ask does not say by itself that the action ran.
    const asked = blocks?.some(({ type }) => type === "confirm_card");
    const word = undoWord(undo) ?? caveat ?? (asked && "done");
    const remark = this.#remark;
    const notes = [
      // A remark is newer than a failure. It never hides that an undo may have happened.
      word && !(remark && word === "undo_failed") && sentence(t, word, undo?.connect_label ? {} : undo),
      remark && sentence(t, remark),
      account && t("same_account"),
    ];
    const struck = word === "undone" ? "s" : "span";
    return [
      h(struck, {}, app_name && h("strong", {}, foreign(app_name), ": "), revealed(summary)),
      ...notes.flatMap((note) => (note ? [" · ", note] : [])),
      // They were written before the outcome, and tell of a plain success.
      text !== summary && !caveat && h(struck, "hint", " ", revealed(text)),
    ];
  }

  #signIn(): void {
    const [id, client] = [this.read("invocation-id"), this.client];
    this.#draw("");
    if (client) signIn(id, client, (connect) => client.connectForUndo(id, connect));
  }

  async #tap(): Promise<void> {
    if (this.#button.ariaDisabled) return;
    const id = this.read("invocation-id");
    const retry = this.#undo?.state === "unknown" ? this.#undo.attempt : undefined;
    let remark: Word | "" = "";
    forgetSignIn(id);
    // The second press of a doubled key must not count as the informed choice to try again.
    this.#status.focus({ preventScroll: true });
    this.#busy = true;
    this.#draw("");
    const before = this.#undo;
    try {
      const outcome = await this.client?.undo(id, { retry });
      // The reply is all there is to go by if the invocation could not be read again.
      if (this.#undo === before) this.#undo = outcome;
    } catch (error) {
      const fault = faultWord(error);
      if (fault === "undo_late" || this.#undo?.state === before?.state) remark = fault;
    }
    this.#busy = false;
    this.#draw(remark);
  }
}
