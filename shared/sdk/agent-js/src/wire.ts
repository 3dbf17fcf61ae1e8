// What the API sends to and takes from an agent, under the API's own names.
import type { Json } from "../../web/src/json.js";
import type { Invocation as UsersInvocation } from "../../web/src/wire.js";

/** A JSON Schema for an object. Its numbers are plain, as validators expect. */
export interface InputSchema {
  type: "object";
  properties?: Record<string, object>;
  [keyword: string]: unknown;
}

/** An entry of the catalogue. */
export interface Action {
  app: string;
  action: string;
  /** A name that model APIs accept. */
  tool: string;
  name: string;
  description: string;
  input: InputSchema;
  risk: "read" | "write" | "destructive";
  /** Its inverse. */
  undo?: string;
}

export interface Proposal {
  /**
   * Makes a repeat harmless. It is scoped to the user and the conversation, and must be new for each
   * action: not every provider's tool-call id is.
   */
  key: string;
  user: string;
  app: string;
  action: string;
  /** An ExactNumber or a bigint keeps its digits. */
  args?: object;
  /** This app's actions that the model was offered. There is no Undo unless the inverse is among them. */
  offered?: readonly string[];
  /** The model's sentence for the line beside Undo. */
  say?: string;
  conversation?: string;
  turn?: string;
  project?: string;
  locale?: string;
}

export interface Invocation extends UsersInvocation {
  user: string;
  idempotency_key: string;
  /**
   * Set in the reply to `invoke` if an earlier request made the invocation, and this one ran nothing.
   * That may be the client's own try, whose reply was lost.
   */
  repeat?: boolean;
  /** For the model, with `result`. */
  message: string;
  result?: Json;
  /** Also set while a done action's files are being fetched. */
  pending?: boolean;
}

/** Whether waiting would tell more. */
export function isPending({ state, pending }: Invocation): boolean {
  return pending === true || state === "waiting" || state === "ready" || state === "running";
}
