// Tells a process that stays when anything in the store has changed, at almost no cost while nothing does.

import { watch } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Feed } from "./feed.ts";
import { Wakeup } from "./watch.ts";

/** A write to the store's folder comes a moment before its commit can be read, so looks slow down only by degrees. */
const LOOK_MS = { quick: 15, blind: 60, slow: 10_000 };
const SLOWING = 0.25;

export class ChangeSignal {
  readonly #listeners = new Set<() => void>();

  /** Returns the function that stops it. */
  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Resolves when `stop` aborts. */
  async run(feed: Feed, home: string, stop: AbortSignal): Promise<void> {
    const wakeup = new Wakeup();
    let writtenAt = Number.NEGATIVE_INFINITY;
    let slowest = LOOK_MS.slow;
    const pause = (): number => Math.min(Math.max((performance.now() - writtenAt) * SLOWING, LOOK_MS.quick), slowest);
    const written = (): void => {
      if (pause() > LOOK_MS.quick) wakeup.wake();
      writtenAt = performance.now();
    };
    const blind = (): void => {
      slowest = LOOK_MS.blind;
    };
    const unlisten = feed.listen(wakeup.wake);
    try {
      if (!unlisten) watch(home, { signal: stop }, written).on("error", blind);
    } catch {
      blind(); // the system has no watches left
    }
    stop.addEventListener("abort", wakeup.wake);
    try {
      for (let last = -1; !stop.aborted; ) {
        const head = await feed.head();
        if (head !== last) for (const listener of this.#listeners) listener();
        last = head;
        // A busy team commits more often than anyone needs to look.
        if (unlisten) await sleep(LOOK_MS.quick);
        await wakeup.wait(pause());
      }
    } finally {
      unlisten?.();
    }
  }
}
