import type { Invocation, Tapgate } from "../index.js";
import { TapgateElement } from "./base.js";
import { stands } from "./client.js";
import { button, h, say } from "./dom.js";
import { faultWord } from "./outcomes.js";
import { guard, showRow } from "./steady.js";
import type { Word } from "./words.js";

/** `<tapgate-undo-all conversation turn>`: shown while two or more of the turn's lines can be undone. */
export class UndoAllElement extends TapgateElement {
  static observedAttributes = ["conversation", "turn"];

  protected start(client: Tapgate | undefined): void {
    if (!client) return;
    const { t } = this;
    const turn = { conversation: this.read("conversation"), turn: this.read("turn") };
    const status = h("p", { role: "status", tabIndex: -1 });
    // Once Undo all has been tapped, the turn's writes are watched, so that the status stays true.
    const writes = new Map<string, Invocation | undefined>();
    const watch = (id: string): void => {
      if (writes.has(id)) return;
      writes.set(id, undefined);
      this.untilStopped(
        client.watchInvocation(id, (write) => {
          writes.set(id, write);
          draw();
        }),
      );
    };
    const verdict = (): Word | undefined => {
      const all = [...writes.values()];
      if (all.some((write) => !write || stands(write))) return "undo_stopped";
      if (all.some((write) => write?.undo?.caveat)) return "undo_accepted";
      return all.length ? "undone_all" : undefined;
    };

    const undoAll = button(t("undo_all"), "quiet", async () => {
      if (undoAll.ariaDisabled) return;
      undoAll.ariaDisabled = "true";
      draw();
      const fault = await client
        .undoAll(turn)
        .then((outcome) => void outcome.writes.forEach(watch), faultWord);
      undoAll.ariaDisabled = null;
      draw(fault);
    });
    const actions = guard(h("div", "actions", undoAll), () => draw("moved"));
    const row = h("div", "line all", status, actions);

    const draw = (word = undoAll.ariaDisabled ? ("undoing" as const) : verdict()): void => {
      const undoable = client.undoable(turn);
      this.alarm(undoable.at(-1)?.undo?.until, draw);
      this.keepingFocus(status, () => {
        say(status, word && t(word));
        showRow(actions, undoable.length > 1 || !!undoAll.ariaDisabled);
        row.hidden = actions.hidden && !word;
      });
    };
    this.untilStopped(
      client.on("invocation", ({ id, conversation = "", turn: of, state, undo }) => {
        if (of !== turn.turn || conversation !== turn.conversation) return;
        // The turn may go on after the tap. Only a write has a window for Undo, or ends unknown.
        if (writes.size && (undo?.until || state === "unknown")) watch(id);
        draw();
      }),
    );
    draw();
    this.show(row);
  }
}
