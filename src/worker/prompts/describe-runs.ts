// Runs of checks as an agent reads them: failing tests before any output, and a count in place of pages of passes.

import type { Goal, Plan } from "../../core/plan/state.ts";
import { describeBefore } from "../../core/proof/describe-proof.ts";
import { currentProof, failuresOf, passed } from "../../core/proof/evidence.ts";
import type { Evidence } from "../../core/proof/state.ts";
import { comparisonsOf } from "../../core/proof/strength.ts";
import { testsWith } from "../../core/proof/test-results.ts";
import { block, bullets, clip, describeEvidence, describeFailedTests, duration, paragraphs } from "../../core/words.ts";
import type { Uses } from "../context.ts";

/** In characters. */
const MOST = { failure: 6000, pass: 1500, line: 2000, list: 12_000 };
const RUNS_SHOWN = 4;

export function describeFailures(context: Uses<"store">, plan: Plan, goal: Goal): Promise<string> {
  return describeEach(failuresOf(plan, goal), describeEvidence, (evidence) => whatFailed(context, plan, evidence));
}

/** The plan-wide checks on the base, each with its time. Empty if there were none. */
export async function describeBaseline(context: Uses<"store">, plan: Plan): Promise<string> {
  const [entry] = await context.store.ledger.recent(plan, null, ["baseline.passed", "baseline.red"], 1);
  if ((entry?.kind !== "baseline.passed" && entry?.kind !== "baseline.red") || entry.data.imported) return "";
  const runs = entry.data.evidence
    .filter(({ command }) => plan.settings.checks.includes(command))
    .toSorted((a, b) => Number(passed(a)) - Number(passed(b)));
  const described = await describeEach(
    runs,
    (evidence) => `${describeEvidence(evidence)}, in ${duration(evidence.durationMs)}`,
    async (evidence) => (passed(evidence) ? "" : whatFailed(context, plan, evidence)),
  );
  const advice = "A check that fails now is held against no goal until one makes it pass, and must pass in the end.";
  return paragraphs(described, !runs.every(passed) && advice);
}

async function whatFailed({ store }: Uses<"store">, plan: Plan, { id }: Evidence): Promise<string> {
  const failed = testsWith("failed", await store.evidence.report(plan.id, id));
  const output = await store.evidence.output(plan.id, id);
  return paragraphs(describeFailedTests(failed), outputBlock(output, MOST.failure / (failed.length > 0 ? 2 : 1)));
}

/** One line for each check of the goal's current proof. */
export function listResults(goal: Goal): string {
  const proof = currentProof(goal);
  const results = proof?.failedSetup ? [proof.failedSetup] : (proof?.evidence ?? []);
  return clip(bullets(results.map(describeEvidence)), MOST.list);
}

/** All of the goal's current proof, which may hold a failure that is waived. */
export function describePasses({ store }: Uses<"store">, plan: Plan, goal: Goal): Promise<string> {
  const headline = (evidence: Evidence): string => {
    const comparison = comparisonsOf(plan, goal).find(({ command }) => command === evidence.command);
    const before = comparison && describeBefore(comparison.before, comparison.tests);
    return before ? `${describeEvidence(evidence)}. ${before.slice(0, -1)}` : describeEvidence(evidence);
  };
  return describeEach(currentProof(goal)?.evidence ?? [], headline, async (evidence) =>
    passed(evidence) && evidence.tests ? "" : outputBlock(await store.evidence.output(plan.id, evidence.id), MOST.pass),
  );
}

async function describeEach(
  runs: readonly Evidence[],
  headline: (evidence: Evidence) => string,
  details: (evidence: Evidence) => Promise<string>,
): Promise<string> {
  const shown = runs
    .slice(0, RUNS_SHOWN)
    .map(async (evidence) => paragraphs(`${clip(headline(evidence), MOST.line)}.`, await details(evidence)));
  return paragraphs(...(await Promise.all(shown)), clip(bullets(runs.slice(RUNS_SHOWN).map(headline)), MOST.list));
}

function outputBlock(output: string, most: number): string {
  return output.trim() && block(clip(output, most));
}
