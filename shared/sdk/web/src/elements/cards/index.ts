import type { Card } from "../../index.js";
import { approval, consent } from "./approval.js";
import { connect } from "./connect.js";
import { gallery } from "./files.js";
import { form } from "./form.js";
import { linkCard } from "./link.js";
import type { CardContext, CardView } from "./view.js";

/** The view for a card of this type, or undefined if this build does not know the type. */
export function viewFor(card: Card, context: CardContext): CardView | undefined {
  switch (card.type) {
    case "confirm_card":
      return approval(card, context);
    case "form_card":
      return form(card, context);
    case "link_card":
      return linkCard(card, context);
    case "connect_card":
      return connect(card, context);
    case "consent_card":
      return consent(card, context);
    case "gallery_card":
      return gallery(context);
    case "notice_card": {
      const { trace, caveat } = card.props;
      // It says "Confirmed" and not "Done", which would be untrue after an undo.
      const status = trace === "no_undo" ? "trace_no_undo" : trace === "done" ? "confirmed" : trace;
      return { content: [], status: caveat ?? status };
    }
    default:
      // The compiler checks that every known type has a case. A later server may still send another.
      card satisfies never;
      return undefined;
  }
}
