// Runs checks again for the user: on a plan's branch, or on what a merge would give. Nothing is reused, and the plan is
// not changed.

import type { Plan } from "../../core/plan/state.ts";
import { proves } from "../../core/proof/evidence.ts";
import { type OwedRun, verifyRun } from "../../core/proof/runs.ts";
import type { CheckRun, Evidence } from "../../core/proof/state.ts";
import type { TestReport } from "../../core/proof/test-results.ts";
import { describeEvidence } from "../../core/words.ts";
import type { Mirror } from "../../git/mirror.ts";
import type { Uses } from "../context.ts";
import type { Host } from "../host.ts";
import { fetchBranchTip } from "../own-branch.ts";
import { withProject } from "../project.ts";
import { type CheckContext, checkTools, type EvidenceKeeper } from "./check-tools.ts";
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
  if (changed) await fetchBranchTip(mirror, changed, `${plan.id}/verified/${changed}`);
  return { tip, changed };
}

/** The mirror must have the run's commit. Its evidence is shown and not stored. */
export async function performForUser(context: CheckContext, plan: Plan, owed: OwedRun): Promise<VerifiedRun> {
  const { keeper, outputs } = keepInMemory(context);
  const tools = checkTools(context, plan, keeper);
  const run = await performRun(tools, owed);
  return { ...run, passed: proves(run, owed.checks), outputs };
}

/** Keeps evidence for the length of one command. `outputs` fills as it does, by evidence id. */
export function keepInMemory({ mirror, progress }: Uses<"mirror" | "progress">): {
  keeper: EvidenceKeeper;
  outputs: string[];
  /** Of the artifacts, by id. */
  contents: Map<string, Uint8Array>;
} {
  const contents = new Map<string, Uint8Array>();
  const outputs: string[] = [];
  const reports: (TestReport | undefined)[] = [];
  const latest = new Map<string, Evidence>();
  const keyOf = async (commit: string, command: string): Promise<string> => `${await mirror.treeOf(commit)} ${command}`;
  const keeper: EvidenceKeeper = {
    async keep(result, { output, report, contents: written = [] }): Promise<Evidence> {
      for (const [id, content] of written) contents.set(id, content);
      const evidence = { id: String(outputs.push(output) - 1), ...result };
      reports.push(report);
      latest.set(await keyOf(result.commit, result.command), evidence);
      progress(describeEvidence(evidence));
      return evidence;
    },
    earlier: async (commit, command) => latest.get(await keyOf(commit, command)) ?? null,
    reportOf: async ({ id }) => reports[Number(id)] ?? null,
  };
  return { keeper, outputs, contents };
}
