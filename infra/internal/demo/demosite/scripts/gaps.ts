// The client catches up on what it has seen before. What began while it had no
// socket, the page must look for itself.
import type { Tapgate } from "@tapgate/web";

const POLL_MS = 5000;
const sockets = new EventTarget();

/** The client's WebSocket. Its status will not do, which stays "live" through a short gap. */
export class WatchedSocket extends WebSocket {
  constructor(url: string | URL) {
    super(url);
    this.addEventListener("open", () => sockets.dispatchEvent(new Event("open")));
  }
}

/** Calls `read` now, after each connect, and now and then while there is no socket. */
export function readAfterGaps(client: Tapgate, read: () => void): void {
  sockets.addEventListener("open", read);
  setInterval(() => client.status === "polling" && read(), POLL_MS);
  read();
}
