// Runs checks again for the user: on a plan's branch, or on what a merge would give. Nothing is reused, and the plan is
// not changed.

import type { CheckRun, Plan } from "../../core/plan/state.ts";
import { proves } from "../../core/proof/evidence.ts";
import { type OwedRun, verifyRun } from "../../core/proof/runs.ts";
import { describeEvidence } from "../../core/words.ts";
import type { Mirror } from "../../git/mirror.ts";
import type { Host } from "../host.ts";
import { withProject } from "../project.ts";
import { type CheckContext, checkTools } from "./check-tools.ts";
import { performRun } from "./perform-runs.ts";

export interface VerifiedRun extends CheckRun {
  passed: boolean;
  /** By evidence id. */
  outputs: string[];
}

/** `onBranch` is false if the branch does not exist, in which case the plan's tip was checked. */
export function verifyPlan(host: Host, plan: Plan, signal: AbortSignal): Promise<VerifiedRun & { onBranch: boolean }> {
  return withProject(host, plan, async (context) => {
    const { tip: branch } = await findBranch(context.mirror, plan);
    const run = await performForUser({ ...context, signal }, plan, verifyRun(plan, branch ?? plan.tip));
    return { ...run, onBranch: branch !== null };
  });
}

/**
 * Where the plan's branch is, if it exists. `changed` is the same commit if it was not steadyhand that put it there.
 * The mirror then has it.
 */
export async function findBranch(mirror: Mirror, plan: Plan): Promise<{ tip: string | null; changed: string | null }> {
  const tip = plan.branch.at === null ? null : ((await mirror.branches()).get(plan.branch.name) ?? null);
  const changed = tip === plan.branch.at || tip === plan.tip ? null : tip;
  if (changed)
    await (mirror.origin ? mirror.obtain([changed]) : mirror.adopt(changed, `${plan.id}/verified/${changed}`));
  return { tip, changed };
}

/** The mirror must have the run's commit. Its evidence is shown and not stored. */
export async function performForUser(context: CheckContext, plan: Plan, owed: OwedRun): Promise<VerifiedRun> {
  const outputs: string[] = [];
  const tools = checkTools(context, plan, async (result, output) => {
    const evidence = { id: String(outputs.push(output) - 1), ...result };
    context.progress(describeEvidence(evidence));
    return evidence;
  });
  const run = await performRun(tools, owed);
  return { ...run, passed: proves(run, owed.checks), outputs };
}
