import type { Card } from "../../index.js";
import { approval, consent } from "./approval.js";
import { connect } from "./connect.js";
import { gallery } from "./files.js";
import { form } from "./form.js";
import { linkCard } from "./link.js";
import type { Frame, Part } from "./part.js";

/** The part of a card that is particular to its type, if this build knows the type. */
export function partFor(card: Card, frame: Frame): Part | undefined {
  switch (card.type) {
    case "confirm_card":
      return approval(card, frame);
    case "form_card":
      return form(card, frame);
    case "link_card":
      return linkCard(card, frame);
    case "connect_card":
      return connect(card, frame);
    case "consent_card":
      return consent(card, frame);
    case "gallery_card":
      return gallery(frame);
    case "notice_card": {
      const { trace, caveat } = card.props;
      // "Done" would be untrue once the line beside it is undone.
      const told = trace === "no_undo" ? "trace_no_undo" : trace === "done" ? "confirmed" : trace;
      return { content: [], status: caveat ?? told };
    }
    default:
      // The compiler checks that every known type has a case. A later server may still send another.
      card satisfies never;
      return undefined;
  }
}
