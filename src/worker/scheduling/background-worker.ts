// The worker of `serve` and `worker`: it takes up every plan that is owed work and that it can work on, and runs the primer.

import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { isUnserved } from "../../core/capacity/workers.ts";
import { activeTurn } from "../../core/chat/state.ts";
import { hasCode, messageOf } from "../../core/errors.ts";
import { next } from "../../core/plan/next.ts";
import type { ChangeSignal } from "../../store/change-signal.ts";
import { Wakeup } from "../../store/watch.ts";
import { holdChat } from "../chat/hold-chat.ts";
import { whyRefused } from "../confinement.ts";
import { type Host, hostOfPlan } from "../host.ts";
import { firePrimer } from "../logins/primer.ts";
import { HOLD_AFTER } from "../logins/primer-schedule.ts";
import { drivePlan } from "./drive-plan.ts";
import { busyChats, isChatOf, needsWorker } from "./find-work.ts";
import { GoalSlots } from "./goal-slots.ts";
import { whyCannotWork, whyFolderMissing } from "./prerequisites.ts";
import { finishedPlans, reclaimCheckouts } from "./reclaim.ts";
import { explainIfUnserved, StatusReporter } from "./status-reporter.ts";

const POLL_MS = 1000;
/** With nothing owed anywhere, only a commit or a change of the config calls for a poll. */
const IDLE_POLL_MS = 8000;
/** How long to skip a plan that this machine lacks something for, or failed at. */
const SKIP_MS = { lacking: 5000, failed: 30_000 };
const RECLAIMING = "Removing old checkouts";

interface BackgroundOptions {
  /** Asked often, so that config can change. */
  host(): Host;
  changes: ChangeSignal;
  stop: AbortSignal;
  /** Once it aborts no new turn is started, and the worker leaves when those under way have ended. */
  drain: AbortSignal;
  /** It holds chats too. */
  chats: boolean;
}

export class BackgroundWorker {
  readonly #options: BackgroundOptions;
  readonly #stop: AbortSignal;
  readonly #quit = new AbortController();
  readonly #slots: GoalSlots;
  readonly #status = new StatusReporter();
  readonly #wakeup = new Wakeup();
  /** By the id of a plan or a chat. */
  readonly #busy = new Map<string, Promise<void>>();
  readonly #chats = new Set<string>();
  readonly #skipped = new Map<string, { why: string; until: number }>();
  #neededWorker = new Set<string>();
  /** The finished plans that it has reclaimed after, and whether the store has changed since it looked for them. */
  #finished = new Set<string>();
  #storeChanged = true;
  #primedUntil = Date.now() - HOLD_AFTER;

