// Delivery by a command that ends, such as `run`. What it cannot deliver, it leaves to a process of its own, which
// stays only for as long as something is owed.

import { createHash } from "node:crypto";
import { join } from "node:path";
import { startInBackground } from "../app/process/background.ts";
import type { Context } from "../app/process/context.ts";
import { firstFor, type PendingNotification } from "../store/outbox.ts";
import type { Store } from "../store/store.ts";
import { tryLock } from "../system/lock.ts";
import { Deliverer, type Delivering, describeDeliveryError, type OutboxScan } from "./deliver.ts";
import { FIRST_TRIES } from "./rules/retries.ts";
import { loadSettings, type Settings } from "./settings.ts";
import { obstacleTo } from "./targets.ts";

const PATIENCE_MS = 20_000;

type CommandDelivery = Omit<Delivering, "changes">;

/** Who is still owed something when the command ends, and until when quiet hours hold it. */
export interface Undelivered {
  targets: string[];
  quietUntil: number | null;
}

/**
 * Starts to deliver, and gives the function to call when the command's own work is over. That one waits a little for
 * what `matters`, unless `stop` has aborted, and never rejects.
 */
export async function deliverMeanwhile(
  delivery: CommandDelivery,
  matters: (row: PendingNotification) => boolean,
): Promise<() => Promise<Undelivered>> {
  const { context, store, notice } = delivery;
  const patience = new AbortController();
  const stop = AbortSignal.any([delivery.stop, patience.signal]);
  const deliverer = new Deliverer({ ...delivery, stop, changes: { listen: (wake) => store.plans.onCommit(wake) } });
  // The outbox must know the targets before the first commit. If it cannot be told, the deliverer says so.
  await deliverer.settings().catch(() => {});
  let looksToGo = Number.POSITIVE_INFINITY;
  const running = deliverer.run((look) => {
    // Two more looks follow the command's work, since the first may have begun before its last commit.
    if (--looksToGo === 1) deliverer.wake();
    return looksToGo <= 0 && !look.rows.some((row) => matters(row) && mayGoSoon(row, look));
  });
  return async () => {
    looksToGo = 2;
    deliverer.wake();
    const timer = setTimeout(() => patience.abort(), PATIENCE_MS);
    await running;
    clearTimeout(timer);
    try {
      const settings = await deliverer.settings();
      const { rows, now } = await stillOwed(context, store, settings);
      // No plan's id has a full stop, so this is no plan's log.
      const logPath = join(context.home, "logs", "notify.background.log");
      if (rows.length > 0) startInBackground(context, ["notify", "deliver"], logPath).on("error", () => {});
      const targets = [...new Set(rows.filter(matters).map(({ target }) => target))];
      return { targets, quietUntil: targets.length > 0 ? settings.quietUntil(now) : null };
    } catch (error) {
      notice(describeDeliveryError(error));
      return { targets: [], quietUntil: null };
    }
  };
}

function mayGoSoon(row: PendingNotification, { rows, now, quietUntil }: OutboxScan): boolean {
  const { tries, due_at } = firstFor(rows, row.target) ?? row;
  return quietUntil === null && tries < FIRST_TRIES && due_at - now < PATIENCE_MS;
}

async function stillOwed(
  { env }: Context,
  store: Store,
  { targets }: Settings,
): Promise<{ rows: PendingNotification[]; now: number }> {
  const { rows, now } = await store.outbox.unsent();
  const reachable = [...targets].flatMap(([name, target]) => (obstacleTo(target, env) ? [] : name));
  return { now, rows: rows.filter(({ state, target }) => state === "owed" && reachable.includes(target)) };
}

/** Resolves when nothing is owed any more, or at once if a process with the same addresses is at it already. */
export async function deliverTheRest(delivery: CommandDelivery): Promise<void> {
  const { context, store, stop } = delivery;
  const deliverer = new Deliverer({ ...delivery, changes: { listen: () => () => {} } }, { eager: false });
  const { targets } = loadSettings(context.home);
  const addresses = [...targets.values()].flatMap(({ urlEnv }) => (urlEnv ? (context.env[urlEnv] ?? "") : []));
  const digest = createHash("sha256").update(addresses.join("\n")).digest("hex").slice(0, 4);
  // It looks again without the lock, since one that came for the lock meanwhile has left.
  while (!stop.aborted && (await stillOwed(context, store, await deliverer.settings())).rows.length > 0) {
    const lock = tryLock(join(context.home, "locks", `notify-${digest}`));
    if (!lock) return;
    await deliverer.run(({ rows }) => rows.length === 0).finally(lock.release);
  }
}
