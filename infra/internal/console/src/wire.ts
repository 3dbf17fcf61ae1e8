// What the admin API sends, under its own names.
import type { ActionDone, ConfirmCard, FieldError, Invocation, Json, JsonObject } from "@tapgate/web";

export interface App {
  id: string;
  name: string;
  revision: string;
  icon?: string;
  off: boolean;
  action_count: number;
  secrets: string[];
  missing_secrets: string[];
  /** The ids of the actions that have undo_failed. */
  undo_failed: string[];
  overlap_until?: string;
  manifest?: JsonObject;
}

export type Risk = "read" | "write" | "destructive";

export type Schema = JsonObject & { properties?: Record<string, JsonObject>; required?: string[] };

/** An action as a manifest writes it. */
export interface Definition {
  id: string;
  name?: string;
  description?: string;
  risk?: Risk;
  input?: Schema;
  confirm?: "always" | { title?: string; body?: string; action?: string };
  confirmTemplate?: string;
  undo?: { action: string; args: Record<string, string> };
  http?: { method: string; url: string; headers?: Record<string, string>; body?: Json; failIf?: Json };
  account?: string;
  preview?: string;
  runs?: "server" | "client";
  /** Saved along with a console action. */
  inverse?: Definition;
}

export interface Safety {
  asks: "always" | "sometimes" | "never";
  summary: string;
  reasons: string[];
}

export interface Action {
  id: string;
  name: string;
  revision: string;
  risk: Risk;
  source: "manifest" | "console";
  confirm: "always" | null;
  safety: Safety;
  /** Under this manifest, a result did not give the inverse its arguments. */
  undo_failed: boolean;
  definition: Definition;
}

export interface Preview {
  card: ConfirmCard;
  line?: ActionDone;
  safety: Safety;
  args_errors: FieldError[];
  findings: { action: string; severity: "error" | "warning"; detail: string }[];
}

export interface Key {
  id: string;
  kind: "agent" | "admin";
  name?: string;
  created_at?: string;
  current: boolean;
}

export interface Webhook {
  id: string;
  url: string;
  revision: string;
  overlap_until?: string;
  failing?: { since: string; reason: string };
}

export interface AuditEntry {
  at: string;
  by: string;
  by_name?: string;
  what: string;
  subject: string;
  detail?: string;
  unconfirmed?: boolean;
}

/** An invocation as the admin sees it. */
export interface InvocationRecord extends Invocation {
  user: string;
  idempotency_key: string;
  app_idempotency_key?: string;
  result?: Json;
  message?: string;
  history: { at: string; event: string; by: string; note?: string }[];
}
