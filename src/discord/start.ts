// Starts the Discord door, if the config asks for it, and again whenever that part of the config changes.

import { once } from "node:events";
import { statSync } from "node:fs";
import { join } from "node:path";
import type { Resident } from "../app/resident.ts";
import { loadHomeConfig } from "../config/load.ts";
import type { HomeConfig } from "../config/schema.ts";
import { messageOf } from "../core/errors.ts";
import { DEFAULT_LIMITS } from "../core/settings.ts";

const LOOK_MS = 2000;

/** Resolves when `stop` aborts, and never rejects. */
export async function serveDiscord(resident: Resident): Promise<void> {
  const { context, stop } = resident;
  let changed = new AbortController();
  let config: HomeConfig | undefined;
  let loaded: number | undefined | null = null;
  const look = (): void => {
    try {
      const stamp = statSync(join(context.home, "config.json"), { throwIfNoEntry: false })?.mtimeMs;
      if (stamp === loaded) return;
      loaded = stamp;
      const before = config?.discord;
      config = loadHomeConfig(context.home);
      if (JSON.stringify(config.discord) !== JSON.stringify(before)) changed.abort();
    } catch {} // the host tells of a bad config, and the last good one stays in use
  };
  look();
  const timer = setInterval(look, LOOK_MS);
  while (!stop.aborted) {
    changed = new AbortController();
    const signal = AbortSignal.any([stop, changed.signal]);
    if (config?.discord) {
      const { discord, limits } = config;
      await import("./duty.ts")
        .then(({ keepDuty }) => keepDuty(resident, discord, limits.leaseSeconds ?? DEFAULT_LIMITS.leaseSeconds, signal))
        .catch((error: unknown) => resident.host().notice(`Discord: ${messageOf(error)} [DISCORD_FAILED]`));
    }
    if (!signal.aborted) await once(signal, "abort");
  }
  clearInterval(timer);
}
