// Hands a plan that a door has just changed to this process's worker.

import { hasWork } from "../../core/plan/next.ts";
import { type PlanView, viewPlan } from "../../core/views/status.ts";
import { watchPlan } from "../../store/watch.ts";
import type { LongRunning } from "../process/long-running.ts";

const TAKE_UP_MS = 3000;

/** Answers once the plan is being driven, so that work which was just asked for is never shown as stopped. */
export async function driveHere(
  { store, worker }: Pick<LongRunning, "store" | "worker">,
  id: string,
): Promise<PlanView> {
  const patience = AbortSignal.timeout(TAKE_UP_MS);
  for await (const reading of watchPlan(store.plans, id)) {
    if (reading.driven || reading.plan.phase.kind !== "active" || !hasWork(reading.plan) || patience.aborted) break;
    worker.drive(id);
  }
  return viewPlan(await store.plans.read(id));
}
