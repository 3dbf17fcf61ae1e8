import type { Answer, FieldError, FileInfo, JsonObject, Tapgate } from "../../index.js";
import type { Child } from "../dom.js";
import type { Translator, Word } from "../words.js";

/** The contents of a card's controls, by input name. It outlives the controls, which a redraw replaces. */
export type Draft = Map<string, (string | boolean)[]>;

/** What the card element gives to the view for a card's type. */
export interface CardContext {
  t: Translator;
  client: Tapgate | undefined;
  /** Whether the card can be answered. */
  open: boolean;
  draft: Draft;
  answer(answer: Answer): unknown;
  /** Shows a sentence as an alert. With no word, clears it. */
  warn(word?: Word): void;
  /** A row of buttons that refuses stray taps. */
  buttons(...buttons: Child[]): HTMLElement;
  /** Registers `stop` to be called when this view is replaced, or leaves the page. */
  onRedraw(stop: () => void): void;
  /** The card's files. Their links are kept fresh. */
  files(): FileInfo[];
}

/** The content and behaviour that are particular to one type of card. */
export interface CardView {
  content: Child[];
  /** Replaces the server's title on the cards that Tapgate itself writes, which it does only in English. */
  title?: string;
  body?: string;
  /** The buttons that lead to accepting. A card without them cannot be answered here. */
  accept?: HTMLElement[];
  /** The status once accepted, such as "connected", in place of the status of the action that follows. */
  acceptedWord?: Word;
  /** The status of one of Tapgate's own notices. It is shown in place of the server's English body. */
  status?: Word;
  /** Whether the card can be dismissed without being accepted or declined. */
  dismissable?: boolean;
  /** Whether declining may give the agent a reason. */
  takesReason?: boolean;
  /** Whether the user has changed what the card's title and body describe. */
  edited?(): boolean;
  /** What the user has entered, or false after pointing out what is wrong with it. */
  values?(): JsonObject | undefined | false;
  /** Shows errors at their fields, and returns whether each had one. */
  showErrors?(errors: FieldError[]): boolean;
}
