// A worker that stays: it drives every plan that is owed work and that nothing else drives, and runs the primer.

import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode, messageOf } from "../core/errors.ts";
import { goalsAndPlanning } from "../core/goals.ts";
import { hasWork } from "../core/next.ts";
import type { Plan } from "../core/plan.ts";
import { roleOwed } from "../core/waits.ts";
import type { Pulse } from "../store/pulse.ts";
import { chooser } from "./admission.ts";
import { holdChat } from "./chat.ts";
import { drivePlan } from "./drive.ts";
import { firePrimer } from "./primer.ts";
import { HOLD_AFTER } from "./schedule.ts";
import type { Host } from "./shift.ts";

const LOOK_MS = 1000;

export function standBy(currentHost: () => Host, stop: AbortSignal): Promise<void> {
  return new StandingWorker(currentHost, stop).run();
}

export class StandingWorker {
  readonly #currentHost: () => Host;
  readonly #stop: AbortSignal;
  readonly #quit = new AbortController();
  readonly #busy = new Map<string, Promise<void>>();

  /** `currentHost` is asked often, so that config can change. */
  constructor(currentHost: () => Host, stop: AbortSignal) {
    this.#currentHost = currentHost;
    this.#stop = AbortSignal.any([stop, this.#quit.signal]);
    setMaxListeners(0, this.#stop); // each plan and each chat listens
  }

  /** Resolves once `stop` has aborted and all its work is put away. With a pulse, it holds chats too. */
  async run(pulse?: Pulse): Promise<void> {
    let free = new Set<string>();
    let primedUntil = Date.now() - HOLD_AFTER;
    try {
      while (!this.#stop.aborted) {
        const host = this.#currentHost();
        const [from, now] = [primedUntil, Date.now()];
        if (host.schedule?.slots(from, now).length)
          this.#start(`The primer at ${now}`, () => firePrimer(host, from, now, this.#stop));
        primedUntil = now;

        // A plan is taken on the second look, since a `run` that has just made it is about to drive it.
        const seen = free;
        free = new Set(await freePlans(host));
        for (const id of free) if (seen.has(id)) this.drive(id);
        if (pulse) for (const id of await freeChats(host)) this.chat(id, pulse);
        await sleep(LOOK_MS, undefined, { signal: this.#stop }).catch(() => {});
      }
    } catch (error) {
      this.#quit.abort();
      throw error;
    } finally {
      await Promise.all(this.#busy.values());
    }
  }

  /** Takes a plan at once, unless it is at work on that one already. */
  drive(id: string): void {
    this.#start(id, (host) => {
      host.notice(`Driving ${id}.`);
      return drivePlan(host, id, { stop: this.#stop });
    });
  }

  chat(id: string, pulse: Pulse): void {
    this.#start(id, (host) => holdChat(host, pulse, id, this.#stop));
  }

  #start(name: string, work: (host: Host) => Promise<void>): void {
    if (this.#busy.has(name) || this.#stop.aborted) return;
    const host = this.#currentHost();
    const told = work(host).catch((error: unknown) => {
      if (!hasCode(error, "LEASE_HELD")) host.notice(`${name}: ${messageOf(error)}`);
    });
    this.#busy.set(
      name,
      told.finally(() => this.#busy.delete(name)),
    );
  }
}

async function freeChats({ store }: Host): Promise<string[]> {
  const free: string[] = [];
  for (const id of await store.sessions.ids({ busy: true })) {
    const { lease } = (await store.sessions.read(id)).session;
    if (!lease || !(await store.holders.lives(lease.holder))) free.push(id);
  }
  return free;
}

async function freePlans(host: Host): Promise<string[]> {
  const free: string[] = [];
  for (const id of await host.store.plans.active()) {
    const { plan, driven } = await host.store.plans.read(id);
    if (!driven && !plan.attended && (hasWork(plan) || (await agentIsBack(host, plan)))) free.push(id);
  }
  return free;
}

async function agentIsBack(host: Host, plan: Plan): Promise<boolean> {
  const choose = chooser(host, plan);
  for (const goal of goalsAndPlanning(plan)) {
    const role = goal.wait && roleOwed(goal);
    const choice = role && (await choose(goal, role));
    if (choice && !("wait" in choice && choice.wait.kind === "user")) return true;
  }
  return false;
}
