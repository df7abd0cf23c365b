// status: where one plan stands.

import { withItem } from "../../app/views/items.ts";
import { viewPlan, withRunning, withUndelivered } from "../../core/views/status.ts";
import { currentBranchIfMerged } from "../../delivery/merged-into.ts";
import { withMovedBranches } from "../../delivery/moved-branches.ts";
import { describePlan } from "../describe.ts";
import { type Printing, print } from "../output.ts";
import { withPlan } from "../with-store.ts";

export async function status(id: string | undefined, options: Printing & { watch?: boolean }): Promise<void> {
  if (options.watch) return (await import("./watch.ts")).watchStatus(id, options);
  return withPlan(id, async ({ store, ...reading }) => {
    const undelivered = await store.outbox.undelivered(reading.plan.id);
    const into = options.json ? null : await currentBranchIfMerged(reading.plan);
    const now = withRunning(await withItem(store, viewPlan(reading)), await store.runs.running(reading));
    const view = await withMovedBranches(withUndelivered(now, undelivered), reading.plan);
    print(options, view, (_, colors) => describePlan(view, colors, into));
  });
}
