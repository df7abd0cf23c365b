// A plan's status, with all that the store has beside the plan itself.

import { type PlanView, viewPlan, withRunning, withUndelivered } from "../../core/views/status.ts";
import type { PlanReading } from "../../store/plans.ts";
import type { Store } from "../../store/store.ts";
import { withItem } from "./items.ts";

/** `running` says whether to list the commands that are running now. */
export async function storedStatus(
  store: Store,
  reading: PlanReading,
  { running }: { running: boolean },
): Promise<PlanView> {
  const view = withRunning(await withItem(store, viewPlan(reading)), running ? await store.runs.running(reading) : []);
  return withUndelivered(view, await store.outbox.undelivered(reading.plan.id));
}
