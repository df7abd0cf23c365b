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
    const into = options.json ? null : await mergedInto(reading.plan).catch(() => null);
    print(options, withUndelivered(viewPlan(reading), undelivered), (view, colors) => describePlan(view, colors, into));
  });
}

/** The user's branch, if it has all the work. git is asked, since they may have merged by hand. */
async function mergedInto({ phase, repo, base, tip, branch }: Plan): Promise<string | null> {
  if (phase.kind !== "done" || tip === base) return null;
  const { commitsAhead } = await import("../../git/remote.ts");
  const { currentBranch } = await import("../../git/workplace.ts");
  const here = await currentBranch(repo.path);
  return here && here !== branch.name && (await commitsAhead(repo.path, tip, "HEAD")) === 0 ? here : null;
}
