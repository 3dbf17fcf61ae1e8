import type { Block } from "../../web/src/wire.js";
import { checkArgs, objectOf } from "./args.js";
import type { Tapgate } from "./client.js";
import { notFound, TapgateError } from "./error.js";
import { keyOf, signatureOf } from "./key.js";
import { Keyring } from "./keyring.js";
import { failed, MAYBE_REPEATED, type Outcome, REPEATED, reached, WAIT_TOOL } from "./outcome.js";
import type { Action, InputSchema, Invocation } from "./wire.js";

/** What the host knows of one turn of a conversation. The model can set none of it. */
export interface Turn {
  user: string;
  conversation?: string;
  /**
   * Tells this turn's calls from an earlier turn's that have the same ids. Keep it when you replay the
   * turn after a crash, so that nothing runs twice.
   */
  id?: string;
  project?: string;
  locale?: string;
  /** The block types that this user's build draws. With none, every write waits on a card. */
  blocks?: readonly string[];
  /**
   * Given all of an invocation's blocks before a call waits, and again when they may have changed.
   * Send them to the user's screen.
   */
  onBlocks?: (blocks: Block[], invocation: Invocation) => unknown;
  /** How long a call waits for its outcome before it tells the model that there is none yet: 20 s by default. */
  waitMs?: number;
}

/** An action as an agent loop wants it. */
export interface Tool {
  name: string;
  description: string;
  input: InputSchema;
  /**
   * Takes the id and the arguments of the model's tool call. As JSON text, they keep their digits. No
   * refusal or outage rejects, because a model that is shown an error tends to call again under a new id.
   */
  call(id: string | undefined, args: unknown, signal?: AbortSignal): Promise<Outcome>;
}

const SAY = {
  type: "string",
  description:
    "Optional. One sentence, in the user's language, that tells them this was done. It is shown beside an Undo " +
    "button, if every number in it is one that a tool returned. {{result.name}} quotes this call's result.",
};

/**
 * Turns actions of the catalogue into the tools of one turn, and adds wait_for_invocation. Offer the model
 * all that it returns. To offer fewer, pass fewer: a write whose inverse is left out has no Undo, and waits
 * on a card.
 */
export function tools(client: Tapgate, catalogue: readonly Action[], turn: Turn): Tool[] {
  const box = new Toolbox(client, turn);
  const offered = new Set(catalogue.map(({ app, action }) => `${app}/${action}`));
  const actions = catalogue.map((action): Tool => {
    const { app, undo, input } = action;
    const inverse = undo && offered.has(`${app}/${undo}`) ? undo : undefined;
    const takesSay = inverse !== undefined && input.properties?._say === undefined;
    return {
      name: action.tool,
      description: action.description,
      input: takesSay ? { ...input, properties: { ...input.properties, _say: SAY } } : input,
      call: (id, args, signal) => box.call({ action, inverse, takesSay }, id ?? "", args, signal).catch(told),
    };
  });
  return actions.concat({
    name: WAIT_TOOL,
    description:
      "Wait for a call that was not finished, and return its outcome. " +
      "If it is still not finished, nothing has changed: wait again, or tell the user.",
    input: { type: "object", properties: { invocation_id: { type: "string" } }, required: ["invocation_id"] },
    call: (_, args, signal) => box.wait(args, signal).catch(told),
  });
}

/** Any other error is a fault in the host's code, from before anything was sent. */
function told(error: unknown): Outcome {
  if (error instanceof TapgateError) return failed(error);
  throw error;
}

interface Offer {
  action: Action;
  inverse: string | undefined;
  takesSay: boolean;
}

class Toolbox {
  readonly #client: Tapgate;
  readonly #turn: Turn;
  readonly #keys = new Keyring();

  constructor(client: Tapgate, turn: Turn) {
    this.#client = client;
    this.#turn = turn;
  }

  async call(offer: Offer, id: string, input: unknown, signal?: AbortSignal): Promise<Outcome> {
    const { app, action, risk } = offer.action;
    const { user, conversation, id: turn, project, locale, blocks } = this.#turn;
    const whole = objectOf(input);
    const { _say, ...rest } = whole;
    const args = offer.takesSay ? rest : whole;
    const say = offer.takesSay && typeof _say === "string" ? _say : undefined;
    // The inverse is the only one that Tapgate looks for.
    const offered = offer.inverse ? [offer.inverse] : undefined;
    checkArgs(args); // before the signature, which walks them
    const proposal = { user, app, action, args, offered, say, conversation, turn, project, locale };
    const signature = await signatureOf(proposal);
    let { key, again } = this.#keys.take(await keyOf(id, proposal), signature);

    let resent = false;
    const onLost = (): void => {
      resent = true;
    };
    const propose = (): Promise<Invocation> =>
      this.#client.invoke({ ...proposal, key }, { blocks, signal, onLost }).catch((error) => {
        if (error instanceof TapgateError && error.inDoubt) this.#keys.hold(key, signature);
        throw error;
      });
    let first = await propose();
    let repeatNote = "";
    if (first.repeat && risk === "read" && (first.state === "done" || first.state === "failed")) {
      // What it read then may be stale, and reading again changes nothing.
      this.#keys.releaseIfSettled(first, key);
      key = crypto.randomUUID();
      first = await propose();
    } else if (first.repeat && (again || !resent)) {
      repeatNote = REPEATED;
    } else if (first.repeat && !turn) {
      repeatNote = MAYBE_REPEATED; // it met its own lost try, or else an earlier turn's call
    }
    const outcome = await this.#conclude(first, signal, repeatNote);
    this.#keys.hold(key, signature);
    this.#keys.releaseIfSettled(outcome.invocation ?? first, key);
    return outcome;
  }

  /** Trusts the turn, never the model, for whose invocation may be read. */
  async wait(input: unknown, signal?: AbortSignal): Promise<Outcome> {
    const { user, conversation = "", blocks } = this.#turn;
    const first = await this.#client
      .get(String(objectOf(input).invocation_id), { blocks, signal })
      .catch((error) => {
        throw error.code === "not_found" ? notFound() : error;
      });
    if (first.user !== user) throw notFound();
    const outcome = await this.#conclude(first, signal);
    if ((first.conversation ?? "") === conversation) {
      this.#keys.releaseIfSettled(outcome.invocation ?? first, first.idempotency_key);
    }
    return outcome;
  }

  /** Whatever goes wrong from here on, what is known already is still true, and the model is told it. */
  async #conclude(first: Invocation, signal?: AbortSignal, repeatNote = ""): Promise<Outcome> {
    const { blocks, onBlocks, waitMs: timeoutMs = 20_000 } = this.#turn;
    let last = first;
    const onChange = async (invocation: Invocation): Promise<void> => {
      last = invocation;
      if (invocation.blocks.length) await onBlocks?.(invocation.blocks, invocation);
    };
    try {
      await onChange(first);
      return reached(await this.#client.wait(first, { blocks, signal, timeoutMs, onChange }), repeatNote);
    } catch (error) {
      return { ...reached(last, repeatNote), error };
    }
  }
}
