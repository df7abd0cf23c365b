// Sees a plan through: drives it, or follows the worker that does, here or in the background.

import { join } from "node:path";
import { Failure, hasCode } from "../../core/errors.ts";
import { isFinished, isPlanning } from "../../core/plan/find-goals.ts";
import { hasWork, next } from "../../core/plan/next.ts";
import type { Plan } from "../../core/plan/state.ts";
import type { PlanStatus } from "../../core/views/status.ts";
import type { PlanReading } from "../../store/plans.ts";
import type { Store } from "../../store/store.ts";
import { watchPlan } from "../../store/watch.ts";
import { endStraysOfTheDead } from "../../worker/holder.ts";
import type { Host } from "../../worker/host.ts";
import { type DriveOptions, drivePlan } from "../../worker/scheduling/drive-plan.ts";
import { reclaimCheckouts } from "../../worker/scheduling/reclaim.ts";
import { explainIfUnserved } from "../../worker/scheduling/status-reporter.ts";
import { TakeoverGrace } from "../../worker/scheduling/takeover-grace.ts";
import { startInBackground } from "../process/background.ts";
import type { Context } from "../process/context.ts";

export type DriveRole = "driving" | "following";

const TAKE_UP_MS = 5000;

/**
 * Resolves when the plan is owed no more work, or `stop` aborts. While another live worker has the plan this one only
 * follows, and it takes over if that one dies. `onRole` hears each change between driving and following.
 */
export async function runPlan(
  host: Host,
  id: string,
  driving: DriveOptions,
  onRole: (role: DriveRole) => void,
): Promise<void> {
  let following = false;
  const grace = new TakeoverGrace(host.store.holders);
  for await (const { plan, live, driven } of watchPlan(host.store.plans, id)) {
    if (driving.stop.aborted || (driven && driving.onlyPrepare)) return;
    const free = await grace.isFree(plan.lease, live);
    if (driven) {
      if (!following) onRole("following");
      following = true;
      continue;
    }
    // A worker can die with a session open after the plan's last piece of work.
    if (next(plan).length === 0) {
      await endStraysOfTheDead(host.store);
      return isFinished(plan) ? reclaimCheckouts(host, driving.stop) : undefined;
    }
    if (!free) continue;
    following = false;
    onRole("driving");
    try {
      return await drivePlan(host, id, driving);
    } catch (error) {
      // On a shared store a lease is lost whenever the database is away for long, and work goes on when it is back.
      if (!hasCode(error, "LEASE_HELD") && !(host.store.shared && hasCode(error, "LEASE_LOST"))) throw error;
    }
  }
}

/**
 * Starts a worker that outlives this process and its terminal, unless a live one has the plan or none is needed.
 * On a shared store the plan is left to the workers there.
 */
export async function runInBackground(context: Context, store: Store, id: string): Promise<PlanReading> {
  const before = await store.plans.read(id);
  if (before.driven || !hasWork(before.plan)) return before;
  if (store.shared && !before.plan.attended) return queuePlan(store, id);

  const logPath = join(context.home, "logs", `${id}.log`);
  let gone = false;
  const noteGone = (): void => {
    gone = true;
  };
  startInBackground(context, ["drive", id], logPath).once("exit", noteGone).once("error", noteGone);
  for await (const reading of watchPlan(store.plans, id)) {
    if (reading.driven) return reading;
    if (gone) break;
  }
  const after = await store.plans.read(id);
  if (after.driven || !hasWork(after.plan)) return after;
  throw new Failure(
    "WORKER_FAILED",
    `The background worker stopped early; ${logPath} says why. \`steadyhand resume ${id}\` tries again.`,
  );
}

/**
 * Whether a plan for the background goes to the workers with nothing done here first. This machine's logins and setup
 * say nothing of theirs, so only a draft that the user must see is made here.
 */
export function goesStraightToWorkers(store: Store, plan: Plan): boolean {
  return store.shared !== null && (!isPlanning(plan) || plan.acceptProposal);
}

/** Whether a plan that was left to the background goes on by itself. On a shared store, a stopped one is queued. */
export function isUnderWay(store: Store, status: PlanStatus): boolean {
  return status === "running" || status === "waiting" || (status === "stopped" && store.shared !== null);
}

/** Waits a moment for a worker to take the plan, so that what the user is shown is more than "stopped". */
async function queuePlan(store: Store, id: string): Promise<PlanReading> {
  const patience = AbortSignal.timeout(TAKE_UP_MS);
  for await (const { plan, driven } of watchPlan(store.plans, id)) {
    if (driven || !hasWork(plan) || (await explainIfUnserved(store, plan)) || patience.aborted) break;
  }
  return store.plans.read(id);
}
