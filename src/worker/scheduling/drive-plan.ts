// Drives one plan: takes its lease, starts the work that is owed each time the plan changes, and leaves when no work is owed.
//
// On a shared store, workers that stand by drive a plan together. The one with the plan's lease does the plan's own
// work and records its waits, any of them takes goals, and any takes the lease when it falls free.

import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../../core/errors.ts";
import type { Fence, Sharing } from "../../core/plan/commands.ts";
import { PLANNING } from "../../core/plan/find-goals.ts";
import { leaseLost } from "../../core/plan/leases.ts";
import { hasWork, next, type Work } from "../../core/plan/next.ts";
import type { Plan } from "../../core/plan/state.ts";
import type { PlanReading } from "../../store/plans.ts";
import { Wakeup, watchPlan } from "../../store/watch.ts";
import { keepAwake } from "../../system/awake.ts";
import { machineIdOf } from "../../system/shared-store.ts";
import { takeLease } from "../holder.ts";
import type { Host } from "../host.ts";
import { type ProjectContext, withProject } from "../project.ts";
import { checkLogins } from "../turns/check-logins.ts";
import { haltPlan, isOfThisMachine } from "./faults.ts";
import { GoalSlots } from "./goal-slots.ts";
import { reclaimingAfter } from "./reclaim.ts";
import { TakeoverGrace } from "./takeover-grace.ts";
import { RETRY_LEASE_MS, Tasks } from "./tasks.ts";

export interface DriveOptions {
  stop: AbortSignal;
  /** Once it aborts nothing new is started, and what is under way ends as it would. */
  drain?: AbortSignal;
  /** Only what the user must see succeed before leaving: logins, setup, the baseline, and a draft to accept. */
  onlyPrepare?: boolean;
  /** Given by a worker that stands by for any plan. */
  slots?: GoalSlots;
}

/**
 * Resolves when nothing more is owed or `stop` aborts, with the owner's files saved and the lease released.
 * Rejects with LEASE_HELD if a live worker has the plan, and with LEASE_LOST if another took it over, or may have.
 */
export async function drivePlan(host: Host, id: string, options: DriveOptions): Promise<void> {
  const { plan } = await host.store.plans.read(id);
  await reclaimingAfter(host, id, options.stop, () =>
    withProject(host, plan, (context) => new Driver(context, plan, options).run()),
  );
}

class Driver {
  readonly #context: ProjectContext;
  readonly #id: string;
  readonly #options: DriveOptions;
  readonly #sharing: Sharing | undefined;
  readonly #tasks: Tasks;
  readonly #grace: TakeoverGrace;
  readonly #wakeup = new Wakeup();
  #first: Plan;
  /** Of the plan's lease, while this has it. */
  #fence: Fence | undefined;

