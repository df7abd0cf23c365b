// The work that belongs to a plan and to none of its goals: the baseline, moving the branch, and the final run.

import { findGaps } from "../../checkouts/gaps.ts";
import { Failure } from "../../core/errors.ts";
import type { PlanResult } from "../../core/plan/commands.ts";
import { isPlanning } from "../../core/plan/find-goals.ts";
import { checkFence } from "../../core/plan/leases.ts";
import { next, type PlanWork } from "../../core/plan/next.ts";
import type { Plan } from "../../core/plan/state.ts";
import { plannersChecksToTry } from "../../core/proof/baseline-and-final.ts";
import { allChecks, asRequired, failuresIn, hasPassed, proves } from "../../core/proof/evidence.ts";
import { unmaskedNotice } from "../../core/views/notices.ts";
import { clip, describeEvidence } from "../../core/words.ts";
import { nameBeside } from "../../git/repository/read.ts";
import { findGuarded, runWithOriginals } from "../checks/guarded-changes.ts";
import { runChecks, storedIn } from "../checks/run-checks.ts";
import type { Task } from "../context.ts";

const EFFECTS: Record<PlanWork["kind"], (task: Task, plan: Plan) => Promise<PlanResult>> = { baseline, publish, final };

export async function workOnPlan(task: Task, id: string, kind: PlanWork["kind"]): Promise<void> {
  const { plan } = await task.store.plans.read(id);
  if (next(plan)[0]?.kind !== kind) return;
  await task.mirror.obtain([plan.tip]);
  await task.store.plans.commit(id, { ...(await EFFECTS[kind](task, plan)), fence: task.fence });
}

async function baseline(task: Task, plan: Plan): Promise<PlanResult> {
  const { checks } = plan.settings;
  // These are expected to fail, so a second try would tell nothing.
  const once = plannersChecksToTry(plan).filter((command) => !checks.includes(command));
  const run = await runChecks(task, plan, plan.base, [...checks, ...once], { ...storedIn(task, plan), once });
  if (run.failedSetup) {
    const output = await task.store.evidence.output(plan.id, run.failedSetup.id);
    throw new Failure(
      "SETUP_FAILED",
      `Setup does not work on the base, so no agent was started: ${describeEvidence(run.failedSetup)}.\n` +
        `${clip(output, 3000).trimEnd()}\nIf this machine is the cause, mend it and run \`steadyhand resume ${plan.id}\`. ` +
        'Otherwise commit a fix, or set "setup" in steadyhand.json, and run the brief again.',
    );
  }
  const red = checks.filter((command) => !hasPassed(run, command));
  if (red.length > 0 && !isPlanning(plan) && task.confirmRedBase && !(await task.confirmRedBase(red, task.signal))) {
    task.signal.throwIfAborted();
    await task.store.plans.commit(plan.id, { type: "pause" });
  }
  return {
    type: "baselined",
    run,
    notices: [...(await findGaps(task.mirror, plan.base)), ...unmaskedNotice(task.unmasked)],
  };
}

async function publish({ mirror, store, fence }: Task, plan: Plan): Promise<PlanResult> {
  const { name, at } = plan.branch;
  const ours = at === null ? [] : [plan.base, ...plan.landed.map(({ commit }) => commit)];
  // The swap alone would let a holder that was replaced bring back a branch which the user has deleted since.
  const confirm = async (): Promise<void> => checkFence((await store.plans.read(plan.id)).plan, fence);
  const result = await mirror.publish(name, plan.tip, ours, { at, confirm });
  if (result === "moved") return { type: "published", commit: plan.tip };
  return {
    type: "rebranched",
    because: result,
    name: nameBeside([...(await mirror.branches()).keys(), name], `steadyhand/${plan.id}`),
  };
}

async function final(task: Task, plan: Plan): Promise<PlanResult> {
  const commands = allChecks(plan);
  const fresh = { ...storedIn(task, plan), fresh: true };
  const run = await runChecks(task, plan, plan.tip, commands, fresh);
  if (!proves(run, asRequired(commands))) return { type: "finished", run };

  // Guarded changes that nobody accepted must not be what makes the checks pass.
  const unaccepted = await findGuarded(task, plan, plan.tip, plan.tip);
  const without =
    unaccepted.length > 0 ? await runWithOriginals(task, plan, plan.tip, unaccepted, commands, fresh) : null;
  if (!without) return { type: "finished", run };
  const failures = failuresIn(without, asRequired(commands));
  const evidence = run.evidence.map((one) => failures.find(({ command }) => command === one.command) ?? one);
  return { type: "finished", run: { ...run, failedSetup: without.failedSetup, evidence } };
}
