// The real I/O of a run of checks: checkouts that hold only the commit and what `setup` and `copy` made, and the store.

import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../../core/errors.ts";
import type { Plan } from "../../core/plan/state.ts";
import { passed } from "../../core/proof/evidence.ts";
import type { TestsOnly } from "../../core/proof/runs.ts";
import type { TreeEdit } from "../../git/trees.ts";
import { findProbes } from "../../proof/probes/find-probes.ts";
import { testsOnly } from "../../proof/without-change/tests-only.ts";
import { machineIdOf } from "../../system/shared-store.ts";
import { countdown } from "../../system/time-limits.ts";
import { type CheckoutContext, type CommandContext, inCheckout, prepareCheckout, runInCheckout } from "../checkouts.ts";
import type { Uses } from "../context.ts";
import { findGuarded, findRestored, readChange } from "./guarded-changes.ts";
import type { CheckTools, FailedSetup } from "./perform-runs.ts";

export type CheckContext = CheckoutContext & CommandContext & Uses<"store" | "progress">;

/** Where the results of a run go. */
export type EvidenceKeeper = Pick<CheckTools, "keep" | "earlier" | "reportOf">;

/** Evidence is kept in the store, under the caller's lease. */
export function storingCheckTools(context: CheckContext & Uses<"fence">, plan: Plan): CheckTools {
  const { store, mirror, fence } = context;
  return checkTools(context, plan, {
    keep: async (evidence, told) =>
      store.evidence.add(plan.id, fence, await mirror.treeOf(evidence.commit), evidence, told),
    earlier: async (commit, command) => store.evidence.latest(plan, command, await mirror.treeOf(commit)),
    reportOf: ({ id }) => store.evidence.report(plan.id, id),
  });
}

export function checkTools(context: CheckContext, plan: Plan, keeper: EvidenceKeeper): CheckTools {
  const { mirror, holder } = context;
  /** A commit that is made only to be checked. */
  const edited = async (parent: string, edits: TreeEdit[], message: string): Promise<string> => {
    const tree = await mirror.editTree(parent, edits);
    return mirror.commit({
      tree,
      parent,
      message,
      author: plan.author,
      ref: `${plan.id}/edited/${holder}-${parent}-${tree}`,
    });
  };
  return {
    ...keeper,
    changedPaths: async (base, commit) => (await mirror.changes(base, commit)).map(({ path }) => path),
    findGuarded: (base, commit) => findGuarded(mirror, plan, base, commit),
    findRestored: (base, commit) => findRestored(mirror, plan, base, commit),
    findProbes: async (base, commit) => findProbes(await readChange(mirror, plan, base, commit)),
    async testsOnly(base, commit): Promise<TestsOnly> {
      const found = await testsOnly(await readChange(mirror, plan, base, commit));
      const edits = found.map((edit) => ("text" in edit ? edit : { path: edit.path, from: commit }));
      const laid = edits.length > 0 ? await edited(base, edits, "Lay a change's tests over its base") : base;
      return { commit: laid, paths: edits.map(({ path }) => path) };
    },
    putBack(commit, changes): Promise<string> {
      const edits = changes.map(({ path, from, restore }) =>
        restore.kind === "content" ? { path, text: restore.text } : { path, from },
      );
      return edited(commit, edits, "Put the guarded files' originals back");
    },
    inCheckout: (commit, fresh, work) =>
      oneAtATime(context, plan, () => withCheckout(context, plan, commit, fresh, work)),
    async tryProbe(commit, { path, text }, commands, ms): ReturnType<CheckTools["tryProbe"]> {
      const probed = await edited(commit, [{ path, text: text() }], "Probe the checks");
      return oneAtATime(context, plan, () => passWithin(context, plan, probed, commands, ms));
    },
  };
}

async function withCheckout(
  context: CheckContext,
  plan: Plan,
  ...[commit, fresh, work]: Parameters<CheckTools["inCheckout"]>
): Promise<FailedSetup | null> {
  return inCheckout(context, plan, { purpose: "check", fresh }, async (checkout) => {
    const failed = await prepareCheckout(context, plan, checkout, { head: commit });
    if (failed) return failed;
    let tries = 0;
    await work(async (command, onStart) => {
      if (tries++ > 0) await checkout.scrub();
      return runInCheckout(context, plan, checkout, command, { onStart });
    });
    return null;
  });
}

async function passWithin(
  context: CheckContext,
  plan: Plan,
  commit: string,
  commands: string[],
  ms: number,
): ReturnType<CheckTools["tryProbe"]> {
  const begun = performance.now();
  const limit = new AbortController();
  const timer = countdown(ms / 1000, () => limit.abort());
  const limited = { ...context, signal: AbortSignal.any([context.signal, limit.signal]) };
  let outcome: "passed" | "failed" | "timeout" = "failed";
  try {
    await withCheckout(limited, plan, commit, false, async (tryCommand) => {
      for (const command of commands) if (!passed(await tryCommand(command))) return;
      outcome = "passed";
    });
  } catch (error) {
    if (context.signal.aborted || !(limit.signal.aborted || hasCode(error, "SETUP_FAILED"))) throw error;
    if (limit.signal.aborted) outcome = "timeout";
  } finally {
    timer.stop();
  }
  return { outcome, durationMs: performance.now() - begun };
}

/** Test suites share databases, so one repository's checks take turns in a home unless it says otherwise. */
export async function oneAtATime<T>(context: CheckContext, plan: Plan, work: () => Promise<T>): Promise<T> {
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
