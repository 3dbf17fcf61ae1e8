// After a gap in the socket, the client reads again only what it already knows of. The page must look for
// invocations that began during the gap.
import type { Tapgate } from "@tapgate/web";

const POLL_MS = 5000;
const sockets = new EventTarget();

/**
 * A WebSocket that reports each connect. The client's status cannot, as it stays "live" through a short
 * gap.
 */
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
