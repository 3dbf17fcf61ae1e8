import type { Block } from "../../web/src/wire.js";
import { checkArgs, parseArgs } from "./args.js";
import type { Tapgate } from "./client.js";
import { notFound, TapgateError } from "./error.js";
import { fingerprintOf, keyOf } from "./key.js";
import {
  errorOutcome,
  invocationOutcome,
  MAYBE_REPEATED,
  type Outcome,
  REPEATED,
  WAIT_TOOL,
} from "./outcome.js";
import { UnsettledKeys } from "./unsettled-keys.js";
import type { Action, InputSchema, Invocation } from "./wire.js";

/** What the host knows of one turn of a conversation. The model can set none of it. */
export interface Turn {
  user: string;
  conversation?: string;
  /**
   * Distinguishes this turn's calls from an earlier turn's that have the same ids. Keep it when you replay
   * the turn after a crash, so that nothing runs twice.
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
  /** How much of a result the model gets: 50,000 by default. The outcome's `invocation` has all of it. */
  maxResultBytes?: number;
}

/** An action as an agent loop wants it. */
export interface Tool {
  name: string;
  description: string;
  input: InputSchema;
  /**
   * Takes the id and the arguments of the model's tool call. Pass the arguments as JSON text to keep their
   * digits. A refusal or an outage resolves to an Outcome and does not reject, because a model that is
   * shown an exception tends to call again under a new id.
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
      call: (id, args, signal) =>
        box.call({ action, inverse, takesSay }, id ?? "", args, signal).catch(outcomeOrThrow),
    };
  });
  return actions.concat({
    name: WAIT_TOOL,
    description:
      "Wait for a call that was not finished, and return its outcome. " +
      "If it is still not finished, nothing has changed: wait again, or tell the user.",
    input: { type: "object", properties: { invocation_id: { type: "string" } }, required: ["invocation_id"] },
    call: (_, args, signal) => box.wait(args, signal).catch(outcomeOrThrow),
  });
}

/**
 * Turns a TapgateError into an Outcome. Any other error is a bug in the host's code, thrown before anything
 * was sent.
 */
function outcomeOrThrow(error: unknown): Outcome {
  if (error instanceof TapgateError) return errorOutcome(error);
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
  readonly #keys = new UnsettledKeys();

  constructor(client: Tapgate, turn: Turn) {
    this.#client = client;
    this.#turn = turn;
  }

  async call(offer: Offer, id: string, input: unknown, signal?: AbortSignal): Promise<Outcome> {
    const { app, action, risk } = offer.action;
    const { user, conversation, id: turn, project, locale, blocks } = this.#turn;
    const whole = parseArgs(input);
    const { _say, ...rest } = whole;
    const args = offer.takesSay ? rest : whole;
    const say = offer.takesSay && typeof _say === "string" ? _say : undefined;
    // Tapgate checks `offered` only for the inverse, so the other actions are left out.
    const offered = offer.inverse ? [offer.inverse] : undefined;
    checkArgs(args); // before the fingerprint, which recurses into them
    const proposal = { user, app, action, args, offered, say, conversation, turn, project, locale };
    const fingerprint = await fingerprintOf(proposal);
    let { key, reused } = this.#keys.take(await keyOf(id, proposal), fingerprint);

    let resent = false;
    const onLost = (): void => {
      resent = true;
    };
    const propose = (): Promise<Invocation> =>
      this.#client.invoke({ ...proposal, key }, { blocks, signal, onLost }).catch((error) => {
        if (error instanceof TapgateError && error.inDoubt) this.#keys.hold(key, fingerprint);
        throw error;
      });
    let first = await propose();
    let repeatNote = "";
    if (first.repeat && risk === "read" && (first.state === "done" || first.state === "failed")) {
      // The earlier read's result may be stale, and a read is safe to run again.
      this.#keys.releaseIfSettled(first, key);
      key = crypto.randomUUID();
      first = await propose();
    } else if (first.repeat && (reused || !resent)) {
      repeatNote = REPEATED;
    } else if (first.repeat && !turn) {
      repeatNote = MAYBE_REPEATED; // the earlier request was this call's lost try, or an earlier turn's call
    }
    const outcome = await this.#awaitOutcome(first, signal, repeatNote);
    this.#keys.hold(key, fingerprint);
    this.#keys.releaseIfSettled(outcome.invocation ?? first, key);
    return outcome;
  }

  /** Waits for an invocation that the model names, but only if it belongs to the turn's user. */
  async wait(input: unknown, signal?: AbortSignal): Promise<Outcome> {
    const { user, conversation = "", blocks } = this.#turn;
    const first = await this.#client
      .get(String(parseArgs(input).invocation_id), { blocks, signal })
      .catch((error) => {
        throw error.code === "not_found" ? notFound() : error;
      });
    if (first.user !== user) throw notFound();
    const outcome = await this.#awaitOutcome(first, signal);
    if ((first.conversation ?? "") === conversation) {
      this.#keys.releaseIfSettled(outcome.invocation ?? first, first.idempotency_key);
    }
    return outcome;
  }

  /**
   * Waits for the outcome. If the wait or `onBlocks` fails, the model still gets the last state that was
   * seen.
   */
  async #awaitOutcome(first: Invocation, signal?: AbortSignal, repeatNote = ""): Promise<Outcome> {
    const { blocks, onBlocks, maxResultBytes, waitMs: timeoutMs = 20_000 } = this.#turn;
    let last = first;
    const onChange = async (invocation: Invocation): Promise<void> => {
      last = invocation;
      if (invocation.blocks.length) await onBlocks?.(invocation.blocks, invocation);
    };
    try {
      await onChange(first);
      return invocationOutcome(
        await this.#client.wait(first, { blocks, signal, timeoutMs, onChange }),
        repeatNote,
        maxResultBytes,
      );
    } catch (error) {
      return { ...invocationOutcome(last, repeatNote, maxResultBytes), error };
    }
  }
}
