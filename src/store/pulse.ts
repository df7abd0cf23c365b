// Tells a process that stays when anything in the store has changed, at almost no cost while nothing does.

import { watch } from "node:fs";
import type { Feed } from "./feed.ts";
import { Bell } from "./watch.ts";

/** A write to the store's folder comes a moment before its commit can be read, so looks are quick for a while. */
const LOOK_MS = { quick: 15, slow: 1000 };
const QUICK_FOR_MS = 300;

export class Pulse {
  readonly #listeners = new Set<() => void>();

  /** Returns the function that stops it. */
  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Resolves when `stop` aborts. */
  async run(feed: Feed, home: string, stop: AbortSignal): Promise<void> {
    const bell = new Bell();
    let quickUntil = 0;
    const written = (): void => {
      if (performance.now() > quickUntil) bell.ring();
      quickUntil = performance.now() + QUICK_FOR_MS;
    };
    let watching = true;
    const blind = (): void => {
      watching = false;
    };
    try {
      watch(home, { signal: stop }, written).on("error", blind);
    } catch {
      blind(); // the system has no watches left
    }
    stop.addEventListener("abort", bell.ring);
    for (let last = -1; !stop.aborted; ) {
      const head = await feed.head();
      if (head !== last) for (const listener of this.#listeners) listener();
      last = head;
      await bell.wait(performance.now() < quickUntil ? LOOK_MS.quick : watching ? LOOK_MS.slow : 4 * LOOK_MS.quick);
    }
  }
}
