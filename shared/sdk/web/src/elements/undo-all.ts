import type { Invocation, Tapgate } from "../index.js";
import { TapgateElement } from "./base.js";
import { stands } from "./client.js";
import { announce, button, h } from "./dom.js";
import { errorWord } from "./outcomes.js";
import { guardTaps, showRow } from "./stray-taps.js";
import type { Word } from "./words.js";

/** `<tapgate-undo-all conversation turn>`: shown while two or more of the turn's lines can be undone. */
export class UndoAllElement extends TapgateElement {
  static observedAttributes = ["conversation", "turn"];

  protected start(client: Tapgate | undefined): void {
    if (!client) return;
    const { t } = this;
    const turn = { conversation: this.attribute("conversation"), turn: this.attribute("turn") };
    const status = h("p", { role: "status", tabIndex: -1 });
    // Once Undo all has been tapped, the turn's writes are watched, so that the status stays true.
    const writes = new Map<string, Invocation | undefined>();
    const watch = (id: string): void => {
      if (writes.has(id)) return;
      writes.set(id, undefined);
      this.onStop(
        client.watchInvocation(id, (write) => {
          writes.set(id, write);
          draw();
        }),
      );
    };
    const statusWord = (): Word | undefined => {
      const all = [...writes.values()];
      if (all.some((write) => !write || stands(write))) return "undo_stopped";
      if (all.some((write) => write?.undo?.caveat)) return "undo_accepted";
      return all.length ? "undone_all" : undefined;
    };

    const undoAll = button(t("undo_all"), "quiet", async () => {
      if (undoAll.ariaDisabled) return;
      undoAll.ariaDisabled = "true";
      draw();
      const failure = await client
        .undoAll(turn)
        .then((outcome) => void outcome.writes.forEach(watch), errorWord);
      undoAll.ariaDisabled = null;
      draw(failure);
    });
    const actions = guardTaps(h("div", "actions", undoAll), () => draw("moved"));
    const row = h("div", "line all", status, actions);

    const draw = (word = undoAll.ariaDisabled ? ("undoing" as const) : statusWord()): void => {
      const undoable = client.undoable(turn);
      this.setAlarm(undoable.at(-1)?.undo?.until, draw);
      this.keepingFocus(status, () => {
        announce(status, word && t(word));
        showRow(actions, undoable.length > 1 || !!undoAll.ariaDisabled);
        row.hidden = actions.hidden && !word;
      });
    };
    this.onStop(
      client.on("invocation", ({ id, conversation = "", turn: of, state, undo }) => {
        if (of !== turn.turn || conversation !== turn.conversation) return;
        // The turn may make more writes after the tap. A write is recognised by its undo window or its
        // unknown state.
        if (writes.size && (undo?.until || state === "unknown")) watch(id);
        draw();
      }),
    );
    draw();
    this.show(row);
  }
}
