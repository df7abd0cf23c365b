// Which runs of checks are owed, each with its purpose, and what their results mean. The worker only performs them.

import { baseOf } from "../goal/commits.ts";
import { isPlanning, liveGoals } from "../plan/find-goals.ts";
import type { MergeablePart } from "../plan/mergeable.ts";
import type { Goal, Plan } from "../plan/state.ts";
import {
  acceptedPaths,
  allChecks,
  asRequired,
  checksLandedSince,
  checksOf,
  failuresIn,
  hasPassed,
  needsReview,
  type OwedCheck,
  ownChecks,
  passed,
  proves,
} from "./evidence.ts";
import type { Artifacts, CheckRun, Comparison, Evidence, FinalRun, GuardedChange, Proof } from "./state.ts";
import { isShown, stillChecked } from "./strength.ts";
import { type TestReport, testsWith } from "./test-results.ts";
import { isTimeout } from "./timeouts.ts";

export interface OwedRun {
  /**
   * "without": a goal's checks without its change. "confirm": once more, for those that failed on the base.
   * "user": for `verify` or `merge`, whose results change no plan.
   */
  purpose: "baseline" | "goal" | "without" | "confirm" | "final" | "user";
  commit: string;
  checks: OwedCheck[];
  /** Guarded changes to undo first, to see whether the checks owe their pass to them. */
  putBack: FoundChange[];
  /** Without a change, the files of that change which are laid over the base. */
  laidOver?: string[];
}

/** A change's base, with only its tests laid over it. With no `paths`, `commit` is the base itself. */
export interface TestsOnly {
  commit: string;
  paths: string[];
}

/** A guarded change, with the way to put its original back. That is impossible where tests share a file with the work. */
export interface FoundChange extends GuardedChange {
  restore: { kind: "original" } | { kind: "content"; text: string } | { kind: "impossible" };
}

/** What one try of a command gave. */
export interface TryResult extends Pick<Evidence, "outcome" | "exitCode" | "ranNoTests" | "didNotLoad" | "durationMs"> {
  output: string;
  /** Absent if nothing is known of its tests. */
  report?: TestReport;
  artifacts?: Artifacts;
  /** The content of each artifact, by its id. */
  contents?: ReadonlyMap<string, Uint8Array>;
}

/** A person who writes a check knows whether it passes on the base. The planner's are tried, and need not pass. */
export function baselineRun(plan: Plan): OwedRun {
  const { checks } = plan.settings;
  const tried = plannersChecks(plan).filter((command) => !checks.includes(command));
  const waived = tried.map((command) => ({ command, waived: true }));
  return { purpose: "baseline", commit: plan.base, checks: [...asRequired(checks), ...waived], putBack: [] };
}

export function plannersChecks(plan: Plan): string[] {
  if (plan.planning === null || isPlanning(plan)) return [];
  return [...new Set(liveGoals(plan).flatMap(ownChecks))];
}

/** The plan-wide checks that fail in a baseline. */
export function failingOnBase(plan: Plan, run: CheckRun): string[] {
  return plan.settings.checks.filter((command) => !hasPassed(run, command));
}

/** Work that was merged with the tip must also pass the checks of the goals that landed meanwhile. */
export function goalRun(plan: Plan, goal: Goal, commit: string, { merged }: { merged: boolean }): OwedRun {
  const checks = merged ? checksOf(plan, goal, checksLandedSince(plan, goal)) : checksOf(plan, goal);
  // With no change, its own checks would reuse their run on the base, which its owner could reach while it went on.
  const again = commit === goal.base ? ownChecks(goal) : [];
  const owed = checks.map((check): OwedCheck => (again.includes(check.command) ? { ...check, again: true } : check));
  return { purpose: "goal", commit, checks: owed, putBack: [] };
}

/** The goal's own checks on its base. They need none of its work, so they can run while the owner does. */
export function baseRun(plan: Plan, goal: Goal): OwedRun | null {
  const commands = uncompared(ownChecks(goal), keptShown(plan, goal));
  return commands.length > 0 ? runWithout({ commit: baseOf(plan, goal), paths: [] }, commands) : null;
}

/** Tests that failed on the base may be flaky, or have met the owner's own run. With time to spare, they are tried again. */
export function confirmingRun({ commit, evidence }: CheckRun): OwedRun | null {
  const commands = evidence.filter(({ tests, reused }) => !reused && tests?.failed).map(({ command }) => command);
  return commands.length > 0 ? { ...runWithout({ commit, paths: [] }, commands), purpose: "confirm" } : null;
}

/** What the goal showed before it landed or was merged, and need not show again. */
export function keptShown(plan: Plan, goal: Goal): Comparison[] {
  return stillChecked(plan, goal, goal.keptComparisons ?? []).filter(isShown);
}

/** The next run without the change: the goal's own checks and, if they show nothing, the plan-wide ones that pass. */
export function nextRunWithout(
  plan: Plan,
  goal: Goal,
  run: CheckRun,
  testsOnly: TestsOnly,
  made: readonly Comparison[],
): OwedRun | null {
  if (goal.sync) return null; // it has no change of its own to show
  const own = uncompared(ownChecks(goal), made);
  const planWide = made.some(isShown) ? [] : plan.settings.checks.filter((command) => hasPassed(run, command));
  const commands = own.length > 0 ? own : uncompared(planWide, made);
  return commands.length > 0 ? runWithout(testsOnly, commands) : null;
}

export function runWithout({ commit, paths }: TestsOnly, commands: readonly string[]): OwedRun {
  return { purpose: "without", commit, checks: asRequired(commands), putBack: [], laidOver: paths };
}

function uncompared(commands: readonly string[], made: readonly Comparison[]): string[] {
  return commands.filter((command) => !made.some((comparison) => comparison.command === command));
}

