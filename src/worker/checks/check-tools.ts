// The real I/O of a run of checks: checkouts that hold only the commit and what `setup` and `copy` made, and the store.

import { setTimeout as sleep } from "node:timers/promises";
import type { Plan } from "../../core/plan/state.ts";
import { machineIdOf } from "../../system/shared-store.ts";
import { type CheckoutContext, type CommandContext, inCheckout, prepareCheckout, runInCheckout } from "../checkouts.ts";
import type { Uses } from "../context.ts";
import { findGuarded } from "./guarded-changes.ts";
import type { CheckTools } from "./perform-runs.ts";

export type CheckContext = CheckoutContext & CommandContext & Uses<"store" | "progress">;

/** Evidence is kept in the store, under the caller's lease. */
export function storingCheckTools(context: CheckContext & Uses<"fence">, plan: Plan): CheckTools {
  const { store, mirror, fence } = context;
  return checkTools(context, plan, async (evidence, output) =>
    store.evidence.add(plan.id, fence, await mirror.treeOf(evidence.commit), evidence, output),
  );
}

export function checkTools(context: CheckContext, plan: Plan, keep: CheckTools["keep"]): CheckTools {
  const { store, mirror, holder } = context;
  return {
    keep,
    earlier: async (commit, command) => store.evidence.latest(plan, command, await mirror.treeOf(commit)),
    findGuarded: (base, commit) => findGuarded(mirror, plan, base, commit),
    putBack: async (commit, changes) =>
      mirror.commit({
        tree: await mirror.editTree(
          commit,
          changes.map(({ path, from, restore }) =>
            restore.kind === "content" ? { path, text: restore.text } : { path, from },
          ),
        ),
        parent: commit,
        message: "Put the guarded files' originals back",
        author: plan.author,
        ref: `${plan.id}/originals/${holder}-${commit}`,
      }),
    inCheckout: (commit, fresh, work) =>
      oneAtATime(context, plan, () =>
        inCheckout(context, plan, { purpose: "check", fresh }, async (checkout) => {
          const failed = await prepareCheckout(context, plan, checkout, { head: commit });
          if (failed) return failed;
          let tries = 0;
          await work(async (command) => {
            if (tries++ > 0) await checkout.scrub();
            return runInCheckout(context, plan, checkout, command);
          });
          return null;
        }),
      ),
  };
}

/** Test suites share databases, so one repository's checks take turns in a home unless it says otherwise. */
async function oneAtATime<T>(context: CheckContext, plan: Plan, work: () => Promise<T>): Promise<T> {
  if (plan.settings.parallelChecks) return work();
  const { store, home, holder, signal } = context;
  const lock = `checks ${machineIdOf(home)} ${plan.repo.id}`;
  while (!(await store.holders.tryLock(lock, holder))) await sleep(50, undefined, { signal });
  try {
    return await work();
  } finally {
    await store.holders.unlock(lock, holder);
  }
}
