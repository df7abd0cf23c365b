// Drives one plan: takes its lease, starts a task for each piece of owed work, and leaves when none is owed.
//
// On a shared store, workers that stand by drive a plan together. The one with the plan's lease does the plan's own
// work and records its waits, any of them takes goals, and any takes the lease when it falls free.

import { setTimeout as sleep } from "node:timers/promises";
import { overBudget } from "../core/budget.ts";
import type { Fence, Sharing } from "../core/commands.ts";
import { type Failure, hasCode } from "../core/errors.ts";
import { goalsAndPlanning, PLANNING } from "../core/goals.ts";
import { leaseLost } from "../core/leases.ts";
import { hasWork, next, type Work } from "../core/next.ts";
import type { Goal, Plan, Wait } from "../core/plan.ts";
import { roleOwed, sameWait } from "../core/waits.ts";
import type { StoredPlan } from "../store/plan-rows.ts";
import type { PlanReading } from "../store/plans.ts";
import { Bell, watchPlan } from "../store/watch.ts";
import { keepAwake } from "../system/awake.ts";
import { placeOf } from "../system/shared-store.ts";
import { chooser } from "./admission.ts";
import { faultIn, haltPlan, isOfThisMachine } from "./faults.ts";
import { workOnGoal } from "./goal-work.ts";
import { Lateness } from "./lateness.ts";
import { Places } from "./places.ts";
import { workOnPlan } from "./plan-work.ts";
import { checkLogins } from "./preflight.ts";
import { type GoalTask, type Host, type Shift, takeLease, withShift } from "./shift.ts";

export interface Driving {
  stop: AbortSignal;
  /** Once it aborts nothing new is started, and what is under way ends as it would. */
  drain?: AbortSignal;
  /** Only what the user must see succeed before leaving: logins, setup, the baseline, and a draft to accept. */
  onlyPrepare?: boolean;
  /** Given by a worker that stands by for any plan. */
  places?: Places;
}

/** After a claim that another worker won, or that found the plan being written. */
const CLAIM_AGAIN_MS = 25;

/**
 * Resolves when nothing more is owed or `stop` aborts, with the owner's files saved and the lease released.
 * Rejects with LEASE_HELD if a live worker has the plan, and with LEASE_LOST if another took it over, or may have.
 */
export async function drivePlan(host: Host, id: string, driving: Driving): Promise<void> {
  const { plan } = await host.store.plans.read(id);
  await withShift(host, plan, (shift) => new Driver(shift, plan, driving).run());
}

interface Running {
  kind: Work["kind"];
  controller: AbortController;
  done: Promise<void>;
}

class Driver {
  readonly #shift: Shift;
  readonly #id: string;
  readonly #driving: Driving;
  readonly #sharing: Sharing | undefined;
  readonly #places: Places;
  readonly #lateness: Lateness;
  readonly #bell = new Bell();
  readonly #watchers = new Set<(reading: StoredPlan) => void>();
  /** By goal. The plan's own work is under null. */
  readonly #running = new Map<string | null, Running>();
  #first: Plan;
  /** Of the plan's lease, while this has it. */
  #fence: Fence | undefined;
  #failure: Failure | null = null;

  constructor(shift: Shift, plan: Plan, driving: Driving) {
    this.#shift = shift;
    this.#first = plan;
    this.#id = plan.id;
    this.#driving = driving;
    this.#sharing = shift.store.shared ? { place: placeOf(shift.home), open: driving.places !== undefined } : undefined;
    this.#places = driving.places ?? new Places(shift.room);
    this.#lateness = new Lateness(shift.store.holders);
  }

