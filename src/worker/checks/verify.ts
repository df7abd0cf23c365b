// Runs checks again for the user: on a plan's branch, or on what a merge would give. Nothing is reused, and the plan is
// not changed.

import type { CheckRun, Plan } from "../../core/plan/state.ts";
import { allChecks, asRequired, proves, type RequiredCheck } from "../../core/proof/evidence.ts";
import { describeEvidence } from "../../core/words.ts";
import type { Mirror } from "../../git/mirror.ts";
import { type Host, withProject } from "../context.ts";
import { type Runner, runChecks } from "./run-checks.ts";

export interface VerifiedRun extends CheckRun {
  passed: boolean;
  /** By evidence id. */
  outputs: string[];
}

export interface Verification extends VerifiedRun {
  /** False if the branch does not exist, in which case the plan's tip was checked. */
  onBranch: boolean;
}

export function verifyPlan(host: Host, plan: Plan, signal: AbortSignal): Promise<Verification> {
  return withProject(host, plan, async (shift) => {
    const { tip: branch } = await findBranch(shift.mirror, plan);
    const trial = await tryCommit({ ...shift, signal }, plan, branch ?? plan.tip, asRequired(allChecks(plan)));
    return { ...trial, onBranch: branch !== null };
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

/** The mirror must have `commit`. */
export async function tryCommit(
  runner: Runner,
  plan: Plan,
  commit: string,
  checks: RequiredCheck[],
): Promise<VerifiedRun> {
  const outputs: string[] = [];
  const commands = checks.map(({ command }) => command);
  const run = await runChecks(runner, plan, commit, commands, {
    fresh: true,
    async keep(_tree, result, output) {
      const evidence = { id: String(outputs.push(output) - 1), ...result };
      runner.progress(describeEvidence(evidence));
      return evidence;
    },
  });
  return { ...run, passed: proves(run, checks), outputs };
}
