import type { ConnectCard } from "../../index.js";
import { button } from "../dom.js";
import { signIn, watchSignIn } from "../sign-in.js";
import type { CardContext, CardView } from "./view.js";

export function connect({ id, props }: ConnectCard, context: CardContext): CardView {
  const { t, client } = context;
  const title = t("connect", { label: props.label });
  if (client && context.open)
    context.onRedraw(watchSignIn(id, client, (word) => word !== "connected" && context.warn(word)));
  const begin = (): void => {
    context.warn();
    if (client) signIn(id, client, (content) => client.respondCard(id, { action: "accept", content }));
  };
  return {
    title,
    body: t("connect_body", { app: props.app.name }),
    content: [],
    acceptedWord: "connected",
    accept: [button(title, "primary", begin)],
  };
}
