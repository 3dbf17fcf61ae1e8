// The browser's part of an OAuth flow. The provider's answer comes back in one of three ways:
//  - a popup posts it to its opener;
//  - a popup that Cross-Origin-Opener-Policy has cut off loads this page, and broadcasts it;
//  - this page went to the provider itself, and has it in its fragment.
import type { Tapgate } from "../index.js";
import { clients, settings } from "./base.js";
import { TapgateError } from "./client.js";
import { webURL } from "./dom.js";
import { errorWord } from "./outcomes.js";
import type { Word } from "./words.js";

const CHANNEL = "tapgate.connect";
const POPUP = "tapgate_popup";
// How long a popup waits for the page that began the flow, before it finishes the flow itself.
const HAND_OVER_MS = 1500;

/** What the provider sent back. */
interface ProviderReply {
  state: string;
  code?: string;
  /**
   * The fragment of `return_url`: POPUP if the flow is in a popup, then `subject` and the page's `hash` as
   * a query.
   */
  fragment?: string;
}

/**
 * The latest sign-in that this page knows of. `subject` is the id of the card or invocation that it is for.
 */
interface Flow {
  subject?: string;
  client?: Tapgate;
  reply?: ProviderReply;
  outcome?: Promise<Word>;
}

let flow: Flow = {};
let beginning = false;
const watchers = new Set<() => void>();

/** Sends the user to the provider. `begin` asks Tapgate for the address. Call it during the tap. */
export async function signIn(
  subject: string,
  client: Tapgate,
  begin: (content: { return_url: string }) => Promise<{ authorize_url?: string }>,
): Promise<void> {
  if (beginning) return;
  // Providers refuse to be framed, so a frame cannot go there itself.
  const framed = self !== top;
  // A browser allows a popup only during the tap, which is before the address is known.
  const popup =
    (framed || settings.connect !== "redirect") && open("", CHANNEL, "popup,width=520,height=680");
  const end = (word: Word): void => setFlow({ subject, outcome: Promise.resolve(word) });
  if (framed && !popup) return end("popup_blocked");
  flow = { subject, client };
  beginning = true;
  let url: string | undefined;
  try {
    const { origin, pathname, search, hash } = location;
    const address = (search = "", hash = ""): string =>
      `${origin + pathname + search}#${popup ? POPUP : ""}&${new URLSearchParams({ subject, hash })}`;
    // Tapgate takes an address of up to 2,048 bytes.
    const return_url = address(search, hash).length > 2048 ? address() : address(search, hash);
    url = webURL((await begin({ return_url })).authorize_url);
  } catch (error) {
    end(
      error instanceof TapgateError && error.code === "invalid_content" ? "wrong_origin" : errorWord(error),
    );
  }
  beginning = false;
  if (url) (popup || window).location.href = url;
  else if (popup) popup.close();
}

/**
 * Calls `ended` when a sign-in for `subject` ends, or now if it already has. Returns a function that stops.
 */
export function watchSignIn(subject: string, client: Tapgate, ended: (word: Word) => void): () => void {
  const check = (): unknown => flow.subject === subject && finishSignIn(client)?.then(ended);
  watchers.add(check);
  check();
  return () => watchers.delete(check);
}

/** Forgets the last outcome for `subject`, once the user has moved on from it. */
export function forgetSignIn(subject: string): void {
  if (flow.subject === subject) flow = {};
}

/** Exchanges the authorization code, once, as soon as there is both a code and a client. */
export function finishSignIn(client = flow.client ?? settings.client): Promise<Word> | undefined {
  const { state = "", code } = flow.reply ?? {};
  if (flow.reply && client) {
    flow.outcome ??= (code ? client.finishConnect({ state, code }) : Promise.reject()).then(
      () => "connected",
      () => "not_connected",
    );
  }
  return flow.outcome;
}

function setFlow(next: Flow): void {
  flow = next;
  finishSignIn();
  for (const check of watchers) check();
}

function subjectOf({ fragment }: ProviderReply): string | undefined {
  return new URLSearchParams(fragment).get("subject") ?? flow.subject;
}

function receive(reply: ProviderReply, client?: Tapgate): void {
  if (reply.state !== flow.reply?.state) setFlow({ subject: subjectOf(reply), client, reply });
}

/** Listens for the rest of the page's life, because a flow may have begun before a reload. */
export function listenForSignIns(): void {
  addEventListener("message", ({ data, origin, source }) => {
    if (data?.type !== CHANNEL) return;
    const client = [...clients()].find((each) => each && new URL(each.url, location.href).origin === origin);
    if (!client) return;
    // Close the popup, or it would go on to load this page and deliver the reply again.
    (source as Window | null)?.close();
    receive(data, client);
  });

  const channel = new BroadcastChannel(CHANNEL);
  const fromURL = readFragment();
  const inPopup = fromURL?.fragment?.startsWith(POPUP);
  channel.onmessage = ({ data }: MessageEvent<ProviderReply | string>) => {
    if (typeof data === "string") {
      if (inPopup && data === fromURL?.state) close();
    } else if (!data.code || subjectOf(data) === flow.subject) {
      // Any tab may show a refusal. Only the tab that began the flow takes a code.
      channel.postMessage(data.state);
      receive(data, flow.client);
    }
  };
  if (!fromURL) return;
  if (inPopup) {
    channel.postMessage(fromURL);
    setTimeout(async () => {
      receive(fromURL);
      if ((await finishSignIn()) === "connected") close();
    }, HAND_OVER_MS);
  } else {
    receive(fromURL);
  }
}

/** Takes the provider's answer out of the page's address, and puts the page's own fragment back. */
function readFragment(): ProviderReply | undefined {
  const found = new URLSearchParams(location.hash.slice(1));
  const [state, code, fragment] = ["state", "code", "fragment"].map(
    (name) => found.get(`tapgate_${name}`) ?? "",
  );
  if (!state) return undefined;
  history.replaceState(history.state, "", location.pathname + location.search);
  const own = new URLSearchParams(fragment).get("hash");
  // Unlike replaceState, this tells the page's router.
  if (own?.startsWith("#")) location.replace(location.href + own);
  return { state, code, fragment };
}
