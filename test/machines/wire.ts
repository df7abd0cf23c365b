// The network between a client and the test's PostgreSQL, which the test can cut.

import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

export async function wireTo(url) {
  const { port } = new URL(url);
  const sockets = new Set();
  let isCut = false;
  let isSilent = false;
  let trap = null;
  const server = createServer((client) => {
    if (isCut) return client.destroy();
    const database = connect(Number(port), "127.0.0.1");
    let deaf = false;
    for (const [socket, other] of [
      [client, database],
      [database, client],
    ]) {
      sockets.add(socket.setNoDelay());
      socket.on("error", () => {}).on("close", () => sockets.delete(socket) && other.destroy());
    }
    database.on("data", (bytes) => (deaf ? client.destroy() : client.write(bytes)));
    client.on("data", (bytes) => {
      if (isSilent) return;
      const sprung = trap?.pattern.test(bytes.toString("latin1")) ? trap : null;
      if (sprung) trap = null;
      if (sprung?.lose === "request") return client.destroy();
      deaf ||= sprung !== null;
      database.write(bytes);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const wire = {
    url: url.replace(`:${port}/`, `:${server.address().port}/`),
    cut() {
      isCut = true;
      for (const socket of sockets) socket.destroy();
    },
    /** From now on the server gets nothing, and no connection is closed. */
    silence() {
      isSilent = true;
    },
    mend() {
      isCut = false;
    },
    /** Drops the connection at the next message that matches: before the server gets the "request", or its "answer". */
    dropAt(pattern, lose) {
      trap = { pattern, lose };
    },
    get armed() {
      return trap !== null;
    },
  };
  onTestFinished(() => {
    wire.cut();
    server.close();
  });
  return wire;
}
