import { actionOf, listActions, path, request } from "../api.js";
import { announce, fill, h } from "../dom.js";
import { button, errorNote, field, input } from "../forms.js";
import { reload } from "../navigation.js";
import { panel } from "../parts.js";
import { type LivePreview, safetyInWords } from "../preview.js";
import type { Action, App } from "../wire.js";

export function safetyPanel(app: App, action: Action, preview: LivePreview): HTMLElement {
  const alert = h("div", { role: "alert" });
  const toggle = input("", { type: "checkbox", role: "switch", checked: action.confirm === "always" });
  const hint =
    "Keeps the card, whatever the manifest says now or later. This can only make an action stricter.";
  // A hidden action has no card to keep.
  const alwaysAsk = !action.definition.hidden && field("Always ask", toggle, hint);
  const setting = h("div", { class: "stack" }, preview.safety, alwaysAsk);

  /** A request that failed may have been carried out, so only the server can say where the switch stands. */
  async function save(always: boolean): Promise<void> {
    const route = path`admin/apps/${app.id}/actions/${action.id}/safety`;
    try {
      await request("PUT", route, { confirm: always ? "always" : null });
    } catch (error) {
      toggle.checked = actionOf(app, await listActions(app.id), action.id).confirm === "always";
      if (toggle.checked !== always) {
        fill(
          alert,
          errorNote(error),
          h("p", { class: "note" }, `Always ask is still ${always ? "off" : "on"}.`),
        );
        return;
      }
    }
    announce(always ? `${action.name} now always asks.` : `${action.name} now follows its definition.`);
  }

  function showUnknown(error: unknown): void {
    const check = button("Check again", reload);
    setting.hidden = true;
    fill(
      alert,
      h("div", { class: "note warn bar" }, "It is not known whether Always ask is on.", check),
      errorNote(error),
    );
    check.focus();
  }

  toggle.addEventListener("click", async (event) => {
    if (toggle.ariaDisabled) return event.preventDefault(); // two writes in flight could land in either order
    toggle.ariaDisabled = "true";
    fill(alert);
    await save(toggle.checked).catch(showUnknown);
    await preview.update();
    toggle.ariaDisabled = null;
  });
  fill(preview.safety, safetyInWords(action.safety));
  return panel("Safety", [setting, alert, preview.findings]);
}
