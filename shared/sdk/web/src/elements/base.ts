import type { Tapgate } from "../index.js";
import { type Child, fill, h, lineage } from "./dom.js";
import card from "./styles/card.css";
import controls from "./styles/controls.css";
import inbox from "./styles/inbox.css";
import line from "./styles/line.css";
import theme from "./styles/theme.css";
import { type Dictionary, type Voice, voice } from "./words.js";

export interface Settings {
  /** The client of every element that is not given its own. */
  client?: Tapgate;
  /** Replaces the elements' own words, or adds a language. */
  words?: Dictionary;
  /** How a connect card reaches the provider. A popup by default; where it is blocked, the page itself goes. */
  connect?: "popup" | "redirect";
}

export const settings: Settings = {};

/** The elements that are on the page. */
export const mounted = new Set<TapgateElement>();

/** Every client that is in use. */
export function clients(): Set<Tapgate | undefined> {
  return new Set([settings.client, ...[...mounted].map((element) => element.client)]);
}

let sheet: CSSStyleSheet | undefined;

// A server that renders React imports this too, and has no DOM.
const Base = (globalThis.HTMLElement ?? Object) as typeof HTMLElement;

export abstract class TapgateElement extends Base {
  protected root = this.attachShadow({ mode: "open" });
  /** Set before each `start`. */
  protected t!: Voice;
  #client: Tapgate | undefined;
  #stops: (() => void)[] = [];
  #cancelAlarm: (() => void) | undefined;
  #due = false;
  /** The client and the words that it was last drawn with. */
  #drawnWith: unknown[] = [];

  constructor() {
    super();
    // A constructed sheet is shared by every element, and a strict Content-Security-Policy allows it.
    if (!sheet) {
      sheet = new CSSStyleSheet();
      sheet.replaceSync(theme + controls + card + line + inbox);
    }
    this.root.adoptedStyleSheets = [sheet];
  }

  get client(): Tapgate | undefined {
    return this.#client ?? settings.client;
  }

  set client(client: Tapgate | undefined) {
    this.#client = client;
    this.refresh();
  }

  connectedCallback(): void {
    // A property that was set before the element was defined hides its setter.
    for (const name of ["client", "block", "preview"]) {
      if (!Object.hasOwn(this, name)) continue;
      const value = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
    mounted.add(this);
    this.restart();
  }

  disconnectedCallback(): void {
    mounted.delete(this);
    this.#stop();
  }

  attributeChangedCallback(_: string, before: string | null, after: string | null): void {
    if (before !== after) this.restart();
  }

  /** Draws afresh only if its client, language or words have changed. */
  refresh(): void {
    if (this.#surroundings().some((now, i) => now !== this.#drawnWith[i])) this.restart();
  }

  #surroundings(): [language: string, words: string, client: Tapgate | undefined] {
    const spoken = [...lineage(this)].find((element) => element.getAttribute("lang"));
    return [spoken?.getAttribute("lang") ?? navigator.language, JSON.stringify(settings.words), this.client];
  }

  /** Draws afresh, once however many things change together. */
  restart(): void {
    if (this.#due) return;
    this.#due = true;
    queueMicrotask(() => {
      this.#due = false;
      this.#stop();
      if (!this.isConnected) return;
      const surroundings = this.#surroundings();
      this.#drawnWith = surroundings;
      this.t = voice(surroundings[0], settings.words);
      this.show();
      this.start(this.client);
    });
  }

  /** Draws into the empty element, and subscribes to what it needs. */
  protected abstract start(client: Tapgate | undefined): void;

  /** Has `stop` called when the element leaves the page or starts again. */
  protected untilStopped(stop: () => void): void {
    this.#stops.push(stop);
  }

  /** Sets the element's one alarm, by the server's clock. With no time, clears it. */
  protected alarm(time?: string, ring?: () => void): void {
    this.#cancelAlarm?.();
    this.#cancelAlarm = time && ring ? this.client?.clock.at(time, ring) : undefined;
  }

  protected show(...children: Child[]): void {
    fill(this.root, ...children);
  }

  protected showUnavailable(): void {
    this.show(h("p", "plain", this.t("unavailable")));
  }

  protected read(attribute: string): string {
    return this.getAttribute(attribute) ?? "";
  }

  /** Runs `change`. If that takes away what had the focus, `refuge` gets it. */
  protected keepingFocus(refuge: HTMLElement, change: () => void): void {
    const focused = this.root.activeElement;
    change();
    if (focused && (!focused.isConnected || focused.closest("[hidden]")))
      refuge.focus({ preventScroll: true });
  }

  #stop(): void {
    this.alarm();
    for (const stop of this.#stops.splice(0)) stop();
  }
}
