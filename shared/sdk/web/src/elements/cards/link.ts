import type { LinkCard } from "../../index.js";
import { h, link, webURL } from "../dom.js";
import { acceptButton } from "./approval.js";
import { revealHidden } from "./value.js";
import type { CardContext, CardView } from "./view.js";

export function linkCard({ props }: LinkCard, context: CardContext): CardView {
  const { t } = context;
  if (!props.url) return { content: [context.open && h("p", "hint", t("elsewhere"))] };
  const href = webURL(props.url);
  const anchor = link(href ?? "", t("open_link"));
  anchor.className = "button primary";
  // Opening the link does not accept the card, because the app may then check at once whether the user has
  // finished there.
  const finished = acceptButton(t("finished"), context, "");
  anchor.onclick = () => {
    anchor.className = "button";
    finished.className = "primary";
  };
  // The host is also shown alone, as the browser parses it, because a long address can be made to look like
  // another site's.
  const address = h(
    "p",
    { className: "address", dir: "ltr" },
    h("strong", {}, href && anchor.host),
    revealHidden(props.url),
  );
  const again = href && props.state === "accepted" && h("p", {}, link(href, t("open_link")));
  return { content: [address, again], accept: href ? [anchor, finished] : undefined, dismissable: true };
}