/** Guarded changes that no reviewer will judge may land if the checks pass without them. Null if no such run is owed. */
export function goalRunWithOriginals(
  plan: Plan,
  goal: Goal,
  owed: OwedRun,
  run: CheckRun,
  guarded: FoundChange[],
): OwedRun | null {
  const putBack = guarded.filter(({ path }) => !acceptedPaths(goal).includes(path));
  const excusable = canPutBack(putBack) && !putBack.some(({ mustBeAccepted }) => mustBeAccepted);
  if (!excusable || !proves(run, owed.checks) || needsReview(plan, goal)) return null;
  // A waived check that passes now must not owe that to a guarded change either.
  return { ...owed, putBack, checks: asRequired(passingIn(run)) };
}

export function judgeGuarded(
  run: CheckRun,
  guarded: FoundChange[],
  withOriginals: CheckRun | null,
): Pick<Proof, "guarded" | "passesWithOriginals"> {
  return {
    guarded: guarded.map(({ restore: _, ...change }) => change),
    passesWithOriginals: withOriginals !== null && proves(withOriginals, asRequired(passingIn(run))),
  };
}

export function finalRun(plan: Plan): OwedRun {
  return { purpose: "final", commit: plan.tip, checks: asRequired(allChecks(plan)), putBack: [] };
}

/** Guarded changes that nobody accepted must not be what makes the final run pass. */
export function finalRunWithOriginals(owed: OwedRun, run: CheckRun, unaccepted: FoundChange[]): OwedRun | null {
  return canPutBack(unaccepted) && proves(run, owed.checks) ? { ...owed, putBack: unaccepted } : null;
}

export function judgeFinal(run: CheckRun, unaccepted: FoundChange[], withOriginals: CheckRun | null): FinalRun {
  return unaccepted.length > 0
    ? { ...run, originals: { paths: unaccepted.map(({ path }) => path), run: withOriginals } }
    : run;
}

/** Why a final run does not prove its plan. */
export interface FinalFailure {
  evidence: Evidence[];
  /** Set if the checks pass on the tip, and were not seen to pass without the changes to these guarded files. */
  dependsOn: string[] | null;
}

/** Null if it proves the plan. An original that cannot be put back is no pass. */
export function finalFailureOf(final: FinalRun): FinalFailure | null {
  const checks = asRequired(final.evidence.map(({ command }) => command));
  if (!proves(final, checks)) return { evidence: failuresIn(final, checks), dependsOn: null };
  if (!final.originals) return null;
  const { paths, run } = final.originals;
  return run && proves(run, checks) ? null : { evidence: run ? failuresIn(run, checks) : [], dependsOn: paths };
}

export function verifyRun(plan: Plan, commit: string): OwedRun {
  return { ...finalRun(plan), purpose: "user", commit };
}

/**
 * What must pass on `commit` before the user gets that part of the plan, or null if nothing is owed. A plan-wide check
 * that was red on the base is owed only by the end. `seen` has each one's last result on the base and on the part.
 */
export function deliveryRun(
  plan: Plan,
  part: MergeablePart,
  commit: string,
  seen: ReadonlyMap<string, (Evidence | null)[]>,
): OwedRun | null {
  const hasAlwaysFailed = (command: string): boolean => seen.get(command)?.every((one) => one && !passed(one)) ?? false;
  const checks = [...new Set([...part.checks, ...plan.settings.checks])].map((command) => ({
    command,
    waived: part.through !== null && !part.checks.includes(command) && hasAlwaysFailed(command),
  }));
  const proven = plan.phase.kind === "done" && commit === plan.final?.commit;
  return proven || checks.length === 0 ? null : { purpose: "user", commit, checks, putBack: [] };
}

/** Such a run gets a new checkout, and reuses no pass. */
export function isFresh({ purpose }: OwedRun): boolean {
  return purpose === "final" || purpose === "user";
}

/** `earlier` is the command's last result on the same files. A failure is reused only where one is hoped for. */
export function reuse({ purpose }: OwedRun, commit: string, earlier: Evidence | null): Evidence | null {
  const counts = earlier && (purpose === "without" ? earlier.outcome !== "error" : passed(earlier));
  return counts ? { ...earlier, commit, reused: true } : null;
}

/** Not after a timeout, which costs too much, nor for a check that is expected to fail on the base. */
export function owesSecondTry({ purpose, laidOver = [] }: OwedRun, { waived }: OwedCheck, first: TryResult): boolean {
  if (passed(first) || isTimeout(first) || purpose === "confirm") return false;
  if (purpose !== "without") return !(purpose === "baseline" && waived);
  // The change brings tests, and yet only others failed. If those are flaky, they must not be taken to show it.
  const failed = testsWith("failed", first.report);
  return laidOver.length > 0 && failed.length > 0 && failed.every(({ file }) => file && !laidOver.includes(file));
}

/** The last try counts. A pass after a failure is flaky, and keeps the failure's output. */
export function judgeTries(first: TryResult, second: TryResult | null): TryResult & { flaky: boolean } {
  if (!second || !passed(second)) return { ...(second ?? first), flaky: false };
  const output = `${second.output}\n[steadyhand: the first try failed, with this output]\n${first.output}`;
  return { ...second, output, flaky: true };
}

/** Once a goal's check has timed out its work has failed, and the other checks are not worth the wait. */
export function endsRun({ purpose }: OwedRun, { waived }: OwedCheck, result: TryResult): boolean {
  return purpose === "goal" && !waived && isTimeout(result);
}

function canPutBack(changes: FoundChange[]): boolean {
  return changes.length > 0 && changes.every(({ restore }) => restore.kind !== "impossible");
}

function passingIn({ evidence }: CheckRun): string[] {
  return evidence.filter(passed).map(({ command }) => command);
}
