// The work that belongs to a plan and to none of its goals: the baseline, moving the branch, and the final run.

import { findEmptySubmodules, findGaps } from "../../checkouts/gaps.ts";
import { Failure } from "../../core/errors.ts";
import { commitsOnBranch } from "../../core/goal/sync-state.ts";
import type { PlanResult } from "../../core/plan/commands.ts";
import { isPlanning } from "../../core/plan/find-goals.ts";
import { checkFence } from "../../core/plan/leases.ts";
import { next, type PlanWork } from "../../core/plan/next.ts";
import type { Plan } from "../../core/plan/state.ts";
import { failingOnBase } from "../../core/proof/runs.ts";
import { unmaskedNotice } from "../../core/views/notices.ts";
import { clip, describeEvidence } from "../../core/words.ts";
import { nameBeside } from "../../git/repository/read.ts";
import { type CheckContext, storingCheckTools } from "../checks/check-tools.ts";
import { refuseIfOnlyConfined } from "../checks/only-confined.ts";
import { provePlan } from "../checks/perform-runs.ts";
import { runBaseline } from "../checks/run-baseline.ts";
import { tryCommitting } from "../commits/try-committing.ts";
import type { Uses } from "../context.ts";
import { takeInOwnBranch } from "../own-branch.ts";

type PlanContext = CheckContext & Uses<"fence" | "confirmRedBase" | "unmasked" | "secrets">;

export async function workOnPlan(context: PlanContext, id: string, kind: PlanWork["kind"]): Promise<void> {
  const { plan } = await context.store.plans.read(id);
  if (next(plan)[0]?.kind !== kind) return;
  await context.mirror.obtain([plan.tip]);
  const perform = { baseline, publish, final }[kind];
  const result = await perform(context, plan);
  if (result) await context.store.plans.commit(id, { ...result, fence: context.fence });
}

async function baseline(context: PlanContext, plan: Plan): Promise<PlanResult> {
  const { store, mirror, signal, confirmRedBase, unmasked } = context;
  const run = await runBaseline(context, plan);
  await refuseIfOnlyConfined(context, plan, run);
  if (run.failedSetup) {
    const output = await store.evidence.output(plan.id, run.failedSetup.id);
    throw new Failure(
      "SETUP_FAILED",
      `Setup does not work on the base, so no agent was started: ${describeEvidence(run.failedSetup)}.\n` +
        `${clip(output, 3000).trimEnd()}\nIf this machine is the cause, mend it and run \`steadyhand resume ${plan.id}\`. ` +
        'Otherwise commit a fix, or set "setup" in steadyhand.json, and run the brief again.',
    );
  }
  const { notices: waivers, ...committing } = await tryCommitting(context, plan);
  const red = failingOnBase(plan, run);
  if (red.length > 0 && !isPlanning(plan) && confirmRedBase && !(await confirmRedBase(red, signal))) {
    signal.throwIfAborted();
    await store.plans.commit(plan.id, { type: "pause", by: "user" });
  }
  const notices = [...(await findGaps(mirror, plan.base)), ...unmaskedNotice(unmasked), ...waivers];
  return { type: "baselined", run, notices, ...committing };
}

/** Null if the branch has commits of the user's, which the plan takes in first. */
async function publish(context: Uses<"mirror" | "store" | "fence">, plan: Plan): Promise<PlanResult | null> {
  const { mirror, store, fence } = context;
  const { name, at } = plan.branch;
  const ours = at === null ? [] : commitsOnBranch(plan);
  // The swap alone would let a holder that was replaced bring back a branch which the user has deleted since.
  const confirm = async (): Promise<void> => checkFence((await store.plans.read(plan.id)).plan, fence);
  const result = await mirror.publish(name, plan.tip, ours, { at, confirm });
  if (result === "moved") return { type: "published", commit: plan.tip };
  if (result === "foreign" && (await takeInOwnBranch(context, plan))) return null;
  const taken = [...(await mirror.branches()).keys(), name];
  return { type: "rebranched", because: result, name: nameBeside(taken, `steadyhand/${plan.id}`) };
}

/** Null if the user has committed to the branch, before the run or during it, so that the plan is not finished yet. */
async function final(context: PlanContext, plan: Plan): Promise<PlanResult | null> {
  if (await takeInOwnBranch(context, plan)) return null;
  const run = await provePlan(storingCheckTools(context, plan), plan);
  // A sync or a goal may have added a submodule since the baseline.
  const notices = run.failedSetup ? [] : await findEmptySubmodules(context.mirror, plan.tip);
  return (await takeInOwnBranch(context, plan)) ? null : { type: "finished", run, notices };
}