  constructor(options: BackgroundOptions) {
    this.#options = options;
    this.#slots = new GoalSlots(options.host().freeSlots);
    this.#stop = AbortSignal.any([options.stop, this.#quit.signal]);
    setMaxListeners(0, this.#stop); // each plan and each chat listens
  }

  /** Resolves once it is stopped or drained, and all its work has ended. */
  async run(): Promise<void> {
    const { host: currentHost, changes, drain } = this.#options;
    const unlisten = changes.listen(() => {
      this.#storeChanged = true;
      this.#wakeup.wake();
    });
    for (const signal of [this.#stop, drain]) signal.addEventListener("abort", this.#wakeup.wake);
    try {
      while (!this.#stop.aborted) {
        const host = currentHost();
        const owed = drain.aborted || (await this.#poll(host));
        const unfit = Object.fromEntries([...this.#skipped].map(([id, { why }]) => [id, why]));
        await this.#status.report(host, { goals: this.#slots.taken, draining: drain.aborted, unfit });
        if (drain.aborted && (await this.#isDrained(host))) break;
        if (owed) await sleep(POLL_MS, undefined, { signal: this.#stop }).catch(() => {});
        else await this.#wakeup.wait(IDLE_POLL_MS);
      }
    } finally {
      unlisten();
      this.#quit.abort();
      await Promise.all(this.#busy.values());
      await this.#status.leave(currentHost().store);
    }
  }

  /** Takes a plan at once, unless it is at work on that one already, or cannot work on it. */
  drive(id: string): void {
    if (performance.now() < (this.#skipped.get(id)?.until ?? 0)) return;
    this.#start(id, async (host) => {
      const { shared, plans } = host.store;
      const skipFor = (why: string, ms: number): void =>
        void this.#skipped.set(id, { why, until: performance.now() + ms });
      try {
        const { plan } = await plans.read(id);
        const why =
          whyRefused(hostOfPlan(host, plan)) ?? (await (shared ? whyCannotWork : whyFolderMissing)(host, plan));
        if (why && why !== this.#skipped.get(id)?.why) host.progress(`Cannot take ${id}. ${why}`);
        if (why) return skipFor(why, SKIP_MS.lacking);
        this.#skipped.delete(id);
        host.progress(`Driving ${id}.`);
        await drivePlan(host, id, { stop: this.#stop, drain: this.#options.drain, slots: this.#slots });
      } catch (error) {
        if (shared && !hasCode(error, "LEASE_HELD", "LEASE_LOST")) skipFor(messageOf(error), SKIP_MS.failed);
        throw error;
      }
    });
  }

  chat(id: string, changes: ChangeSignal): void {
    this.#start(id, async (host) => {
      if (!isChatOf(host.home, (await host.store.sessions.read(id)).session)) return;
      this.#chats.add(id);
      await holdChat(host, changes, id, this.#stop).finally(() => this.#chats.delete(id));
    });
  }

  /** Starts all that it can. True if the next poll must come soon, even with no commit to call for it. */
  async #poll(host: Host): Promise<boolean> {
    const primer = this.#prime(host);
    const plans = await this.#pollPlans(host);
    const chats = await this.#pollChats(host);
    await this.#pollFinished(host);
    return primer || plans || chats;
  }

  /** A plan can end with no driver here to reclaim after it: cancelled while it is paused, or on another machine. */
  async #pollFinished(host: Host): Promise<void> {
    if (!this.#storeChanged || this.#busy.has(RECLAIMING)) return;
    this.#storeChanged = false;
    const seen = this.#finished;
    const idle = (await finishedPlans(host)).filter(({ driven }) => !driven);
    this.#finished = new Set(idle.map(({ plan }) => plan.id));
    if (idle.some(({ plan }) => !seen.has(plan.id))) this.#start(RECLAIMING, () => reclaimCheckouts(host, this.#stop));
  }

  /** True if there is a primer, whose times must be kept. */
  #prime(host: Host): boolean {
    const [from, now] = [this.#primedUntil, Date.now()];
    if (host.schedule?.slots(from, now).length)
      this.#start(`The primer at ${now}`, () => firePrimer(host, from, now, this.#stop));
    this.#primedUntil = now;
    return Boolean(host.schedule?.agents.length);
  }

  /** True if any is owed work, whoever has it: a holder can die, and a login come back, with no commit to tell of it. */
  async #pollPlans(host: Host): Promise<boolean> {
    const active = await host.store.plans.active();
    const seen = this.#neededWorker;
    this.#neededWorker = new Set();
    for (const id of this.#skipped.keys()) if (!active.includes(id)) this.#skipped.delete(id);
    let owed = this.#busy.size > 0;
    for (const id of active.filter((id) => !this.#busy.has(id))) {
      const reading = await host.store.plans.read(id);
      owed ||= next(reading.plan).length > 0;
      if (!(await needsWorker(host, reading))) continue;
      this.#neededWorker.add(id);
      // A plan is taken on the second poll, since a `run` that has just made it is about to drive it.
      if (seen.has(id) || isUnserved(reading.plan)) this.drive(id);
      if (this.#skipped.has(id) && !reading.driven) await explainIfUnserved(host.store, reading.plan);
    }
    return owed;
  }

  async #pollChats(host: Host): Promise<boolean> {
    const chats = this.#options.chats ? await busyChats(host) : [];
    for (const { id, held } of chats) if (!held) this.chat(id, this.#options.changes);
    return chats.length > 0;
  }

  /** A chat is held for a while after its last turn, which is no reason to stay. */
  async #isDrained({ store }: Host): Promise<boolean> {
    if (this.#busy.size > this.#chats.size) return false;
    for (const id of this.#chats) {
      if (activeTurn((await store.sessions.read(id)).session)?.state.kind === "running") return false;
    }
    return true;
  }

  #start(name: string, work: (host: Host) => Promise<void>): void {
    if (this.#busy.has(name) || this.#stop.aborted || this.#options.drain.aborted) return;
    const host = this.#options.host();
    const logged = work(host).catch((error: unknown) => {
      if (!hasCode(error, "LEASE_HELD")) host.progress(`${name}: ${messageOf(error)}`);
    });
    this.#busy.set(
      name,
      logged.finally(() => this.#busy.delete(name)),
    );
    this.#wakeup.wake();
  }
}
