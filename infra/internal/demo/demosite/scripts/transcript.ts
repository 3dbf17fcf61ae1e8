import type { Invocation, Tapgate } from "@tapgate/web";
import { callBackend } from "./backend.js";
import { readAfterGaps } from "./gaps.js";
import { find, fromTemplate, language } from "./page.js";
import { SavedTurns, type Turn } from "./saved-turns.js";

const NO_REPLY = "My reply didn’t reach this page. If I did anything, it is shown here.";

/** The chat. The browser stores only its text: every card and line is drawn from the server's history. */
export class Transcript {
  #client: Tapgate;
  #saved: SavedTurns;
  #turns = new Map<string, HTMLElement>();
  #drawn = new Set<string>();

  constructor(client: Tapgate, instance: string) {
    this.#client = client;
    this.#saved = new SavedTurns(instance, () => this.#drawSavedTurns(""));
    this.#drawSavedTurns(NO_REPLY);
    client.on("invocation", (invocation) => this.#drawInvocation(invocation));
    readAfterGaps(client, () => this.#readHistory());
  }

  async send(text: string): Promise<void> {
    const turn: Turn = { id: crypto.randomUUID(), sentMs: Date.now(), text };
    this.#saved.save(turn);
    this.#drawTurn(turn);
    const request = { text, conversation: this.#saved.conversation, turn: turn.id, locale: language };
    turn.reply = await callBackend<string>("chat", request).catch(() => NO_REPLY);
    this.#saved.save(turn);
    this.#drawTurn(turn);
    await this.#readHistory();
  }

  newConversation(): void {
    this.#saved.newConversation();
  }

  async #readHistory(): Promise<void> {
    try {
      const { conversation } = this.#saved;
      for await (const invocation of this.#client.invocations({ conversation }))
        this.#drawInvocation(invocation);
    } catch {
      // The page says that it is offline, and reads again when it connects.
    }
  }

  #drawSavedTurns(ifNoReply: string): void {
    for (const turn of this.#saved.turns()) this.#drawTurn({ reply: ifNoReply, ...turn });
  }

  #drawTurn({ id, sentMs, text, reply }: Turn): HTMLElement {
    const shown = this.#turns.get(id) ?? insertInOrder(find("#turns"), fromTemplate("#turn"), sentMs);
    this.#turns.set(id, shown);
    for (const [selector, words] of Object.entries({ ".said": text, ".reply": reply })) {
      const place = find(selector, shown);
      if (words && place.textContent !== words) place.textContent = words; // or a screen reader says it again
    }
    return shown;
  }

  #drawInvocation({ id, conversation, turn = id, created_at }: Invocation): void {
    if (conversation !== this.#saved.conversation || this.#drawn.has(id)) return;
    this.#drawn.add(id);
    const createdMs = Date.parse(created_at);
    const shown = this.#drawTurn({ id: turn, sentMs: Date.now(), text: "" });
    const blocks = find(".blocks", shown);
    blocks.lang = language;
    const step = insertInOrder(blocks, fromTemplate("#step"), createdMs);
    find("tapgate-invocation", step).setAttribute("invocation-id", id);
    this.#client.watchInvocation(id, modelNoteWatcher(find(".told", step)));

    if (blocks.querySelectorAll(".step").length !== 2) return;
    const undoAll = insertInOrder(
      blocks,
      document.createElement("tapgate-undo-all"),
      Number.POSITIVE_INFINITY,
    );
    undoAll.setAttribute("conversation", conversation);
    undoAll.setAttribute("turn", turn);
  }
}

/** Inserts by time, because history arrives newest first, and live events in any order. */
function insertInOrder(parent: HTMLElement, child: HTMLElement, atMs: number): HTMLElement {
  child.dataset.atMs = String(atMs);
  const later = [...parent.children].find((other) => Number(other.getAttribute("data-at-ms")) > atMs);
  return parent.insertBefore(child, later ?? null);
}

/** Returns a watcher that shows what the model was told of an action that did not plainly succeed. */
function modelNoteWatcher(note: HTMLElement): (invocation?: Invocation) => Promise<void> {
  let latest = "";
  return async (invocation) => {
    if (!invocation) return;
    const { id, state, caveat } = invocation;
    const outcome = caveat ?? (["declined", "expired", "failed", "unknown"].includes(state) ? state : "");
    if (outcome === latest) return;
    latest = outcome;
    const message = outcome && (await callBackend<string>("told", { id }).catch(() => ""));
    if (outcome !== latest) return;
    find("span", note).textContent = message;
    note.hidden = !message;
  };
}
