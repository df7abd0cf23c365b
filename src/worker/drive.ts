// Drives one plan: takes its lease, starts a task for each piece of owed work, and leaves when none is owed.

import type { Fence } from "../core/commands.ts";
import { asFailure, type Failure, hasCode } from "../core/errors.ts";
import { leaseLost, leaseOf } from "../core/leases.ts";
import { next, type Work } from "../core/next.ts";
import type { Plan } from "../core/plan.ts";
import { Bell, watchPlan } from "../store/watch.ts";
import { endStrays } from "../system/processes.ts";
import { workOnGoal } from "./goal-work.ts";
import { workOnPlan } from "./plan-work.ts";
import { type Host, type Shift, withShift } from "./shift.ts";

/**
 * Resolves when nothing more is owed or `stop` aborts, with the owner's files saved and the lease released.
 * Rejects with LEASE_HELD if a live worker has the plan, and with LEASE_LOST if another took it over.
 */
export async function drivePlan(host: Host, id: string, stop: AbortSignal): Promise<void> {
  const { plan: before } = await host.store.plans.read(id);
  await withShift(host, before, async (shift) => {
    const { plan } = await shift.store.plans.claim(id, null, shift.holder);
    // A predecessor that is only frozen still has agents at work, whose results can no longer count.
    if (before.lease) await endStrays(before.lease.holder);
    await new Driver(shift, id, { goal: null, epoch: plan.epoch }).run(stop);
  });
}

interface Running {
  controller: AbortController;
  done: Promise<void>;
  /** The work only keeps what is done already, so it goes on in a plan that is paused. */
  keeps: boolean;
}

class Driver {
  readonly #shift: Shift;
  readonly #id: string;
  readonly #fence: Fence;
  readonly #bell = new Bell();
  /** By goal. The plan's own work is under null. */
  readonly #running = new Map<string | null, Running>();
  #failure: Failure | null = null;

  constructor(shift: Shift, id: string, fence: Fence) {
    this.#shift = shift;
    this.#id = id;
    this.#fence = fence;
  }

  async run(stop: AbortSignal): Promise<void> {
    try {
      for await (const { plan } of watchPlan(this.#shift.store.plans, this.#id, this.#bell)) {
        if (leaseOf(plan, null)?.epoch !== this.#fence.epoch) throw leaseLost(this.#id, this.#fence);
        if (stop.aborted || this.#failure) break;
        this.#schedule(plan);
        if (this.#running.size === 0 && (await this.#leaveIfIdle())) return;
      }
    } finally {
      const running = [...this.#running.values()];
      for (const { controller } of running) controller.abort();
      await Promise.all(running.map(({ done }) => done));
    }
    await this.#leave();
  }

  #schedule(plan: Plan): void {
    if (plan.phase.kind !== "active") {
      for (const { controller, keeps } of this.#running.values()) if (!keeps) controller.abort();
    }
    // A goal that has just landed is about to give back its checkout, with all that is installed there.
    const handingBack = this.#running.has(plan.landed.at(-1)?.goal ?? "");
    for (const work of next(plan)) {
      if (work.kind === "start" && handingBack) return;
      const goalsRunning = this.#running.size - Number(this.#running.has(null));
      if (work.goal !== null && goalsRunning >= this.#shift.parallel) return;
      if (!this.#running.has(work.goal)) this.#start(plan, work);
    }
  }

  #start(plan: Plan, work: Work): void {
    const controller = new AbortController();
    const { signal } = controller;
    const task =
      work.goal === null
        ? workOnPlan({ ...this.#shift, fence: this.#fence, signal }, plan.id, work.kind)
        : workOnGoal(this.#shift, plan.id, this.#fence, work.goal, signal);
    const done = task
      .catch((error: unknown) => {
        const overtaken = hasCode(error, "STALE_RESULT", "LEASE_LOST");
        const stopped = signal.aborted && error instanceof Error && error.name === "AbortError";
        if (!overtaken && !stopped) this.#failure ??= asFailure(error);
      })
      .finally(() => {
        this.#running.delete(work.goal);
        this.#bell.ring();
      });
    this.#running.set(work.goal, { controller, done, keeps: work.kind === "publish" });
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
