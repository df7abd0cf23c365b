// status: where one plan stands.

import type { Plan } from "../../core/plan.ts";
import { viewPlan, withUndelivered } from "../../core/status.ts";
import { describePlan } from "../describe.ts";
import { type Printing, print } from "../output.ts";
import { withPlan } from "../with-store.ts";

export async function status(id: string | undefined, options: Printing & { watch?: boolean }): Promise<void> {
  if (options.watch) return (await import("./watch.ts")).watchStatus(id, options);
  return withPlan(id, async ({ store, ...reading }) => {
    const undelivered = await store.outbox.undelivered(reading.plan.id);
    const merged = !options.json && (await isMerged(reading.plan));
    print(options, withUndelivered(viewPlan(reading), undelivered), (view, colors) =>
      describePlan(view, colors, merged),
    );
  });
}

/** git is asked, since the user may have merged by hand. If it cannot tell, the plan does not count as merged. */
async function isMerged({ phase, repo, base, tip }: Plan): Promise<boolean> {
  if (phase.kind !== "done" || tip === base) return false;
  const { commitsAhead } = await import("../../git/remote.ts");
  return (await commitsAhead(repo.path, tip, "HEAD").catch(() => null)) === 0;
}
