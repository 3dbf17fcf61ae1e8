import type { Card, Tapgate } from "../index.js";
import { TapgateElement } from "./base.js";
import { make } from "./block.js";
import type { CardElement } from "./card.js";
import { isBadNews } from "./client.js";
import { dismiss, isDismissed } from "./dismissals.js";
import { button, h, say } from "./dom.js";
import { guard, showRow } from "./steady.js";

// How long an answered card stays, so that its outcome can be read.
const LINGER_MS = 2500;
const ANSWERS_AT_ONCE = 12;

interface Entry {
  item: HTMLElement;
  element: CardElement;
  card: Card;
  /** Only an open approval that is not destructive can be selected. */
  box?: HTMLInputElement;
  /** Once it has had bad news it stays until it is dismissed, whatever comes of it later. */
  pinned?: boolean;
  /** A later card of its invocation has come, and that one tells the outcome. */
  superseded?: boolean;
  dismiss?: HTMLElement;
  line?: HTMLElement;
  /** Cancels its leaving. */
  stay?: () => void;
}

function isOpen({ card }: Entry): boolean {
  return card.props.state === "open";
}

/** `<tapgate-inbox [app] [conversation]>`: the cards that wait for the user. */
export class InboxElement extends TapgateElement {
  static observedAttributes = ["app", "conversation"];

  #entries = new Map<string, Entry>();
  #due = false;
  /** While selections are being answered the list and its count keep still, for eyes and ears alike. */
  #answering = 0;
  #list = h("ul", "stack cards");
  #count = h("p", { role: "status", tabIndex: -1 });
  #all = h("input", { type: "checkbox", onchange: () => this.#selectAll() });
  #allLabel = h("label", "check");
  #approve = button("", "primary", () => this.#answerSelected("accept"));
  #decline = button("", "", () => this.#answerSelected("decline"));
  #bulk = guard(h("div", "actions bulk", this.#approve, this.#decline), () => this.#refused());

