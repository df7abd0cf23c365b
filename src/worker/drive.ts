// Drives one plan: takes its lease, starts a task for each piece of owed work, and leaves when none is owed.

import { overBudget } from "../core/budget.ts";
import type { Fence } from "../core/commands.ts";
import { asFailure, type Failure, hasCode, isAbort } from "../core/errors.ts";
import { goalsAndPlanning, PLANNING } from "../core/goals.ts";
import { leaseLost, leaseOf } from "../core/leases.ts";
import { hasWork, next, type Work } from "../core/next.ts";
import type { Goal, Plan, Wait } from "../core/plan.ts";
import { roleOwed, sameWait } from "../core/waits.ts";
import type { StoredPlan } from "../store/plan-rows.ts";
import { Bell, watchPlan } from "../store/watch.ts";
import { keepAwake } from "../system/awake.ts";
import { explainDisk } from "../system/disk.ts";
import { endStrays } from "../system/processes.ts";
import { chooser } from "./admission.ts";
import { workOnGoal } from "./goal-work.ts";
import { workOnPlan } from "./plan-work.ts";
import { checkLogins } from "./preflight.ts";
import { type GoalTask, type Host, type Shift, withShift } from "./shift.ts";

export interface Driving {
  stop: AbortSignal;
  /** Only what the user must see succeed before leaving: logins, setup, the baseline, and a draft to accept. */
  onlyPrepare?: boolean;
}

/**
 * Resolves when nothing more is owed or `stop` aborts, with the owner's files saved and the lease released.
 * Rejects with LEASE_HELD if a live worker has the plan, and with LEASE_LOST if another took it over.
 */
export async function drivePlan(host: Host, id: string, driving: Driving): Promise<void> {
  const { plan: before } = await host.store.plans.read(id);
  await withShift(host, before, async (shift) => {
    const { plan, entries } = await shift.store.plans.claim(id, null, shift.holder);
    // A predecessor that is only frozen still has agents at work, whose results can no longer count.
    for (const { kind, data } of entries) if (kind === "lease.takeover") await endStrays(String(data.from));
    const letSleep = keepAwake(host.env, shift.holder, (why) =>
      host.notice(`This machine cannot be kept awake (${why}). If it sleeps, work goes on when it wakes.`),
    );
    try {
      await new Driver(shift, plan, driving).run();
    } finally {
      await letSleep();
    }
  });
}

interface Running {
  kind: Work["kind"];
  controller: AbortController;
  done: Promise<void>;
}

class Driver {
  readonly #shift: Shift;
  readonly #first: Plan;
  readonly #id: string;
  readonly #fence: Fence;
  readonly #driving: Driving;
  readonly #bell = new Bell();
  readonly #watchers = new Set<(reading: StoredPlan) => void>();
  /** By goal. The plan's own work is under null. */
  readonly #running = new Map<string | null, Running>();
  #failure: Failure | null = null;

  constructor(shift: Shift, plan: Plan, driving: Driving) {
    this.#shift = shift;
    this.#first = plan;
    this.#id = plan.id;
    this.#fence = { goal: null, epoch: plan.epoch };
    this.#driving = driving;
  }

