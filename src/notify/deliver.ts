// Delivers what is in the outbox: in order for each target, by one process at a time, and each target on its own.

import type { Context } from "../app/process/context.ts";
import type { TargetConfig } from "../config/notify.ts";
import { watchConfig } from "../config/watch.ts";
import { messageOf } from "../core/errors.ts";
import type { ChangeSignal } from "../store/change-signal.ts";
import { thisProcessAs } from "../store/holders.ts";
import { firstFor, type PendingNotification } from "../store/outbox.ts";
import type { Store } from "../store/store.ts";
import { Wakeup } from "../store/watch.ts";
import { asOfNow, eventOf } from "./event.ts";
import { isDue } from "./rules/retries.ts";
import { followSettings, type Settings } from "./settings.ts";
import { obstacleTo, send, TRY_SECONDS } from "./targets.ts";

export interface Delivering {
  context: Context;
  store: Store;
  changes: Pick<ChangeSignal, "listen">;
  stop: AbortSignal;
  notice(text: string): void;
}

/** Timers stand still while a machine sleeps, so no wait is long. */
const LOOK_MS = { taken: 500, owed: 5000, idle: 60_000 };
/** A try that is cut short may arrive twice, so one that is under way gets a moment to end. */
const GRACE_MS = 2000;

/** For a process that stays. Resolves when `stop` aborts. */
export function keepDelivering(delivering: Delivering): Promise<void> {
  return new Deliverer(delivering).run();
}

export function describeDeliveryError(error: unknown): string {
  return `Notifications are held up: ${messageOf(error)}`;
}

/** What one look at the outbox found. */
export interface OutboxScan {
  /** What is owed to the targets that this process can reach. */
  rows: PendingNotification[];
  now: number;
  quietUntil: number | null;
}

export class Deliverer {
  readonly settings: () => Promise<Settings>;
  readonly #delivering: Delivering;
  readonly #wakeup = new Wakeup();
  readonly #cut = new AbortController();
  readonly #trying = new Map<string, Promise<void>>();
  readonly #notBefore = new Map<string, number>();
  /** A target's first try from this process and this config waits for no back-off: the cause may have been mended. */
  readonly #tried = new WeakSet<TargetConfig>();
  /** The trouble that was last told of, by target. */
  readonly #told = new Map<string, string>();
  #eager: boolean;

  /** One that takes over from a command is not `eager`, since that command has just tried. */
  constructor(delivering: Delivering, { eager } = { eager: true }) {
    this.#eager = eager;
    this.#delivering = delivering;
    this.settings = followSettings(delivering.context, delivering.store);
  }

  readonly wake = this.#wakeup.wake;

