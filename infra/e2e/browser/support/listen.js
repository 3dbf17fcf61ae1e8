import { once } from "node:events";
import { createServer } from "node:http";

/** Serves `handler` on a free loopback port. */
export async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  return {
    url: `http://127.0.0.1:${port}`,
    /** Serves again after `close`. */
    reopen: () => once(server.listen(port, "127.0.0.1"), "listening"),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
