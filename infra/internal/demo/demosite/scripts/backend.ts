import { parseJSON, Tapgate } from "@tapgate/web";
import { WatchedSocket } from "./gaps.js";

export interface Session {
  token: string;
  instance: string;
  scenes: { prompt: string; shows: string }[];
}

/** Asks the demo's own server, which holds the agent key as a host's would. */
export async function ask<Reply>(route: string, request: object = {}): Promise<Reply> {
  const response = await fetch(`/_demo/${route}`, { method: "POST", body: JSON.stringify(request) });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return parseJSON(text) as Reply;
}

export async function userToken(): Promise<string> {
  return (await ask<Session>("session")).token;
}

export function userClient(): Tapgate {
  return new Tapgate({ url: location.origin, token: userToken, WebSocket: WatchedSocket });
}
