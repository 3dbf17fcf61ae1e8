import type { FileSlot } from "../../web/src/openapi.gen.js";
import { checkArgs } from "./args.js";
import { isTransient, noReply, notFound, TapgateError } from "./error.js";
import { type Call, Http, type Options, type RequestOptions } from "./http.js";
import { backoffMs, sleep, withTimeout } from "./time.js";
import { type Action, type Invocation, isPending, type Proposal } from "./wire.js";

export interface WaitOptions extends RequestOptions {
  /** How long to wait. With none, it waits until there is an outcome. */
  timeoutMs?: number;
  /** Called with each new revision that is seen. */
  onChange?: (invocation: Invocation) => void | Promise<void>;
}

export interface Upload {
  user: string;
  project?: string;
  name: string;
  /** Its `type` is the file's media type. */
  content: Blob;
}

/** The longest that Tapgate holds a request open. */
const LONGEST_POLL_SECONDS = 20;

/**
 * An agent's client, which may be shared between users. Every request is tried again, unchanged,
 * after a lost reply or an outage. What fails for good rejects with a TapgateError.
 */
export class Tapgate {
  readonly #http: Http;

  constructor(options: Options) {
    this.#http = new Http(options);
  }

  /** The actions of every app that is on. */
  async catalogue({ signal }: RequestOptions = {}): Promise<Action[]> {
    type Page = { actions: Action[]; next_cursor?: string | null };
    const pages: Action[][] = [];
    let cursor: string | undefined;
    do {
      const page: Page = await this.#http.send("GET", "actions", {
        signal,
        query: { cursor },
        parse: JSON.parse,
      });
      pages.push(page.actions);
      cursor = page.next_cursor ?? undefined;
    } while (cursor);
    return pages.flat();
  }

  /**
   * Proposes an action, which runs at once or raises a card. The same key again gives the invocation
   * as it stands. An action that fails does not reject: see the invocation's `state`.
   */
  async invoke({ key, ...body }: Proposal, options: RequestOptions = {}): Promise<Invocation> {
    if (typeof key !== "string" || !/^\P{Cc}{1,256}$/u.test(key)) {
      throw new TapgateError("invalid_request", "a proposal needs a key of 1 to 256 bytes");
    }
    checkArgs(body.args);
    return this.#http.send("POST", "invocations", { ...options, key, body });
  }

  /** The invocation as it stands. */
  get(id: string, options: RequestOptions = {}): Promise<Invocation> {
    return this.#callInvocation("GET", id, "", options);
  }

  /**
   * Follows an invocation, from `invoke` or `get`, until it has an outcome, and retries through outages. On
   * a timeout it returns the invocation as last seen, for which `isPending` is true. The card stays open
   * after a timeout or an abort: call `withdraw` to close it.
   */
  async wait(invocation: Invocation, options: WaitOptions = {}): Promise<Invocation> {
    const { timeoutMs = Number.POSITIVE_INFINITY, onChange, blocks } = options;
    const deadline = performance.now() + timeoutMs;
    let last = invocation;
    await withTimeout(timeoutMs, options.signal, async (signal) => {
      while (isPending(last) && !signal.aborted && performance.now() < deadline) {
        const seconds = Math.min(Math.ceil((deadline - performance.now()) / 1000), LONGEST_POLL_SECONDS);
        const query = { wait: String(Math.max(seconds, 1)) };
        const { revision } = last;
        try {
          last = await this.#callInvocation("GET", last.id, "", { blocks, signal, query });
        } catch (error) {
          if (!(error instanceof TapgateError && isTransient(error))) throw error;
          await sleep(Math.max(error.retryAfterMs, backoffMs(2)), signal);
        }
        if (last.revision !== revision) await onChange?.(last);
      }
    });
    if (isPending(last) && options.signal?.aborted) throw noReply(options.signal.reason);
    return last;
  }

  /** Takes back a proposal that has not been sent. Once it has, the error's code is "already_claimed". */
  withdraw(id: string, options: RequestOptions = {}): Promise<Invocation> {
    return this.#callInvocation("POST", id, "/withdraw", options);
  }

  /** Yields a user's invocations, newest first, and fetches pages as they are needed. */
  async *history(
    { user, conversation, app }: { user: string; conversation?: string; app?: string },
    options: RequestOptions = {},
  ): AsyncGenerator<Invocation> {
    type Page = { invocations: Invocation[]; next_cursor: string | null };
    let cursor: string | undefined;
    do {
      const query = { user, conversation, app, cursor };
      const page: Page = await this.#http.send("GET", "invocations", { ...options, query });
      yield* page.invocations;
      cursor = page.next_cursor ?? undefined;
    } while (cursor);
  }

  /** Stores a file, and gives the id to pass as a file argument. */
  async upload({ content, ...file }: Upload, { signal }: RequestOptions = {}): Promise<string> {
    const body = { ...file, media_type: content.type || undefined, size: content.size };
    const { id, upload } = await this.#http.send<FileSlot>("POST", "files", { signal, body });
    await this.#http.put({ ...upload, body: content }, signal);
    return id;
  }

  /**
   * Calls a route of one invocation. The id may come from a model, so it is checked before it goes in a
   * path.
   */
  async #callInvocation(method: string, id: string, suffix: string, call: Call): Promise<Invocation> {
    if (typeof id !== "string" || !/^[\w-]+$/.test(id)) throw notFound();
    return this.#http.send(method, `invocations/${id}${suffix}`, call);
  }
}
