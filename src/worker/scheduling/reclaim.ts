// Frees the disk that finished plans' checkouts take, unasked.
//
// In each repository the plan that was done last keeps one checkout for each purpose, ready for the next plan, until
// its pull request is merged. All other checkouts of finished plans go, but for one with the only copy of some work,
// which loses its installs.

import { removeCheckout } from "../../checkouts/pool.ts";
import {
  checkoutsIn,
  listUnreclaimed,
  markReclaimed,
  markUnreclaimed,
  removeInstalls,
} from "../../checkouts/reclaim.ts";
import { hasCode, messageOf } from "../../core/errors.ts";
import { isFinished } from "../../core/plan/find-goals.ts";
import type { Plan } from "../../core/plan/state.ts";
import { openMirror } from "../../git/open-mirror.ts";
import type { PlanReading } from "../../store/plans.ts";
import type { Uses } from "../context.ts";

type ReclaimContext = Uses<"store" | "home" | "progress">;

/** Runs work that may make checkouts for a plan, and reclaims afterwards if the plan is then finished. */
export async function reclaimingAfter(
  host: ReclaimContext,
  id: string,
  stop: AbortSignal,
  work: () => Promise<void>,
): Promise<void> {
  const mark = (): Promise<void> => markUnreclaimed(host.home, id).catch(warn(host));
  await mark();
  await work();
  await mark(); // a process that last saw the plan as finished may have removed the first mark
  const reading = await host.store.plans.read(id).catch(warn(host));
  if (reading && isFinished(reading.plan)) await reclaimCheckouts(host, stop);
}

/** Never rejects. What is in use, or is not reached before `stop` aborts, is left for the next time. */
export async function reclaimCheckouts(host: ReclaimContext, stop?: AbortSignal): Promise<void> {
  const plans = (await finishedPlans(host)).map(({ plan }) => plan);
  const oldestFirst = plans.filter(({ phase }) => phase.kind === "done").sort((a, b) => endOf(a) - endOf(b));
  const lastDone = new Map(oldestFirst.map(({ repo, id }) => [repo.id, id]));
  for (const { id, repo } of plans) {
    const isMerged = (await host.store.items.ofPlan(id).catch(warn(host)))?.item.phase.kind === "merged";
    await reclaimPlan(host, id, lastDone.get(repo.id) === id && !isMerged, stop).catch(warn(host));
  }
}

/** Those that may still have checkouts here. Never rejects. */
export async function finishedPlans(host: ReclaimContext): Promise<PlanReading[]> {
  const { store, home } = host;
  const readings: PlanReading[] = [];
  for (const id of (await listUnreclaimed(home).catch(warn(host))) ?? []) {
    try {
      readings.push(await store.plans.read(id));
    } catch (error) {
      // With no plan, the pool is a chat's or another store's.
      if (hasCode(error, "NO_PLAN")) await markReclaimed(home, id).catch(warn(host));
      else warn(host)(error);
    }
  }
  return readings.filter(({ plan }) => isFinished(plan));
}

async function reclaimPlan(
  { store, home, progress }: ReclaimContext,
  id: string,
  keepsSome: boolean,
  stop?: AbortSignal,
): Promise<void> {
  const idle = async (): Promise<Plan | null> => {
    const { plan, driven } = await store.plans.read(id);
    return isFinished(plan) && !driven && !stop?.aborted ? plan : null;
  };
  const checkouts = await checkoutsIn(home, id);
  const toKeep = new Set(keepsSome ? checkouts.map(({ purpose }) => purpose) : []);
  let inUse = false;
  for (const [index, { path, purpose }] of checkouts.entries()) {
    const keeps = toKeep.has(purpose);
    if (keeps && checkouts[index + 1]?.purpose !== purpose) continue; // no other is left to choose from
    // Read each time, since the plan can be sent back to work while this runs.
    const plan = await idle();
    if (!plan) return;
    const mirror = openMirror(home, plan.repo, "none");
    const result = await removeCheckout(home, mirror, id, path, { dryRun: keeps, base: plan.tip });
    // No later plan can use one with unsaved work, so the next is kept in its place.
    if (result !== "only_copy") toKeep.delete(purpose);
    if (result === "only_copy" && (await removeInstalls(path)))
      progress(`${path} is kept: it has work that is saved nowhere else.`);
    else inUse ||= result !== "removed";
  }
  if (!keepsSome && !inUse && (await idle())) await markReclaimed(home, id);
}

function endOf({ phase }: Plan): number {
  return "at" in phase ? phase.at : 0;
}

function warn({ progress }: ReclaimContext): (error: unknown) => undefined {
  return (error) => void progress(`Old checkouts could not be removed: ${messageOf(error)}`);
}
