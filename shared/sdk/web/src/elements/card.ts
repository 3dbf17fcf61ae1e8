import type { Answer, Answered, Card, CardProps, Tapgate, TapgateError } from "../index.js";
import { TapgateElement } from "./base.js";
import { partFor } from "./cards/index.js";
import { input } from "./cards/inputs.js";
import { drawMarkdown } from "./cards/markdown.js";
import type { Draft, Frame, Part } from "./cards/part.js";
import { revealed } from "./cards/value.js";
import { button, type Child, fill, foreign, h, isEnter, picture, say } from "./dom.js";
import { faultWord, outcomeWord, sentence } from "./outcomes.js";
import { guard, unsettle } from "./steady.js";
import type { Word } from "./words.js";

/** What has been typed on open cards, by id. An element that is drawn again, or moved, finds it here. */
const drafts = new Map<string, Draft>();
// The reason for declining is in the draft under a name that no argument has.
const REASON = "\0reason";

/** `<tapgate-card card-id>`: any card, drawn from the server's copy and kept up to date. */
export class CardElement extends TapgateElement {
  static observedAttributes = ["card-id"];

  #preview: Card | undefined;
  #card: Card | undefined;
  #part: Part | undefined;
  /** What the body was drawn for. It is not drawn again while that holds, so the focus and errors stay. */
  #drawn: string | undefined;
  #open = false;
  #partStops: (() => void)[] = [];
  #busy = false;
  #reason: HTMLInputElement | undefined;
  #body = h("div", "stack");
  #heading = h("div", "stack");
  #actions = this.#row();
  #status = h("p", { role: "status", tabIndex: -1, className: "outcome" });
  #alert = h("p", { role: "alert", className: "error" });
  #article = h("article", "card", this.#body, this.#actions, this.#status, this.#alert);

  /** A card to draw as given, for an editor. It cannot be answered. */
  get preview(): Card | undefined {
    return this.#preview;
  }

  set preview(card: Card | undefined) {
    this.#preview = card;
    this.restart();
  }

  /** Whether an earlier card asks for the very same thing. */
  get twin(): boolean {
    return !!this.#body.querySelector(".twin:not([hidden])");
  }

  /** Moves the focus to the card itself, where no key answers it. */
  override focus(options?: FocusOptions): void {
    this.#article.focus(options);
  }