  async run(): Promise<void> {
    const { env, holder, lapsed, notice } = this.#shift;
    if (!this.#sharing?.open) this.#first = await this.#lead();
    const letSleep = keepAwake(env, holder, (why) =>
      notice(`This machine cannot be kept awake (${why}). If it sleeps, work goes on when it wakes.`),
    );
    // These must not wait for the next reading, which may be long in coming.
    const leaving = AbortSignal.any([this.#driving.stop, lapsed]);
    const stopAll = (): void => {
      for (const { controller } of this.#running.values()) controller.abort();
      this.#bell.ring();
    };
    leaving.addEventListener("abort", stopAll);
    try {
      try {
        await this.#drive(leaving);
      } finally {
        this.#places.withdraw(this.#id);
        stopAll();
        await Promise.all([...this.#running.values()].map(({ done }) => done));
      }
      await this.#leave();
    } finally {
      leaving.removeEventListener("abort", stopAll);
      await letSleep();
    }
  }

  async #lead(): Promise<Plan> {
    const { plan } = await takeLease(this.#shift, this.#id, null, undefined, this.#sharing);
    this.#fence = { goal: null, epoch: plan.epoch };
    return plan;
  }

  async #drive(leaving: AbortSignal): Promise<void> {
    const { drain, onlyPrepare } = this.#driving;
    if (onlyPrepare && this.#fence) {
      const task = { ...this.#task(leaving), fence: this.#fence };
      await checkLogins(task, this.#first).catch((error: unknown) => this.#fail(error, leaving));
    }
    for await (const reading of watchPlan(this.#shift.store.plans, this.#id, this.#bell)) {
      const { plan } = reading;
      if (plan.edition !== this.#first.edition) {
        this.#fence = undefined;
        return;
      }
      if (this.#fence && plan.lease?.epoch !== this.#fence.epoch) throw leaseLost(this.#id, this.#fence);
      if (leaving.aborted || this.#failure) return;
      for (const watcher of this.#watchers) watcher(reading);
      if (await this.#leadIfFree(reading)) continue;
      const owed = next(plan).filter((work) => !onlyPrepare || prepares(plan, work));
      const wants = await this.#schedule(reading, owed, leaving);
      if (this.#running.size > 0) continue;
      if (drain?.aborted || (onlyPrepare && owed.length === 0)) return;
      if (!this.#fence && !wants && (plan.lease === null || reading.live.includes(plan.lease.holder) || !hasWork(plan)))
        return;
      if (!hasWork(plan) && (await this.#leaveIfIdle())) return;
    }
  }

  /** True if it tried, after which the reading is out of date. */
  async #leadIfFree({ plan, live }: PlanReading): Promise<boolean> {
    if (this.#fence || this.#driving.drain?.aborted || next(plan).length === 0) return false;
    if (!(await this.#lateness.isFree(plan.lease, live))) return false;
    await this.#lead().catch((error: unknown) =>
      hasCode(error, "LEASE_HELD") ? sleep(CLAIM_AGAIN_MS) : Promise.reject(error),
    );
    this.#bell.ring();
    return true;
  }

  /** True if there is a goal that it would take, but cannot yet. */
  async #schedule({ plan, live }: PlanReading, owed: Work[], leaving: AbortSignal): Promise<boolean> {
    const { store, holder } = this.#shift;
    const fence = this.#fence;
    const active = plan.phase.kind === "active";
    for (const [goal, { kind, controller }] of this.#running) {
      if (goal === null ? owed[0]?.kind !== kind : !active) controller.abort();
    }
    if (fence && active && overBudget(plan, Date.now())) {
      await store.plans.commit(plan.id, { type: "ticked", fence });
      return false;
    }
    // A goal that has just landed is about to give back its checkout, with all that is installed there.
    const handingBack = plan.goals.some(({ id, step }) => step.kind === "done" && this.#running.has(id));
    const goals = new Map(goalsAndPlanning(plan).map((goal) => [goal.id, goal]));
    const elsewhere = [...goals.values()].filter(({ lease }) => lease && lease.holder !== holder).length;
    const choose = chooser(this.#shift, plan);
    const waits: Record<string, Wait | null> = {};
    let [bids, wants] = [false, false];
    for (const work of owed.filter(({ goal }) => !this.#running.has(goal))) {
      const goal = goals.get(work.goal ?? "");
      const drained = this.#driving.drain?.aborted && work.kind !== "publish";
      if (leaving.aborted || drained || (!fence && (!plan.lease?.open || !goal || work.kind === "claimed"))) continue;
      if (!goal) {
        this.#start(work, () => {});
      } else if (work.kind === "claimed") {
        await takeIfLapsed(store, plan, goal);
      } else if (goal.lease?.holder === holder || (await this.#lateness.isFree(goal.lease, live))) {
        const role = roleOwed(goal);
        const choice = role && (await choose(goal, role));
        const wait = choice && "wait" in choice ? choice.wait : null;
        const asks = !wait && !bids && !leaving.aborted && !(work.kind === "start" && handingBack);
        const giveBack = asks && this.#places.take(plan.id, goal.id, elsewhere + this.#running.size, this.#bell.ring);
        if (giveBack) this.#start(work, giveBack);
        else if (!sameWait(goal.wait, wait)) waits[goal.id] = wait;
        bids ||= asks && !giveBack;
      } else {
        wants ||= !live.includes(goal.lease?.holder ?? "");
      }
    }
    if (!bids) this.#places.withdraw(plan.id);
    if (fence && Object.keys(waits).length > 0) await store.plans.commit(plan.id, { type: "waiting", waits, fence });
    return bids || wants;
  }

  #start(work: Work, giveBack: () => void): void {
    const controller = new AbortController();
    const task = this.#task(controller.signal);
    const [fence, sharing, drain] = [this.#fence, this.#sharing, this.#driving.drain];
    const working =
      work.goal === null
        ? fence && workOnPlan({ ...task, fence }, this.#id, work.kind)
        : workOnGoal(task, this.#id, work.goal, { fence, sharing, drain });
    const done = Promise.resolve(working)
      .catch((error: unknown) =>
        hasCode(error, "LEASE_HELD") ? sleep(CLAIM_AGAIN_MS) : this.#fail(error, controller.signal),
      )
      .finally(() => {
        giveBack();
        this.#running.delete(work.goal);
        this.#bell.ring();
      });
    this.#running.set(work.goal, { kind: work.kind, controller, done });
  }

  #task(signal: AbortSignal): Omit<GoalTask, "fence"> {
    const watch: GoalTask["watch"] = (watcher) => {
      this.#watchers.add(watcher);
      return () => this.#watchers.delete(watcher);
    };
    return { ...this.#shift, signal, watch };
  }

  #fail(error: unknown, signal: AbortSignal): void {
    this.#failure ??= faultIn(error, this.#shift, signal);
  }

  async #leaveIfIdle(): Promise<boolean> {
    try {
      if (this.#fence)
        await this.#shift.store.plans.commit(this.#id, { type: "release", fence: this.#fence, ifIdle: true });
      this.#fence = undefined;
      return true;
    } catch (error) {
      if (hasCode(error, "STALE_RESULT")) return false;
      throw error;
    }
  }

  async #leave(): Promise<void> {
    const [fence, failure] = [this.#fence, this.#failure];
    try {
      const stepsAside = failure && this.#sharing?.open && isOfThisMachine(failure);
      if (fence && failure && !stepsAside) await haltPlan(this.#shift, this.#id, fence, failure);
      if (fence) await this.#shift.store.plans.commit(this.#id, { type: "release", fence, ifIdle: false });
    } catch (error) {
      throw failure ?? error;
    }
    if (failure) throw failure;
    if (fence && this.#shift.lapsed.aborted) throw leaseLost(this.#id, fence);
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