  protected start(client: Tapgate | undefined): void {
    if (!client) return;
    const { t } = this;
    this.#entries.clear();
    this.#list.replaceChildren();
    this.#allLabel.replaceChildren(this.#all, t("select_all"));
    const bar = h("div", "bar", this.#count, this.#allLabel);
    // The selection's buttons are drawn last, where they shift nothing, and are next for the keyboard.
    const inbox = h(
      "div",
      { className: "inbox", role: "group", ariaLabel: t("inbox") },
      bar,
      this.#bulk,
      this.#list,
    );
    inbox.part.add("inbox");
    inbox.onkeydown = ({ key }) => void (key === "Tab" && setTimeout(() => this.#uncoverFocus()));
    inbox.onchange = () => this.#uncoverFocus();
    this.show(inbox);

    let [recalled, stopped] = [false, false];
    const recall = async (): Promise<void> => {
      this.#drawBar();
      if (recalled || ["connecting", "offline"].includes(client.status)) return;
      recalled = true;
      try {
        const cards = await client.listBadNews({
          app: this.read("app"),
          conversation: this.read("conversation"),
        });
        for (const card of cards) {
          if (!stopped && !this.#entries.has(card.id) && !isDismissed(card)) this.#add(card, client);
        }
      } catch {
        recalled = false; // The next change of status tries again.
      }
    };
    this.untilStopped(client.on("card", (card) => this.#learn(card, client)));
    this.untilStopped(client.on("status", recall));
    this.untilStopped(() => {
      stopped = true;
      for (const { stay } of this.#entries.values()) stay?.();
    });
    const expiry = (card: Card): number => Date.parse(card.props.expires_at ?? "");
    for (const card of client.openCards.sort((a, b) => expiry(a) - expiry(b))) this.#learn(card, client);
    recall();
  }

  #learn(card: Card, client: Tapgate): void {
    const { state, app, conversation } = card.props;
    const entry = this.#entries.get(card.id);
    const fits = (filter: string, value?: string): boolean =>
      !this.read(filter) || this.read(filter) === value;
    if (entry) this.#update(entry, card, client);
    else if (state === "open" && fits("app", app.id) && fits("conversation", conversation))
      this.#add(card, client);
    // A page of cards comes all at once, and the bar counts them all.
    if (this.#due) return;
    this.#due = true;
    queueMicrotask(() => this.#drawBar());
  }

  // New cards go last, whenever they expire, so that none pushes another from under a finger.
  #add(card: Card, client: Tapgate): void {
    const element = make("tapgate-card", "card-id", card.id, client);
    const entry: Entry = { element, card, item: h("li", {}, element) };
    if (isOpen(entry) && card.type === "confirm_card" && card.props.risk !== "destructive") {
      const ariaLabel = `${this.t("select")}: ${card.props.title}`;
      entry.box = element.appendChild(
        h("input", { type: "checkbox", ariaLabel, onchange: () => this.#drawBar() }),
      );
    }
    for (const earlier of this.#entries.values())
      earlier.superseded ||= earlier.card.props.invocation_id === card.props.invocation_id;
    this.#entries.set(card.id, entry);
    this.#list.append(entry.item);
    this.#update(entry, card, client);
  }

  #update(entry: Entry, card: Card, client: Tapgate): void {
    const { outcome, replaced_by, invocation_id } = card.props;
    // Only the user can undo.
    const undo = client.forPanel ? undefined : card.props.undo;
    entry.card = card;
    entry.stay?.();
    if (replaced_by) {
      // Its element goes on to the card that asks again, so that one needs no entry of its own.
      const repeat = this.#entries.get(replaced_by);
      if (repeat) this.#remove(repeat);
      this.#entries.delete(card.id);
      this.#entries.set(replaced_by, entry);
      entry.card = repeat?.card ?? { ...card, id: replaced_by };
      return;
    }
    if (isOpen(entry)) return;
    if (entry.box === this.root.activeElement) entry.element.focus({ preventScroll: true });
    entry.box?.remove();
    entry.box = undefined;

    if (entry.superseded) {
      this.#linger(entry);
      return;
    }
    entry.pinned ||= isBadNews(card);
    const until = undo?.state === "available" && undo.until;
    if (undo?.until && !entry.line) {
      entry.line = make("tapgate-line", "invocation-id", invocation_id, client);
      entry.element.after(entry.line);
    }
    if (entry.pinned || until) {
      const remove = button(this.t("dismiss"), "quiet", () => {
        dismiss(entry.card);
        this.#remove(entry);
      });
      entry.dismiss ??= entry.item.appendChild(guard(h("div", "actions", remove), () => this.#refused()));
    }
    if (entry.pinned || [outcome, undo?.state].includes("running") || outcome === "ready") return;
    if (until) entry.stay = client.clock.at(until, () => this.#linger(entry));
    else this.#linger(entry);
  }

  #linger(entry: Entry): void {
    const timer = setTimeout(() => (this.#answering ? this.#linger(entry) : this.#remove(entry)), LINGER_MS);
    entry.stay = () => clearTimeout(timer);
  }

  #remove({ card, item, stay }: Entry): void {
    const neighbour = (item.nextElementSibling ?? item.previousElementSibling)?.querySelector("tapgate-card");
    stay?.();
    this.#entries.delete(card.id);
    this.keepingFocus(neighbour ?? this.#count, () => item.remove());
  }

  #refused(): void {
    say(this.#count, this.t("moved"));
  }

  /** A browser scrolls the keyboard's focus into view, but not out from under the selection's buttons. */
  #uncoverFocus(): void {
    let focused = this.root.activeElement;
    if (this.#bulk.hidden || !this.#list.contains(focused)) return;
    focused = focused?.shadowRoot?.activeElement ?? focused;
    if (
      focused?.matches(":focus-visible") &&
      focused.getBoundingClientRect().bottom > this.#bulk.getBoundingClientRect().top
    )
      focused.scrollIntoView({ block: "center" });
  }

  /** A twin is approved only by a choice of its own. */
  #selectAll(): void {
    for (const { box, element } of this.#entries.values())
      if (box) box.checked = this.#all.checked && !element.twin;
    this.#drawBar();
  }

  async #answerSelected(action: "accept" | "decline"): Promise<void> {
    const selected = [...this.#entries.values()].filter(({ box }) => box?.checked);
    this.#answering++;
    this.#all.checked = false;
    this.#selectAll();
    // Each card sends what it shows, edits included, and shows its own outcome.
    const answerNext = async (): Promise<void> => {
      for (let entry = selected.shift(); entry; entry = selected.shift()) {
        if (isOpen(entry)) await entry.element.answer({ action });
      }
    };
    await Promise.all(Array.from({ length: ANSWERS_AT_ONCE }, answerNext));
    this.#answering--;
    this.#drawBar();
  }

  #drawBar(): void {
    const { t } = this;
    this.#due = false;
    const open = [...this.#entries.values()].filter(isOpen);
    const selectable = open.filter(({ box }) => box);
    const count = selectable.filter(({ box }) => box?.checked).length;
    const status = this.client?.status;
    const summary = open.length
      ? t("inbox_count", { count: open.length })
      : status !== "connecting" && t("inbox_empty");
    this.keepingFocus(this.#count, () => {
      say(this.#count, status === "offline" ? t("offline") : this.#answering ? t("working") : summary);
      // It keeps its place while any card is open, so that a new card does not shift the others.
      this.#allLabel.hidden = !open.length;
      this.#all.disabled = !count && selectable.every(({ element }) => element.twin);
      this.#all.checked = count > 0 && selectable.every(({ box, element }) => box?.checked || element.twin);
      this.#all.indeterminate = count > 0 && !this.#all.checked;
      if (count) {
        this.#approve.textContent = t("approve_selected", { count });
        this.#decline.textContent = t("decline_selected", { count });
      }
      // The buttons stay while their answers are under way, to take the second half of a double tap.
      this.#approve.ariaDisabled = this.#decline.ariaDisabled = count ? null : "true";
      showRow(this.#bulk, count + this.#answering > 0);
    });
  }
}
