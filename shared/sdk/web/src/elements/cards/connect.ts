import type { ConnectCard } from "../../index.js";
import { button } from "../dom.js";
import { signIn, watchSignIn } from "../sign-in.js";
import type { Frame, Part } from "./part.js";

export function connect({ id, props }: ConnectCard, frame: Frame): Part {
  const { t, client } = frame;
  const title = t("connect", { label: props.label });
  if (client && frame.open)
    frame.untilRedrawn(watchSignIn(id, client, (word) => word !== "connected" && frame.warn(word)));
  const begin = (): void => {
    frame.warn();
    if (client) signIn(id, client, (content) => client.respondCard(id, { action: "accept", content }));
  };
  return {
    title,
    body: t("connect_body", { app: props.app.name }),
    content: [],
    granted: "connected",
    accept: [button(title, "primary", begin)],
  };
}