  /** Never rejects. Resolves when `stop` aborts, or `enough` says so of a look. */
  async run(enough: (look: OutboxScan) => boolean = () => false): Promise<void> {
    const { changes, stop, context } = this.#delivering;
    // A target that is added in the middle of a turn hears how that turn ends.
    const ends = [changes.listen(this.wake), watchConfig(context.home, this.wake)];
    stop.addEventListener("abort", this.wake, { once: true });
    while (!stop.aborted) {
      try {
        const { look, waitMs } = await this.#look();
        if (enough(look)) break;
        await this.#wakeup.wait(waitMs);
      } catch (error) {
        this.#tell("", describeDeliveryError(error));
        await this.#wakeup.wait(LOOK_MS.owed);
      }
    }
    for (const end of ends) end();
    const grace = setTimeout(() => this.#cut.abort(), GRACE_MS);
    await Promise.all(this.#trying.values());
    clearTimeout(grace);
  }

  async #look(): Promise<{ look: OutboxScan; waitMs: number }> {
    const { store, context } = this.#delivering;
    const settings = await this.settings();
    if (!this.#eager) for (const target of settings.targets.values()) this.#tried.add(target);
    this.#eager = true;
    if (settings.targets.size === 0) return { look: { rows: [], now: 0, quietUntil: null }, waitMs: LOOK_MS.idle };
    const { rows, now } = await store.outbox.unsent();
    const quietUntil = rows.length > 0 ? settings.quietUntil(now) : null;
    const look: OutboxScan = { rows: [], now, quietUntil };
    let waitMs = LOOK_MS.idle;
    for (const [name, target] of settings.targets) {
      const first = firstFor(rows, name);
      if (!first) continue;
      const obstacle = obstacleTo(target, context.env);
      if (obstacle) {
        if (first.error === null) await store.outbox.note(first, { error: obstacle });
        this.#tell(name, `Could not notify ${name}: ${obstacle}.`);
        continue;
      }
      look.rows.push(...rows.filter((row) => row.target === name && row.state === "owed"));
      if (first.held_until !== quietUntil) await store.outbox.note(first, { held_until: quietUntil });
      const due = quietUntil ?? (this.#isDue(target, first, now) ? now : first.due_at);
      const left = Math.max(due - now, (this.#notBefore.get(name) ?? 0) - performance.now());
      if (left <= 0) this.#start(name, target, settings);
      waitMs = Math.min(waitMs, LOOK_MS.owed, left > 0 ? left : LOOK_MS.owed);
    }
    return { look, waitMs };
  }

  #isDue(target: TargetConfig, row: PendingNotification, now: number): boolean {
    return !this.#tried.has(target) || isDue(row.due_at, now);
  }

  #start(name: string, target: TargetConfig, settings: Settings): void {
    if (this.#trying.has(name)) return;
    const trying = this.#withTarget(name, (holder) => this.#tryFirst(name, target, settings, holder))
      .catch((error: unknown) => {
        this.#tell(name, `Could not notify ${name}: ${messageOf(error)}`);
        this.#notBefore.set(name, performance.now() + LOOK_MS.owed);
      })
      .finally(() => {
        this.#trying.delete(name);
        this.wake();
      });
    this.#trying.set(name, trying);
  }

  /** The lock outlasts a try, so it needs no heartbeat. */
  async #withTarget(name: string, work: (holder: string) => Promise<void>): Promise<void> {
    const { holders } = this.#delivering.store;
    const holder = thisProcessAs();
    await holders.beat(holder, 4 * TRY_SECONDS);
    try {
      if (await holders.tryLock(`notify ${name}`, holder.id)) await work(holder.id);
      else this.#notBefore.set(name, performance.now() + LOOK_MS.taken);
    } finally {
      await holders.forget(holder.id);
    }
  }

  async #tryFirst(name: string, target: TargetConfig, settings: Settings, holder: string): Promise<void> {
    const { store, context } = this.#delivering;
    // Read again, since another process may have had the target meanwhile.
    const { rows, now } = await store.outbox.unsent();
    const row = firstFor(rows, name);
    if (!row || !this.#isDue(target, row, now)) return;
    this.#tried.add(target);
    const id = `${row.source}/${row.revision}.${row.position}`;
    const current = asOfNow(context, settings, row.notification, now);
    const event = current && eventOf(context, settings, { id, at: row.at }, current);
    const miss = event && (await send(target, event, { context, holder, stop: this.#cut.signal }));
    if (!miss) {
      await store.outbox.settle(row);
      if (event && this.#told.delete(name)) this.#delivering.notice(`Notified ${name}.`);
    } else if (!this.#cut.signal.aborted) {
      const again = await store.outbox.fail(row, miss);
      this.#tell(
        name,
        again ? `Could not notify ${name}: ${miss.error}. Trying again.` : `Gave up notifying ${name}: ${miss.error}.`,
      );
    }
  }

  /** The same trouble is told once. */
  #tell(about: string, text: string): void {
    if (this.#told.get(about) !== text) this.#delivering.notice(text);
    this.#told.set(about, text);
  }
}
