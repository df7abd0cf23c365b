// How much a goal's checks show. One that fails without the change shows it; one that passes either way does not.

import type { Criterion, Goal, Plan } from "../plan/state.ts";
import { currentProof, ownChecks, passed } from "./evidence.ts";
import type { Comparison, Evidence } from "./state.ts";
import { MOST_TESTS_NAMED, type TestReport, testsWith, withoutTests } from "./test-results.ts";

export const STRENGTHS = ["shown", "holds", "judged"] as const;
export type Strength = (typeof STRENGTHS)[number];

/** A check's result, with what it told of its tests. */
export interface Tested {
  evidence: Evidence;
  report: TestReport | null;
}

/** Compares a check that passes with the change to its result without it. That may be a setup which failed. */
export function compare(after: Tested, without: Tested): Comparison {
  const { command } = after.evidence;
  const { evidence } = without;
  const judged = (before: Comparison["before"], names: string[] = []): Comparison => ({
    command,
    before,
    evidence: evidence.id,
    tests: names.slice(0, MOST_TESTS_NAMED),
    count: names.length,
  });
  if (passed(evidence)) return judged("passed");
  if (evidence.didNotLoad) return judged("did_not_load");
  if (evidence.command !== command || evidence.outcome === "error") return judged("unknown");
  const failed = testsWith("failed", without.report);
  // A runner that finds no test to run has not loaded the new ones.
  if (failed.length === 0) return judged(evidence.exitCode === 0 ? "did_not_load" : "failed");
  // A test that failed, and is now skipped or gone, shows nothing.
  const newlyPassing = withoutTests(testsWith("passed", after.report), testsWith("passed", without.report));
  const mended = after.report?.namesAll
    ? withoutTests(failed, withoutTests(failed, newlyPassing))
    : withoutTests(failed, testsWith("skipped", after.report));
  return judged(
    mended.length > 0 ? "failed" : "unknown",
    mended.map(({ name }) => name),
  );
}

export function isShown({ before }: Pick<Comparison, "before">): boolean {
  return before === "failed" || before === "did_not_load";
}

/** Those of its current work or, until that has passed, those that it kept. */
export function comparisonsOf(plan: Plan, goal: Goal): Comparison[] {
  const current = currentProof(goal)?.comparisons ?? [];
  return stillChecked(plan, goal, current.length > 0 ? current : (goal.keptComparisons ?? []));
}

/** What shows a goal's change. */
export interface Showing {
  /** The first few of `count` tests that fail without it. */
  tests: string[];
  count: number;
  /** The checks that do, its own or plan-wide ones. */
  checks: string[];
  /** They fail only because something new cannot be loaded. */
  weakly: boolean;
}

/** Null unless the goal is shown. */
export function showingOf(plan: Plan, goal: Goal): Showing | null {
  const shown = comparisonsOf(plan, goal).filter(isShown);
  const failed = shown.filter(({ before }) => before === "failed");
  if (shown.length === 0) return null;
  const tests = [...new Set(failed.flatMap((comparison) => comparison.tests))];
  return {
    tests,
    count: Math.max(tests.length, ...failed.map(({ count }) => count)), // two checks may run the same tests
    checks: (failed.length > 0 ? failed : shown).map(({ command }) => command),
    weakly: failed.length === 0,
  };
}

/** Leaves out those of checks that the user has taken away. */
export function stillChecked(plan: Plan, goal: Goal, comparisons: readonly Comparison[]): Comparison[] {
  const commands = [...ownChecks(goal), ...plan.settings.checks];
  return comparisons.filter(({ command }) => commands.includes(command));
}

/** Null until it is known. */
export function strengthOfCriterion(plan: Plan, goal: Goal, { check }: Criterion): Strength | null {
  if (check === null) return "judged";
  const comparison = comparisonsOf(plan, goal).find(({ command }) => command === check);
  if (comparison && isShown(comparison)) return "shown";
  return comparison?.before === "passed" ? "holds" : null;
}

/** Null until it is known, and for a sync, which has no change of its own to show. */
export function strengthOf(plan: Plan, goal: Goal): Strength | null {
  if (goal.sync) return null;
  const comparisons = comparisonsOf(plan, goal);
  if (comparisons.some(isShown)) return "shown";
  const checked = goal.criteria.filter(({ check }) => check !== null);
  const mayBeShown = comparisons.length === 0 && plan.settings.checks.length > 0 && goal.step.kind !== "done";
  if (checked.length === 0) return mayBeShown ? null : "judged";
  return checked.every((criterion) => strengthOfCriterion(plan, goal, criterion) === "holds") ? "holds" : null;
}

/**
 * Whether one of the goal's checks must fail without its change. Not once it has landed or was merged with the tip,
 * since its base may then have that change.
 */
export function mustShow(goal: Goal): boolean {
  const own = ownChecks(goal);
  const isExcused =
    goal.unchanged || goal.isRepair || goal.keptComparisons?.some(({ command }) => own.includes(command));
  return own.length > 0 && !isExcused;
}

export function lacksShowing(plan: Plan, goal: Goal): boolean {
  return mustShow(goal) && strengthOf(plan, goal) !== "shown";
}

/** Call it before the goal's base moves on. A goal that was imported, or landed under an older release, has none to keep. */
export function keepComparisons(plan: Plan, goal: Goal): void {
  const known = comparisonsOf(plan, goal);
  const unknown = { before: "unknown", evidence: null, tests: [], count: 0 } satisfies Omit<Comparison, "command">;
  goal.keptComparisons = known.length > 0 ? known : ownChecks(goal).map((command) => ({ command, ...unknown }));
}
