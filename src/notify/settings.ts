// The targets and quiet hours as config.json has them now, and the outbox's knowledge of those targets.

import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "../app/process/context.ts";
import { loadHomeConfig } from "../config/load.ts";
import type { TargetConfig } from "../config/notify.ts";
import type { HomeConfig } from "../config/schema.ts";
import { configStamp } from "../config/watch.ts";
import { hasCode } from "../core/errors.ts";
import { OWN_HOME } from "../store/outbox.ts";
import type { Store } from "../store/store.ts";
import { quietHours } from "../system/quiet-hours.ts";
import { machineIdOf } from "../system/shared-store.ts";

export interface Settings {
  targets: Map<string, TargetConfig>;
  agents: HomeConfig["agents"];
  timeZone: string | undefined;
  quietUntil(now: number): number | null;
}

/** An editor may empty a file before it writes it, which must not cost a target what it is owed. */
const STEADY_MS = 1000;

export function loadSettings(home: string): Settings {
  const { notify: { targets = {}, quiet, timeZone } = {}, agents } = loadHomeConfig(home);
  const quietUntil = quiet ? quietHours(quiet, timeZone) : () => null;
  return { targets: new Map(Object.entries(targets)), agents, timeZone, quietUntil };
}

/** The name by which the outbox knows this home. */
function homeIn({ shared }: Store, { home }: Context): string {
  return shared ? machineIdOf(home) : OWN_HOME;
}

export function subscribe(context: Context, store: Store, { targets }: Settings): Promise<void> {
  return store.outbox.subscribe(homeIn(store, context), [...targets.keys()]);
}

/** The same object for as long as the file is unchanged. A config that has become bad leaves the last good one. */
export function followSettings(context: Context, store: Store): () => Promise<Settings> {
  const stampNow = (): string => configStamp(context.home);
  let known: { stamp: string; settings: Settings } | undefined;
  return async () => {
    for (let stamp = stampNow(); stamp !== known?.stamp; stamp = stampNow()) {
      let settings: Settings;
      try {
        settings = loadSettings(context.home);
      } catch (error) {
        if (!known || !hasCode(error, "BAD_CONFIG")) throw error;
        known.stamp = stamp;
        continue;
      }
      const had = await store.outbox.targetsOf(homeIn(store, context));
      if (had.some((name) => !settings.targets.has(name))) {
        await sleep(STEADY_MS);
        if (stampNow() !== stamp) continue;
      }
      await subscribe(context, store, settings);
      known = { stamp, settings };
    }
    return known.settings;
  };
}
