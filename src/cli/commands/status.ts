// status: where one plan stands.

import { storedStatus } from "../../app/views/stored-status.ts";
import { currentBranchIfMerged } from "../../delivery/merged-into.ts";
import { withMovedBranches } from "../../delivery/moved-branches.ts";
import { describePlan } from "../describe.ts";
import { type Printing, print } from "../output.ts";
import { withPlan } from "../with-store.ts";

export async function status(id: string | undefined, options: Printing & { watch?: boolean }): Promise<void> {
  if (options.watch) return (await import("./watch.ts")).watchStatus(id, options);
  return withPlan(id, async ({ store, ...reading }) => {
    const into = options.json ? null : await currentBranchIfMerged(reading.plan);
    const view = await withMovedBranches(await storedStatus(store, reading, { running: true }), reading.plan);
    print(options, view, (_, colors) => describePlan(view, colors, into));
  });
}
