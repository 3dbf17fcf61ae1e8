import type { Answer, FieldError, FileInfo, JsonObject, Tapgate } from "../../index.js";
import type { Child } from "../dom.js";
import type { Voice, Word } from "../words.js";

/** What is in a card's controls, by input. It outlives the controls, which a change of language replaces. */
export type Draft = Map<string, (string | boolean)[]>;

/** What a card's frame lends to the part that is particular to its type. */
export interface Frame {
  t: Voice;
  client: Tapgate | undefined;
  /** Whether the card can be answered. */
  open: boolean;
  draft: Draft;
  answer(answer: Answer): unknown;
  /** Shows a sentence as an alert. With no word, clears it. */
  warn(word?: Word): void;
  /** A row of buttons that refuses stray taps. */
  buttons(...buttons: Child[]): HTMLElement;
  /** Has `stop` called when this part is replaced, or leaves the page. */
  untilRedrawn(stop: () => void): void;
  /** The card's files. Their links are kept fresh. */
  files(): FileInfo[];
}

export interface Part {
  content: Child[];
  /** In place of the server's, on the cards that Tapgate itself words in English. */
  title?: string;
  body?: string;
  /** The buttons that lead to accepting. A card without them cannot be answered here. */
  accept?: HTMLElement[];
  /** What accepting did, where that holds whether or not the action goes on. */
  granted?: Word;
  /** For Tapgate's own notice: its status, which stands in for the server's body. */
  status?: Word;
  /** Whether the card can be put aside without a yes or a no. */
  dismissable?: boolean;
  /** Whether declining may give the agent a reason. */
  reasoned?: boolean;
  /** Whether the user has changed what the card's title and body describe. */
  edited?(): boolean;
  /** What the user has entered, or false after pointing out what is wrong with it. */
  entered?(): JsonObject | undefined | false;
  /** Shows errors at their fields, and returns whether each had one. */
  blame?(errors: FieldError[]): boolean;
}
