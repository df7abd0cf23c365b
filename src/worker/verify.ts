// Runs every check of a plan again on its branch as it is now. Nothing is reused, and the plan is not changed.

import type { CheckRun, Plan } from "../core/plan.ts";
import { allChecks, proves, required } from "../core/proof.ts";
import { describeEvidence } from "../core/words.ts";
import { branchTip } from "../git/repository.ts";
import { runChecks } from "./checks.ts";
import { type Host, withShift } from "./shift.ts";

export interface Verification extends CheckRun {
  passed: boolean;
  /** False if the branch does not exist, in which case the plan's tip was checked. */
  onBranch: boolean;
  /** By evidence id. */
  outputs: string[];
}

export function verifyPlan(host: Host, plan: Plan, signal: AbortSignal): Promise<Verification> {
  return withShift(host, plan, async (shift) => {
    const branch = plan.branch.at === null ? null : await branchTip(plan.repo.path, plan.branch.name);
    if (branch !== null && branch !== plan.tip) await shift.mirror.adopt(branch, `${plan.id}/verified/${branch}`);
    const outputs: string[] = [];
    const commands = allChecks(plan);
    const run = await runChecks({ ...shift, signal }, plan, branch ?? plan.tip, commands, {
      fresh: true,
      async keep(_tree, result, output) {
        const evidence = { id: String(outputs.push(output) - 1), ...result };
        host.notice(describeEvidence(evidence));
        return evidence;
      },
    });
    return { ...run, passed: proves(run, required(commands)), onBranch: branch !== null, outputs };
  });
}
