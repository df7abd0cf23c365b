// Starts the Discord door, if the config asks for it, and again whenever that part of the config changes.

import { once } from "node:events";
import type { LongRunning } from "../app/process/long-running.ts";
import { loadHomeConfig } from "../config/load.ts";
import type { HomeConfig } from "../config/schema.ts";
import { watchConfig } from "../config/watch.ts";
import { messageOf } from "../core/errors.ts";
import { DEFAULT_LIMITS } from "../core/plan/settings.ts";

/** An editor may empty a file before it writes it, which must not cost a login. */
const LOOK_MS = { afterWrite: 300, idle: 60_000 };

/** Resolves when `stop` aborts, and never rejects. */
export async function serveDiscord(runtime: LongRunning): Promise<void> {
  const { context, stop } = runtime;
  let changed = new AbortController();
  let config: HomeConfig | undefined;
  let timer: NodeJS.Timeout | undefined;
  const lookIn = (ms: number): void => {
    clearTimeout(timer);
    timer = setTimeout(look, ms);
  };
  function look(): void {
    lookIn(LOOK_MS.idle);
    try {
      const before = config?.discord;
      config = loadHomeConfig(context.home);
      if (JSON.stringify(config.discord) !== JSON.stringify(before)) changed.abort();
    } catch {} // the host tells of a bad config, and the last good one stays in use
  }
  const unwatch = watchConfig(context.home, () => lookIn(LOOK_MS.afterWrite));
  look();
  while (!stop.aborted) {
    changed = new AbortController();
    const signal = AbortSignal.any([stop, changed.signal]);
    if (config?.discord) {
      const { discord, limits } = config;
      await import("./lock-loop.ts")
        .then(({ stayConnected }) =>
          stayConnected(runtime, discord, limits.leaseSeconds ?? DEFAULT_LIMITS.leaseSeconds, signal),
        )
        .catch((error: unknown) => runtime.host().progress(`Discord: ${messageOf(error)} [DISCORD_FAILED]`));
    }
    if (!signal.aborted) await once(signal, "abort");
  }
  unwatch();
  clearTimeout(timer);
}