  constructor(context: ProjectContext, plan: Plan, options: DriveOptions) {
    this.#context = context;
    this.#first = plan;
    this.#id = plan.id;
    this.#options = options;
    this.#sharing = context.store.shared
      ? { machine: machineIdOf(context.home), open: options.slots !== undefined }
      : undefined;
    this.#grace = new TakeoverGrace(context.store.holders);
    this.#tasks = new Tasks(context, plan.id, {
      sharing: this.#sharing,
      drain: options.drain,
      slots: options.slots ?? new GoalSlots(context.freeSlots),
      grace: this.#grace,
      wakeup: this.#wakeup,
    });
  }

  async run(): Promise<void> {
    const { env, holder, lapsed, progress } = this.#context;
    if (!this.#sharing?.open) this.#first = await this.#takeLease();
    const letSleep = keepAwake(env, holder, (why) =>
      progress(`This machine cannot be kept awake (${why}). If it sleeps, work goes on when it wakes.`),
    );
    // The tasks stop at once, and not at the next reading, which may be long in coming.
    const leaving = AbortSignal.any([this.#options.stop, lapsed]);
    leaving.addEventListener("abort", this.#tasks.stop);
    try {
      try {
        await this.#drive(leaving);
      } finally {
        await this.#tasks.end();
      }
      await this.#leave();
    } finally {
      leaving.removeEventListener("abort", this.#tasks.stop);
      await letSleep();
    }
  }

  async #takeLease(): Promise<Plan> {
    const { plan } = await takeLease(this.#context, this.#id, null, undefined, this.#sharing);
    this.#fence = { goal: null, epoch: plan.epoch };
    return plan;
  }

  async #drive(leaving: AbortSignal): Promise<void> {
    const { drain, onlyPrepare } = this.#options;
    if (onlyPrepare && this.#fence) {
      const context = { ...this.#context, signal: leaving, fence: this.#fence };
      await checkLogins(context, this.#first).catch((error: unknown) => this.#tasks.fail(error, leaving));
    }
    for await (const reading of watchPlan(this.#context.store.plans, this.#id, this.#wakeup)) {
      const { plan } = reading;
      if (plan.edition !== this.#first.edition) {
        this.#fence = undefined;
        return;
      }
      if (this.#fence && plan.lease?.epoch !== this.#fence.epoch) throw leaseLost(this.#id, this.#fence);
      if (leaving.aborted || this.#tasks.failure) return;
      this.#tasks.notifyWatchers(reading);
      if (await this.#takeLeaseIfFree(reading)) continue;
      const owed = next(plan).filter((work) => !onlyPrepare || prepares(plan, work));
      const awaitsGoal = await this.#tasks.schedule(reading, owed, this.#fence, leaving);
      if (this.#tasks.busy) continue;
      if (drain?.aborted || (onlyPrepare && owed.length === 0)) return;
      if (!this.#fence && !awaitsGoal && !isWorthStaying(reading)) return;
      if (!hasWork(plan) && (await this.#leaveIfIdle())) return;
    }
  }

  /** True if it tried, after which the reading is out of date. */
  async #takeLeaseIfFree({ plan, live }: PlanReading): Promise<boolean> {
    if (this.#fence || this.#options.drain?.aborted || next(plan).length === 0) return false;
    if (!(await this.#grace.isFree(plan.lease, live))) return false;
    await this.#takeLease().catch((error: unknown) =>
      hasCode(error, "LEASE_HELD") ? sleep(RETRY_LEASE_MS) : Promise.reject(error),
    );
    this.#wakeup.wake();
    return true;
  }

  async #leaveIfIdle(): Promise<boolean> {
    try {
      if (this.#fence)
        await this.#context.store.plans.commit(this.#id, { type: "release", fence: this.#fence, ifIdle: true });
      this.#fence = undefined;
      return true;
    } catch (error) {
      if (hasCode(error, "STALE_RESULT")) return false;
      throw error;
    }
  }

  async #leave(): Promise<void> {
    const [fence, failure] = [this.#fence, this.#tasks.failure];
    try {
      const stepsAside = failure && this.#sharing?.open && isOfThisMachine(failure);
      if (fence && failure && !stepsAside) await haltPlan(this.#context, this.#id, fence, failure);
      if (fence) await this.#context.store.plans.commit(this.#id, { type: "release", fence, ifIdle: false });
    } catch (error) {
      throw failure ?? error;
    }
    if (failure) throw failure;
    if (fence && this.#context.lapsed.aborted) throw leaseLost(this.#id, fence);
  }
}

function prepares(plan: Plan, { goal, kind }: Work): boolean {
  return goal === null ? kind !== "final" : goal === PLANNING && !plan.acceptProposal;
}

/** For a worker with nothing to do: the plan's lease is about to fall free, or its first goals are about to start. */
function isWorthStaying({ plan, live }: PlanReading): boolean {
  if (plan.lease === null || !hasWork(plan)) return false;
  return !live.includes(plan.lease.holder) || (plan.red === null && plan.lease.open === true);
}
