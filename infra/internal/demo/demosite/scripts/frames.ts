// The messages between the chat page and its two frames.
import type { Tapgate } from "@tapgate/web";
import { userToken } from "./backend.js";
import { find, language } from "./page.js";

/** In the chat page: loads the frames, and gives the panel a token for its one app whenever it asks. */
export function hostFrames(): void {
  const choice = find<HTMLSelectElement>("#panel-app");
  const loadPanel = (): void => {
    // A new frame, so that no request of the last app's can be answered with this app's token.
    const frame = find("#panel").cloneNode() as HTMLIFrameElement;
    frame.src = `/_demo/panel?${new URLSearchParams({ lang: language, app: choice.value })}`;
    find("#panel").replaceWith(frame);
  };
  addEventListener("message", async ({ source, data, ports }) => {
    if (data !== "token" || source !== find<HTMLIFrameElement>("#panel").contentWindow) return;
    ports[0]?.postMessage(await panelToken(choice.value).catch(() => undefined));
  });
  choice.onchange = loadPanel;
  loadPanel();
  find<HTMLIFrameElement>("#phone").src = `/_demo/phone?${new URLSearchParams({ lang: language })}`;
}

async function panelToken(app: string): Promise<string | undefined> {
  const response = await fetch("/v1/panel-tokens", {
    method: "POST",
    headers: { Authorization: `Bearer ${await userToken()}` },
    body: JSON.stringify({ app }),
  });
  return (await response.json()).token;
}

/** In the panel: asks the page around it for a token. */
export function tokenFromHost(): Promise<string> {
  return new Promise((resolve, reject) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }) =>
      data ? resolve(data) : reject(new Error("The host gave no panel token"));
    parent.postMessage("token", new URL(location.href).origin, [port2]);
  });
}

/** Tells the frames that the demo's clock has skipped ahead, for which the server sends no socket message. */
export function announceSkip(): void {
  for (const frame of document.querySelectorAll("iframe")) frame.contentWindow?.postMessage("skipped", "*");
}

export function followSkips(client: Tapgate): void {
  addEventListener("message", ({ source, data }) => source === parent && data === "skipped" && client.sync());
}
