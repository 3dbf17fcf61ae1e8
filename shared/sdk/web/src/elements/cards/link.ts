import type { LinkCard } from "../../index.js";
import { h, link, webURL } from "../dom.js";
import { acceptButton } from "./approval.js";
import type { Frame, Part } from "./part.js";
import { revealed } from "./value.js";

export function linkCard({ props }: LinkCard, frame: Frame): Part {
  const { t } = frame;
  if (!props.url) return { content: [frame.open && h("p", "hint", t("elsewhere"))] };
  const href = webURL(props.url);
  const anchor = link(href ?? "", t("open_link"));
  anchor.className = "button primary";
  // Opening the page accepts nothing: the app may check at once whether the user has finished there.
  const finished = acceptButton(t("finished"), frame, "");
  anchor.onclick = () => {
    anchor.className = "button";
    finished.className = "primary";
  };
  // The host stands by itself too, as the browser reads it: a long address can be made to look like another's.
  const address = h(
    "p",
    { className: "address", dir: "ltr" },
    h("strong", {}, href && anchor.host),
    revealed(props.url),
  );
  const again = href && props.state === "accepted" && h("p", {}, link(href, t("open_link")));
  return { content: [address, again], accept: href ? [anchor, finished] : undefined, dismissable: true };
}
