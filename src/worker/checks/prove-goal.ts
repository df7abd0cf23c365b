// Makes a goal's proof: its checks with the change and without it, the tests that it lost, its guarded changes, and probes.

import { Failure } from "../../core/errors.ts";
import { baseOf, headOf } from "../../core/goal/commits.ts";
import { changesToHooks } from "../../core/goal/hooks.ts";
import type { Goal, Plan, Sync } from "../../core/plan/state.ts";
import { currentProof, evidenceFor, passed, proves } from "../../core/proof/evidence.ts";
import { withoutRestored } from "../../core/proof/landed-changes.ts";
import { type BeforeAndAfter, judgeLostTests, owesRunOnBase } from "../../core/proof/lost-tests.ts";
import { hintOfLiteral, hintOfProbe, nextProbeLimit, type OwedProbing, owedProbing } from "../../core/proof/probes.ts";
import {
  type FoundChange,
  goalRun,
  goalRunWithOriginals,
  judgeGuarded,
  keptShown,
  nextRunWithout,
  type OwedRun,
  runWithout,
  type TestsOnly,
} from "../../core/proof/runs.ts";
import type { CheckRun, Comparison, Evidence, Probing, Proof } from "../../core/proof/state.ts";
import { compare, comparisonsOf, type Tested } from "../../core/proof/strength.ts";
import { type TestReport, testsWith, withoutTests } from "../../core/proof/test-results.ts";
import { groupBy } from "../../system/group-by.ts";
import { allEnded } from "../../system/promises.ts";
import { type CheckTools, performRun, performRunBeside } from "./perform-runs.ts";

/** A goal's work, and the commit that it stands on. */
interface Work {
  tools: CheckTools;
  plan: Plan;
  goal: Goal;
  base: string;
  commit: string;
}

export async function proveGoal(tools: CheckTools, plan: Plan, goal: Goal): Promise<Proof> {
  const work = { tools, plan, goal, base: baseOf(plan, goal), commit: headOf(plan, goal) };
  const owed = goalRun(plan, goal, work.commit, { merged: false });
  const [run, [guarded, testsOnly]] = await performRunBeside(tools, owed, () =>
    allEnded([findGuarded(work), tools.testsOnly(work.base, work.commit)]),
  );
  const comparisons = proves(run, owed.checks) ? await compareWithout(work, run, testsOnly) : [];
  const proof = { ...run, comparisons, ...(await judgeTests(work, owed, run, guarded, testsOnly)) };
  const probes = proof.lost.length === 0 && owedProbing(plan, goal, run, comparisons, testsOnly.paths.length > 0);
  return probes ? { ...proof, probing: currentProof(goal)?.probing ?? (await probe(work, probes)) } : proof;
}

/** Work that was merged with the tip keeps what it had shown, and its hints. */
export async function proveMerge(
  tools: CheckTools,
  plan: Plan,
  goal: Goal,
  base: string,
  commit: string,
): Promise<Proof> {
  const work = { tools, plan, goal, base, commit };
  const owed = goalRun(plan, goal, commit, { merged: true });
  const [run, guarded] = await performRunBeside(tools, owed, () => findGuarded(work));
  const probing = currentProof(goal)?.probing;
  const kept = proves(run, owed.checks)
    ? { comparisons: comparisonsOf(plan, goal), ...(probing && { probing }) }
    : { comparisons: [] };
  return { ...run, ...kept, ...(await judgeTests(work, owed, run, guarded, null)) };
}

async function findGuarded({ tools, plan, base, commit }: Work): Promise<FoundChange[]> {
  const found = await tools.findGuarded(base, commit);
  if (!plan.hooks?.inForce.length) return found;
  const ofHooks = changesToHooks(plan, base, await tools.changedPaths(base, commit));
  const byPath = new Map(found.map((change) => [change.path, change]));
  for (const change of ofHooks)
    byPath.set(change.path, { ...change, ...byPath.get(change.path), mustBeAccepted: true });
  return [...byPath.values()];
}

