// Looks in on a plan without driving it.

import { isFinished } from "../core/plan/find-goals.ts";
import type { PlanReading } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import { watchPlan } from "../store/watch.ts";

/** Shows each reading until the plan is over for good, or `show` says that nobody is looking. */
export async function observePlan(
  store: Store,
  id: string,
  signal: AbortSignal,
  show: (reading: PlanReading) => Promise<boolean>,
): Promise<void> {
  for await (const reading of watchPlan(store.plans, id)) {
    signal.throwIfAborted();
    const over = isFinished(reading.plan) && !reading.driven;
    if (!(await show(reading)) || over) return;
  }
}
