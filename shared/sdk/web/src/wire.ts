// What the API sends and takes, under the API's own names.
import type { ExactNumber, Json, JsonObject } from "./json.js";

export type InvocationState =
  "waiting" | "ready" | "running" | "done" | "failed" | "unknown" | "declined" | "expired" | "withdrawn";

export type UndoState = "available" | "unavailable" | "expired" | "running" | "undone" | "failed" | "unknown";

/** Why `done` or `undone` must not be told as a plain success. */
export type Caveat = "accepted" | "question_declined" | "question_expired";

/** The kind of an error. A later server may send others. */
export type ErrorCode =
  | "refused"
  | "app_error"
  | "unreachable"
  | "no_answer"
  | "invalid"
  | "changed"
  | "not_connected"
  | "other_account"
  | "unavailable"
  | "timed_out"
  | "settled";

/** What there is to say about an outcome, beyond its state. */
export interface Remarks {
  caveat?: Caveat;
  /** For a developer, in English. Only with the code `refused` is it the app's own reason, and fit to show. */
  error?: string;
  error_code?: ErrorCode;
}

export interface Undo extends Remarks {
  state: UndoState;
  until?: string;
  attempt?: number;
  /** The account that the user must connect before another tap. */
  connect_label?: string;
}

export interface Invocation extends Remarks {
  id: string;
  app: string;
  app_name: string;
  action: string;
  /** The manifest's own sentence for these arguments. Show it wherever the model's words are shown. */
  summary: string;
  args: JsonObject;
  state: InvocationState;
  /** Whether waiting would tell more, as while a finished action's files are fetched. */
  pending?: boolean;
  /** Rises with every change. */
  revision: number;
  created_at: string;
  conversation?: string;
  turn?: string;
  project?: string;
  runs?: "client";
  undo?: Undo;
  blocks: Block[];
  history: { at: string; event: string; by: string }[];
}

export interface FileInfo {
  id: string;
  name: string;
  media_type: string;
  size: number;
  url?: string;
  thumbnail_url?: string;
  /** Where it is saved. Only when one file is read or saved. */
  saved_to?: ("library" | "project")[];
  /** Why a file that an app linked to could not be fetched. */
  error?: string;
}

export interface Argument {
  name: string;
  label: string;
  value: Json;
  editable?: boolean;
}

export interface Field {
  name: string;
  label: string;
  description?: string;
  kind:
    | "text"
    | "email"
    | "uri"
    | "date"
    | "date-time"
    | "number"
    | "integer"
    | "boolean"
    | "select"
    | "multiselect";
  required?: boolean;
  default?: Json;
  options?: { value: string; label: string }[];
  min?: number | ExactNumber;
  max?: number | ExactNumber;
  /** A regular expression that a text must match. */
  pattern?: string;
}

export type MarkdownNode = string | { type: string; children?: MarkdownNode[]; url?: string; start?: number };

/** An owner of files. */
export interface Party {
  kind: "user" | "app";
  id: string;
  name: string;
}

export interface CardProps extends Remarks {
  invocation_id: string;
  action_name: string;
  app: { id: string; name: string; icon?: string };
  title: string;
  body?: string;
  revision: number;
  conversation?: string;
  /** Absent from notices and galleries, which never wait. */
  state?: "open" | "accepted" | "declined" | "cancelled" | "expired";
  expires_at?: string;
  /** Once accepted, the invocation's state. */
  outcome?: InvocationState;
  /** Once accepted and done, the invocation's undo. */
  undo?: Undo;
  /** The card that asks this one's question again, because the answer could not reach the app. */
  replaced_by?: string;
  files?: FileInfo[];
  body_nodes?: MarkdownNode[];
}

export interface BlockOf<Type extends string, Props> {
  id: string;
  type: Type;
  fallback_text: string;
  props: Props;
}

export type ActionDone = BlockOf<
  "action_done",
  { invocation_id: string; action_name: string; text: string; undo_until: string }
>;
export type ConfirmCard = BlockOf<
  "confirm_card",
  CardProps & { action_label: string; risk: "read" | "write" | "destructive"; args: Argument[] }
>;
export type FormCard = BlockOf<
  "form_card",
  CardProps & {
    fields: Field[];
    /** What was sent or, on an open card, what to fill it in with. A panel is not given it. */
    content?: JsonObject;
  }
>;
/** A panel is not given the `url`. */
export type LinkCard = BlockOf<"link_card", CardProps & { url?: string }>;
export type ConnectCard = BlockOf<"connect_card", CardProps & { label: string }>;
export type ConsentCard = BlockOf<"consent_card", CardProps & { from: Party; to: Party }>;
/** `trace` marks Tapgate's own notice of a write that ran with no card. `done` and `failed` were once `unknown`. */
export type NoticeCard = BlockOf<
  "notice_card",
  CardProps & { trace?: "unknown" | "no_undo" | "done" | "failed" }
>;
export type GalleryCard = BlockOf<"gallery_card", CardProps>;

export type Card = ConfirmCard | FormCard | LinkCard | ConnectCard | ConsentCard | NoticeCard | GalleryCard;

/** A later server may send other types. Their `fallback_text` stands in for them. */
export type Block = ActionDone | Card;

/** The block types that this build draws. */
export const BLOCKS: readonly string[] = [
  "action_done",
  "confirm_card",
  "form_card",
  "link_card",
  "connect_card",
  "consent_card",
  "notice_card",
  "gallery_card",
];

export function isCard(block: Block): block is Card {
  return block.type !== "action_done" && BLOCKS.includes(block.type);
}

export interface Answer {
  action: "accept" | "decline" | "cancel";
  /** A form's values, or edits to editable arguments. */
  content?: JsonObject;
  /** Why the user declined. The agent is told. */
  reason?: string;
}

export interface Answered {
  card: Card | undefined;
  /** Not given to a panel. */
  invocation?: Invocation;
  /** Where to send the user after accepting a connect card. */
  authorize_url?: string;
}

/** The sole right to run a client action or inverse. */
export interface Claim {
  state: "run";
  claim: string;
  app: string;
  action: string;
  args: JsonObject;
  preview?: Json;
  idempotency_key: string;
  timeout_ms: number;
}