async function compareWithout({ tools, plan, goal }: Work, run: CheckRun, testsOnly: TestsOnly): Promise<Comparison[]> {
  const tested = async (evidence: Evidence): Promise<Tested> => ({ evidence, report: await tools.reportOf(evidence) });
  const made = keptShown(plan, goal);
  for (;;) {
    const owed = nextRunWithout(plan, goal, run, testsOnly, made);
    if (!owed) return made;
    const without = await performRun(tools, owed);
    for (const { command } of owed.checks) {
      const [after, before] = [evidenceFor(run, command), without.failedSetup ?? evidenceFor(without, command)];
      if (!after || !before) throw new Failure("INTERNAL", `The check ${command} has no result.`);
      made.push(compare(await tested(after), await tested(before)));
    }
  }
}

/** What the work did to the tests that were there: those that it lost, and the guarded files that it changed. */
async function judgeTests(
  work: Work,
  owed: OwedRun,
  run: CheckRun,
  found: FoundChange[],
  testsOnly: TestsOnly | null,
): Promise<Pick<Proof, "lost" | "guarded" | "restored" | "passesWithOriginals">> {
  const { tools, plan, goal, base, commit } = work;
  const checks: BeforeAndAfter[] = [];
  for (const evidence of proves(run, owed.checks) ? run.evidence.filter(passed) : []) {
    const after = await tools.reportOf(evidence);
    const before = after && (await testsBefore(work, evidence.command, after, testsOnly));
    if (before) checks.push({ command: evidence.command, before, after });
  }
  const restored = await tools.findRestored(base, commit);
  const paths = new Set(checks.length > 0 ? await tools.changedPaths(base, commit) : []);
  const { lost, guarded } = judgeLostTests(checks, { base, paths, guarded: withoutRestored(found, restored) });
  const second = lost.length === 0 && goalRunWithOriginals(plan, goal, owed, run, guarded);
  return {
    lost,
    ...judgeGuarded(run, guarded, second ? await performRun(tools, second) : null),
    ...(restored.length > 0 && { restored }),
  };
}

/** A check's tests on the base, where that is known. Otherwise those of its run without the change. */
async function testsBefore(
  work: Work,
  command: string,
  after: TestReport,
  testsOnly: TestsOnly | null,
): Promise<TestReport | null> {
  const { tools, goal, base } = work;
  const onBase = await tools.earlier(base, command);
  if (!onBase && goal.sync) return testsOfBothSides(work, goal.sync, command);
  const known = onBase ?? (testsOnly && (await tools.earlier(testsOnly.commit, command)));
  const report = known && (await tools.reportOf(known));
  if (onBase || !known || !owesRunOnBase({ evidence: known, report }, after)) return report;
  return testsOn(tools, base, command);
}

/** A merge with conflicts cannot be run. Its resolution must keep each test that passes on both of its sides. */
async function testsOfBothSides({ tools, goal }: Work, sync: Sync, command: string): Promise<TestReport | null> {
  const ours = goal.base === null ? null : await testsOn(tools, goal.base, command);
  const theirs = ours && (await testsOn(tools, sync.commit, command));
  if (!ours || !theirs) return null;
  const passing = testsWith("passed", ours);
  return { ...ours, tests: withoutTests(passing, withoutTests(passing, testsWith("passed", theirs))) };
}

/** An earlier run on the same files serves. */
async function testsOn(tools: CheckTools, commit: string, command: string): Promise<TestReport | null> {
  const [evidence] = (await performRun(tools, runWithout({ commit, paths: [] }, [command]))).evidence;
  return evidence ? tools.reportOf(evidence) : null;
}

async function probe({ tools, base, commit }: Work, owed: OwedProbing): Promise<Probing> {
  const { probes, literals } = await tools.findProbes(base, commit);
  const hints = literals.map(hintOfLiteral);
  let [run, spentMs] = [0, 0];
  for (const one of probes.slice(0, owed.runs)) {
    const limit = nextProbeLimit(owed, spentMs);
    const tried = limit && (await tools.tryProbe(commit, one, owed.commands, limit.ms));
    if (!tried || (tried.outcome === "timeout" && limit.endsBudget)) break;
    run++;
    spentMs += tried.durationMs;
    if (tried.outcome === "passed") hints.push(hintOfProbe(one));
  }
  const unreached = [...groupBy(probes.slice(run), ({ path }) => path)].map(([path, left]) => ({
    path,
    count: left.length,
  }));
  return { hints, run, unreached };
}