  async run(): Promise<void> {
    const { stop, onlyPrepare } = this.#driving;
    if (onlyPrepare)
      await checkLogins(this.#task(stop), this.#first).catch((error: unknown) => this.#fail(error, stop));
    try {
      for await (const reading of watchPlan(this.#shift.store.plans, this.#id, this.#bell)) {
        const { plan } = reading;
        if (plan.edition !== this.#first.edition) return;
        if (leaseOf(plan, null)?.epoch !== this.#fence.epoch) throw leaseLost(this.#id, this.#fence);
        if (stop.aborted || this.#failure) break;
        for (const watcher of this.#watchers) watcher(reading);
        const owed = next(plan).filter((work) => !onlyPrepare || prepares(plan, work));
        await this.#schedule(plan, owed);
        if (this.#running.size > 0) continue;
        if (onlyPrepare && owed.length === 0) break;
        if (!hasWork(plan) && (await this.#leaveIfIdle())) return;
      }
    } finally {
      const running = [...this.#running.values()];
      for (const { controller } of running) controller.abort();
      await Promise.all(running.map(({ done }) => done));
    }
    await this.#leave();
  }

  async #schedule(plan: Plan, owed: Work[]): Promise<void> {
    const { store, room } = this.#shift;
    const active = plan.phase.kind === "active";
    for (const [goal, { kind, controller }] of this.#running) {
      if (goal === null ? owed[0]?.kind !== kind : !active) controller.abort();
    }
    if (active && overBudget(plan, Date.now())) {
      await store.plans.commit(plan.id, { type: "ticked", fence: this.#fence });
      return;
    }
    // A goal that has just landed is about to give back its checkout, with all that is installed there.
    const handingBack = plan.goals.some(({ id, step }) => step.kind === "done" && this.#running.has(id));
    const goals = new Map(goalsAndPlanning(plan).map((goal) => [goal.id, goal]));
    const choose = chooser(this.#shift, plan);
    const waits: Record<string, Wait | null> = {};
    for (const work of owed.filter(({ goal }) => !this.#running.has(goal))) {
      const goal = goals.get(work.goal ?? "");
      if (goal && work.kind === "claimed") {
        await takeIfLapsed(store, plan, goal);
        continue;
      }
      const role = goal && roleOwed(goal);
      const choice = role && (await choose(goal, role));
      const wait = choice && "wait" in choice ? choice.wait : null;
      if (!wait && (!goal || (room.goals > 0 && !(work.kind === "start" && handingBack)))) this.#start(work);
      else if (goal && !sameWait(goal.wait, wait)) waits[goal.id] = wait;
    }
    if (Object.keys(waits).length > 0)
      await store.plans.commit(plan.id, { type: "waiting", waits, fence: this.#fence });
  }

  #start(work: Work): void {
    const controller = new AbortController();
    const task = this.#task(controller.signal);
    const places = Number(work.goal !== null);
    this.#shift.room.goals -= places;
    const done = (work.goal === null ? workOnPlan(task, this.#id, work.kind) : workOnGoal(task, this.#id, work.goal))
      .catch((error: unknown) => this.#fail(error, controller.signal))
      .finally(() => {
        this.#shift.room.goals += places;
        this.#running.delete(work.goal);
        this.#bell.ring();
      });
    this.#running.set(work.goal, { kind: work.kind, controller, done });
  }

  #task(signal: AbortSignal): GoalTask {
    const watch: GoalTask["watch"] = (watcher) => {
      this.#watchers.add(watcher);
      return () => this.#watchers.delete(watcher);
    };
    return { ...this.#shift, fence: this.#fence, signal, watch };
  }

  #fail(error: unknown, signal: AbortSignal): void {
    const overtaken = hasCode(error, "STALE_RESULT", "LEASE_LOST");
    if (!overtaken && !(signal.aborted && isAbort(error))) this.#failure ??= asFailure(explainDisk(error));
  }

  async #leaveIfIdle(): Promise<boolean> {
    try {
      await this.#shift.store.plans.commit(this.#id, { type: "release", fence: this.#fence, ifIdle: true });
      return true;
    } catch (error) {
      if (hasCode(error, "STALE_RESULT")) return false;
      throw error;
    }
  }

  async #leave(): Promise<void> {
    const { plans } = this.#shift.store;
    const fence = this.#fence;
    const failure = this.#failure;
    try {
      if (failure) {
        const message = this.#shift.masker.clean(failure.message);
        await plans.commit(this.#id, { type: "halted", fence, code: failure.code, message });
      }
      await plans.commit(this.#id, { type: "release", fence, ifIdle: false });
    } catch (error) {
      throw failure ?? error;
    }
    if (failure) throw failure;
  }
}

function prepares(plan: Plan, { goal, kind }: Work): boolean {
  return goal === null ? kind !== "final" : goal === PLANNING && !plan.acceptProposal;
}

async function takeIfLapsed({ plans, holders }: Shift["store"], plan: Plan, { id, attachment }: Goal): Promise<void> {
  const session = attachment?.holder?.session;
  if (session === undefined || (await holders.lives(session))) return;
  await plans.attached(plan.id, id, session, { kind: "lapse", live: [] }).catch((error: unknown) => {
    if (!hasCode(error, "LEASE_LOST")) throw error; // it was released meanwhile
  });
}
