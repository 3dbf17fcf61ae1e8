import { Tapgate } from "@tapgate/web";
import { defineElements } from "@tapgate/web/elements";
import { followSkips, tokenFromHost } from "./frames.js";
import { direction, find, language } from "./page.js";

const address = new URL(location.href);
const client = new Tapgate({ url: address.origin, token: tokenFromHost });
document.body.dataset.app = address.searchParams.get("app") ?? "";
document.dir = direction;
find("#cards").lang = language;
defineElements({ client });
followSkips(client);

// Notices and galleries need no answer, so the inbox leaves them out. The panel shows the latest.
client.on("card", (card) => {
  if (card.props.state) return;
  const element = document.createElement("tapgate-block");
  element.block = card;
  find("#results").replaceChildren(element);
});