  /** Answers with what is on the card, as its buttons do. Resolves to nothing if the card shows why not. */
  async answer(answer: Answer): Promise<Answered | undefined> {
    const [card, client] = [this.#card, this.client];
    if (!card || !client || this.#preview || this.#busy) return undefined;
    this.#warn();
    const entered = answer.action === "accept" ? this.#part?.entered?.() : undefined;
    if (entered === false) return undefined;
    const reason = (answer.action === "decline" && this.#reason?.value.trim()) || undefined;
    this.#setBusy(true);
    try {
      return await client.respondCard(card.id, { content: entered, reason, ...answer });
    } catch (error) {
      const { code, errors = [] } = error as Partial<TapgateError>;
      const placed = errors.length > 0 && this.#part?.blame?.(errors);
      // Otherwise a card that has closed meanwhile says for itself what became of it.
      if (code === "already_answered" || (this.#open && !placed)) this.#warn(faultWord(error));
      return undefined;
    } finally {
      this.#setBusy(false);
    }
  }

  protected start(client: Tapgate | undefined): void {
    this.#card = this.#drawn = undefined;
    this.#article.tabIndex = -1;
    this.#article.part.add("card");
    this.untilStopped(() => this.#stopPart());
    const id = this.read("card-id");
    if (this.#preview) this.#draw(this.#preview);
    else if (client && id) this.#follow(id, client);
  }

  /** Watches a card and, if its question is asked again, the card that takes its place. */
  #follow(id: string, client: Tapgate): void {
    let replaced = false;
    this.untilStopped(
      client.watchCard(id, (card) => {
        if (replaced) return;
        const next = card?.props.replaced_by;
        replaced = !!next;
        if (next) return this.#follow(next, client);
        this.#draw(card);
        this.alarm(this.#open ? card?.props.expires_at : undefined, () => {
          this.#draw(card);
          client.sync();
        });
      }),
    );
  }

  #draw(card: Card | undefined): void {
    this.#card = card;
    if (!card) {
      this.#drawn = undefined;
      this.#open = false;
      this.showUnavailable();
      return;
    }
    const { id, props } = card;
    const overdue = props.state === "open" && !this.#preview && this.client?.clock.passed(props.expires_at);
    const state = overdue ? "expired" : props.state;
    const drawn = [id, state ?? ["trace" in props && props.trace, props.caveat]].join();
    this.#open = state === "open";
    this.keepingFocus(this.#status, () => {
      if (this.#drawn !== drawn) this.#drawBody(card);
      this.#drawn = drawn;
      this.#drawStatus(state, props);
    });
    if (!this.#article.isConnected) this.show(this.#article);
  }

  #drawBody(card: Card): void {
    const { t } = this;
    const { id, props } = card;
    const { app } = props;
    const open = this.#open;
    const draft: Draft = drafts.get(id) ?? new Map();
    if (open && !this.#preview) drafts.set(id, draft);
    else drafts.delete(id);
    this.#stopPart();
    this.#warn();
    const frame: Frame = {
      t,
      open,
      draft,
      client: this.#preview ? undefined : this.client,
      answer: (answer) => this.answer(answer),
      warn: (word) => this.#warn(word),
      buttons: (...buttons) => this.#row(...buttons),
      untilRedrawn: (stop) => this.#partStops.push(stop),
      files: () => this.#card?.props.files ?? [],
    };
    const part = partFor(card, frame);
    this.#part = part;
    this.#reason = undefined;

    const dismiss = button("×", "dismiss", () => this.answer({ action: "cancel" }));
    dismiss.ariaLabel = t("dismiss");
    fill(
      this.#body,
      h(
        "header",
        {},
        h("slot"),
        picture("icon", [...app.name][0] ?? "", app.icon),
        h("span", "app", foreign(app.name)),
        card.type === "confirm_card" &&
          card.props.risk === "destructive" &&
          h("span", "badge", t("destructive")),
        open && this.#deadline(props),
        open && part?.dismissable && this.#row(dismiss),
      ),
      this.#heading,
      ...(part?.content ?? []),
    );
    this.#body.oninput = () => this.#drawHeading(card);
    this.#drawHeading(card);
    fill(this.#actions, ...(open && part ? this.#buttons(part, frame) : []));
    this.#actions.inert = !!this.#preview;
    unsettle(this.#actions);
    // An open card has an error when the last answer to its question did not arrive.
    if (open && props.error_code) fill(this.#alert, sentence(t, "failed", props));
  }

  /** The app's words describe the values that it was given, so once one is edited they no longer head the card. */
  #drawHeading({ props, fallback_text }: Card): void {
    const { t } = this;
    const part = this.#part;
    const title = part ? part.title || props.title : fallback_text;
    const body = part && !part.status && (part.body || props.body);
    const prose = h("div", { className: "prose", dir: "auto" });
    const nodes = !part?.body && props.body_nodes;
    const edited = part?.edited?.();
    fill(
      this.#heading,
      h("p", "title", edited ? t("edited") : revealed(title)),
      edited
        ? h("p", "body", t("before_edit"), " ", revealed(`${title} ${body || ""}`))
        : body && (nodes ? drawMarkdown(prose, nodes) : h("p", "body", revealed(body))),
    );
    this.#article.ariaLabel = `${props.app.name}: ${edited ? t("edited") : title}`;
  }

  #deadline({ expires_at }: CardProps): Child {
    const at = new Date(expires_at ?? "");
    if (!+at) return undefined;
    const soon = +at - (this.client?.clock.now() ?? Date.now()) < 12 * 3_600_000;
    const time = at.toLocaleString(this.t.locale, {
      timeStyle: "short",
      dateStyle: soon ? undefined : "medium",
    });
    return h("time", { className: "hint", dateTime: expires_at }, this.t("until", { time }));
  }

  #buttons({ accept, reasoned }: Part, frame: Frame): Child[] {
    const { t } = this;
    const decline = (): unknown => this.answer({ action: "decline" });
    const askReason = (): HTMLElement => {
      const box = h("input", { dir: "auto", maxLength: 1000 });
      box.onkeydown = (event) => void (isEnter(event) && decline());
      input(frame, REASON, box, () => box.value);
      this.#body.append(h("div", "field", h("label", {}, h("span", {}, t("reason")), box)));
      this.#reason = box;
      return box;
    };
    const addReason = button(t("add_reason"), "quiet aside", () => {
      askReason().focus();
      addReason.remove();
    });
    if (frame.draft.has(REASON)) askReason();
    // A panel can neither accept nor decline a link card.
    return accept
      ? [...accept, button(t("decline"), "", decline), reasoned && !this.#reason && addReason]
      : [];
  }

  #row(...buttons: Child[]): HTMLElement {
    return guard(h("div", "actions", ...buttons), () => this.#warn("moved"));
  }

  #drawStatus(state: CardProps["state"], props: CardProps): void {
    const { granted, status } = this.#part ?? {};
    const word = state === "accepted" ? outcomeWord(props, granted) : state !== "open" && (state ?? status);
    say(this.#status, word && sentence(this.t, word, props));
  }

  #stopPart(): void {
    for (const stop of this.#partStops.splice(0)) stop();
  }

  #setBusy(busy: boolean): void {
    this.#busy = busy;
    // Not `disabled`, which would drop the focus.
    for (const control of this.#actions.children) control.ariaDisabled = busy ? "true" : null;
  }

  #warn(word?: Word): void {
    fill(this.#alert, word && this.t(word));
  }
}
