// Tries targets with a message that goes past the outbox and the quiet hours.

import { randomBytes } from "node:crypto";
import { join } from "node:path";
import type { Context } from "../app/process/context.ts";
import { Failure } from "../core/errors.ts";
import type { Store } from "../store/store.ts";
import { eventOf } from "./event.ts";
import { loadSettings, subscribe } from "./settings.ts";
import { send } from "./targets.ts";

export interface Trial {
  target: string;
  type: string;
  ok: boolean;
  error: string | null;
  /** The end of what a program that failed wrote to stderr. */
  output: string | null;
}

const SAID = {
  kind: "test",
  plan: null,
  goal: null,
  title: "a test",
  text: "Notifications reach you here.",
  command: null,
} as const;

/** With no `names`, tries all. A target that works gets a fresh start with all that it is owed. */
export async function tryTargets(context: Context, store: Store, names: string[], stop: AbortSignal): Promise<Trial[]> {
  const settings = loadSettings(context.home);
  await subscribe(context, store, settings);
  const known = [...settings.targets.keys()];
  if (known.length === 0) {
    throw new Failure(
      "BAD_CONFIG",
      `There is no target to notify. Add one to ${join(context.home, "config.json")}, such as ` +
        '"notify": { "targets": { "desk": { "type": "desktop" } } }.',
    );
  }
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new Failure("BAD_USAGE", `There is no target named "${unknown}". Name one of: ${known.join(", ")}.`);

  const holder = randomBytes(4).toString("hex");
  const event = eventOf(context, settings, { id: `test:${holder}`, at: Date.now() }, SAID);
  const chosen = [...settings.targets].filter(([name]) => names.length === 0 || names.includes(name));
  return Promise.all(
    chosen.map(async ([name, target]) => {
      const miss = await send(target, event, { context, holder, stop });
      if (!miss) await store.outbox.revive(name);
      return { target: name, type: target.type, ok: !miss, error: miss?.error ?? null, output: miss?.output || null };
    }),
  );
}
