// The API's types that the SDK exports. To change one, edit docs/openapi.yaml and run `make api-types`.
import type { Block, Card, Invocation, Undo } from "./openapi.gen.js";

export type {
  ActionDone,
  Answer,
  Argument,
  Block,
  Card,
  CardProps,
  Caveat,
  ConfirmCard,
  ConnectCard,
  ConsentCard,
  ErrorCode,
  Field,
  FieldError,
  File as FileInfo,
  FormCard,
  GalleryCard,
  Handout as Claim,
  Invocation,
  LinkCard,
  MarkdownNode,
  NoticeCard,
  Party,
  State as InvocationState,
  Undo,
} from "./openapi.gen.js";

export type UndoState = Undo["state"];

/** The details of an outcome. Show `error` to the user only if `error_code` is `refused`. */
export type Remarks = Pick<Undo, "caveat" | "error" | "error_code">;

export interface Answered {
  card: Card | undefined;
  /** Not given to a panel. */
  invocation?: Invocation;
  /** Where to send the user after accepting a connect card. */
  authorize_url?: string;
}

// The type makes the compiler ask for an entry when the API gains a block type.
const IS_CARD: { [Each in Block as Each["type"]]: Each extends Card ? true : false } = {
  action_done: false,
  confirm_card: true,
  form_card: true,
  link_card: true,
  connect_card: true,
  consent_card: true,
  notice_card: true,
  gallery_card: true,
};

/** The block types that this build draws. */
export const BLOCKS: readonly string[] = Object.keys(IS_CARD);

export function isCard(block: Block): block is Card {
  return IS_CARD[block.type] === true;
}
