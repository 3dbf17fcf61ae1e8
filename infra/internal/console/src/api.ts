import { type FieldError, parseJSON, stringifyJSON } from "@tapgate/web";
import type { Action, App } from "./wire.js";

const KEY_ITEM = "tapgate.admin-key";

/** The key lasts as long as the tab, and no other tab can read it. */
export const session = {
  key: (): string => sessionStorage.getItem(KEY_ITEM) ?? "",
  signIn: (key: string): void => sessionStorage.setItem(KEY_ITEM, key),
  signOut(): void {
    sessionStorage.removeItem(KEY_ITEM);
    dispatchEvent(new Event("signout"));
  },
};

/** An error to show to the admin, from the server or from a form. */
export class Refusal extends Error {
  readonly status: number;
  readonly fields: FieldError[];

  constructor(detail: string, status = 0, fields: FieldError[] = []) {
    super(detail);
    this.status = status;
    this.fields = fields;
  }
}

/** A request that got no answer from Tapgate itself. */
class NoAnswer extends Refusal {}

/** Whether the error came from a request, and not from a check in a form. */
export function isFromServer(error: unknown): boolean {
  return error instanceof NoAnswer || (error instanceof Refusal && error.status !== 0);
}

export function isConflict(error: unknown): boolean {
  return error instanceof Refusal && error.status === 409;
}

/** A tag for paths and queries, in which each value stays one segment. */
export function path(literals: TemplateStringsArray, ...values: string[]): string {
  return String.raw(literals, ...values.map(encodeURIComponent));
}

/**
 * API Gateway decodes a path and cuts it at a "?", and a browser resolves "..", so either could turn a request about
 * one thing into a request about another. No id that a path carries needs escaping.
 */
function checkPath(route: string): void {
  const segments = route.replace(/\?.*/, "").split("/");
  const unsafe = segments.find((segment) => !/^[\w.-]+$/.test(segment) || /^\.\.?$/.test(segment));
  if (unsafe === undefined) return;
  const typed = decodeURIComponent(unsafe);
  throw new Refusal(`“${typed}” cannot be an id or a name. Use letters, digits, hyphens and underscores.`);
}

interface Options {
  /** Refuse to replace what is there. */
  create?: boolean;
  /** Refuse if what the admin saw has changed or gone since. */
  revision?: string;
  /** The request changes nothing, whatever its method. */
  reads?: boolean;
  key?: string;
}

/** Longer than the gateway's own timeout. */
const TIMEOUT_MS = 40_000;

/** Calls a route under /v1. A string is sent as it is, and any other body as JSON. */
export async function request<Reply>(
  method: string,
  route: string,
  body?: unknown,
  { create, revision, reads = method === "GET", key }: Options = {},
): Promise<Reply> {
  checkPath(route);
  const unknownNote = reads ? "" : " The change may or may not have been made.";
  const lost = (): never => {
    throw new NoAnswer(`No answer came from Tapgate.${unknownNote}`);
  };
  const bearer = key ?? session.key();
  const reply = await fetch(`v1/${route}`, {
    method,
    headers: {
      Authorization: `Bearer ${bearer}`,
      ...(create && { "If-None-Match": "*" }),
      ...(revision && { "If-Match": `"${revision}"` }),
    },
    body: body === undefined || typeof body === "string" ? body : stringifyJSON(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(lost);
  const isJSON = reply.headers.get("Content-Type")?.includes("json");
  const value = isJSON ? parseJSON(await reply.text().catch(lost)) : undefined;
  if (reply.ok) return value as Reply;
  // A 401 that arrives after a sign-out must not clear the sign-in form, or end the next session.
  if (reply.status === 401 && !key && bearer && bearer === session.key()) session.signOut();
  const problem = value as { detail?: string; errors?: FieldError[] } | undefined;
  const detail =
    problem?.detail ?? `Tapgate answered ${reply.status}.${reply.status >= 500 ? unknownNote : ""}`;
  throw new Refusal(detail, reply.status, problem?.errors);
}

export function get<Reply>(route: string): Promise<Reply> {
  return request("GET", route);
}

export async function listApps(): Promise<App[]> {
  return (await get<{ apps: App[] }>("admin/apps")).apps;
}

export async function listActions(app: string): Promise<Action[]> {
  return (await get<{ actions: Action[] }>(path`admin/apps/${app}/actions`)).actions;
}

export function appWithActions(id: string): Promise<[App, Action[]]> {
  return Promise.all([get<App>(path`admin/apps/${id}`), listActions(id)]);
}

export function actionOf(app: App, actions: Action[], id: string): Action {
  const action = actions.find((other) => other.id === id);
  if (!action) throw noAction(app, id);
  return action;
}

export function noAction(app: App, id: string): Refusal {
  return new Refusal(`${app.name} has no action ${id}.`);
}
