// Hears of every commit through LISTEN, on a connection of its own that it makes again when it drops.

import pg from "pg";
import type { FeedChange, Server } from "../database.ts";

export const CHANNEL = "steadyhand";
const AGAIN_MS = 1000;

export class Listener {
  readonly #config: pg.ClientConfig;
  readonly #listeners = new Set<Parameters<Server["listen"]>[0]>();
  #client: pg.Client | null = null;
  #again: NodeJS.Timeout | undefined;

  constructor(config: pg.ClientConfig) {
    this.#config = config;
  }

  readonly listen: Server["listen"] = (listener) => {
    this.#listeners.add(listener);
    if (!this.#client) this.#connect();
    return () => this.#listeners.delete(listener);
  };

  close(): void {
    clearTimeout(this.#again);
    this.#client?.connection.stream.destroy(); // a polite end would wait for a server that may be gone
    this.#client = null;
  }

  #connect(): void {
    const client = new pg.Client(this.#config);
    this.#client = client;
    const lost = (): void => {
      if (this.#client !== client) return;
      client.connection.stream.destroy();
      clearTimeout(this.#again);
      this.#again = setTimeout(() => this.#connect(), AGAIN_MS);
    };
    client.on("error", lost).on("notification", ({ payload }) => this.#tell(parse(payload)));
    client
      .connect()
      .then(() => client.query(`listen ${CHANNEL}`))
      .then(() => this.#tell(null), lost);
  }

  #tell(change: FeedChange | null): void {
    for (const listener of this.#listeners) listener(change);
  }
}

function parse(payload = ""): FeedChange | null {
  try {
    return JSON.parse(payload);
  } catch {
    return null; // somebody's own NOTIFY
  }
}
