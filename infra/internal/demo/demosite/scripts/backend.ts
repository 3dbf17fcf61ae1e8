import { parseJSON, Tapgate } from "@tapgate/web";
import { WatchedSocket } from "./gaps.js";

export interface Session {
  token: string;
  instance: string;
  scenes: { prompt: string; shows: string }[];
}

/** Calls the demo's own backend, which holds the agent key as a host's backend would. */
export async function callBackend<Reply>(route: string, request: object = {}): Promise<Reply> {
  const response = await fetch(`/_demo/${route}`, { method: "POST", body: JSON.stringify(request) });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return parseJSON(text) as Reply;
}

export async function userToken(): Promise<string> {
  return (await callBackend<Session>("session")).token;
}

export function userClient(): Tapgate {
  return new Tapgate({ url: location.origin, token: userToken, WebSocket: WatchedSocket });
}
