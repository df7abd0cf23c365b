// What must pass, and what has: the one place that says whether evidence proves a commit.

import { landedSince } from "../goal/commits.ts";
import { isPlainMerge } from "../goal/sync-state.ts";
import { liveGoals } from "../plan/find-goals.ts";
import type { Goal, Plan } from "../plan/state.ts";
import { shellQuoted } from "../words.ts";
import type { CheckRun, Evidence, Proof } from "./state.ts";

export interface OwedCheck {
  command: string;
  /** It is run, to learn whether it passes now, but its failure is not held against the goal. */
  waived: boolean;
  /** No earlier pass counts. */
  again?: true;
}

export function passed(evidence: Pick<Evidence, "outcome" | "exitCode" | "ranNoTests">): boolean {
  return evidence.outcome === "exited" && evidence.exitCode === 0 && !evidence.ranNoTests;
}

export function ownChecks(goal: Goal): string[] {
  return goal.criteria.flatMap((criterion) => criterion.check ?? []);
}

export function asRequired(commands: readonly string[]): OwedCheck[] {
  return [...new Set(commands)].map((command) => ({ command, waived: false }));
}

/** Every check of every goal, then the plan-wide ones. */
export function allChecks(plan: Plan): string[] {
  return [...new Set([...liveGoals(plan).flatMap(ownChecks), ...plan.settings.checks])];
}

/** A goal's checks in running order. Only a check that is plan-wide and nothing else can be waived. */
export function checksOf(plan: Plan, goal: Goal, others: readonly string[] = goal.otherChecks): OwedCheck[] {
  const strict = new Set([...ownChecks(goal), ...markerChecks(goal), ...others]);
  const excused = (plan.red ?? []).filter((command) => !plan.origin?.held.includes(command));
  return [...new Set([...strict, ...plan.settings.checks])]
    .map((command) => ({ command, waived: !strict.has(command) && excused.includes(command) }))
    .filter(({ command, waived }) => !(waived && plan.hanging?.includes(command)));
}

/** The checks of every other goal that is done. */
export function checksOfLanded({ goals }: Plan, goal: Goal): string[] {
  return [...new Set(goals.filter(({ id, step }) => step.kind === "done" && id !== goal.id).flatMap(ownChecks))];
}

/** The other goals' checks that a goal must pass once it is merged with what landed since its base. */
export function checksLandedSince(plan: Plan, goal: Goal): string[] {
  const since = new Set(landedSince(plan, goal).map((landed) => landed.goal));
  // One that was sent back may have checks that nothing meets yet. It proves them all when it lands again.
  const landed = plan.goals.filter(({ id, step }) => since.has(id) && step.kind === "done");
  return [...new Set([...goal.otherChecks, ...landed.flatMap(ownChecks)])];
}

/** After a conflict, the work is not done while one of those files still has a marker. */
function markerChecks(goal: Goal): string[] {
  if (goal.conflicts.length === 0) return [];
  const paths = goal.conflicts.map(shellQuoted).join(" ");
  return [`! grep -snE '^(<{7}|>{7}) ' -- ${paths} | grep .`];
}

export function evidenceFor(run: CheckRun, command: string): Evidence | undefined {
  return run.evidence.find((evidence) => evidence.command === command && evidence.commit === run.commit);
}

export function hasPassed(run: CheckRun, command: string): boolean {
  const evidence = evidenceFor(run, command);
  return evidence !== undefined && passed(evidence);
}

/** A check with no evidence has not passed. */
export function proves(run: CheckRun, checks: readonly OwedCheck[]): boolean {
  return run.failedSetup === null && checks.every(({ command, waived }) => waived || hasPassed(run, command));
}

/** The evidence that stands in the way. */
export function failuresIn(run: CheckRun, checks: readonly OwedCheck[]): Evidence[] {
  if (run.failedSetup) return [run.failedSetup];
  return checks
    .filter(({ waived }) => !waived)
    .flatMap(({ command }) => evidenceFor(run, command) ?? [])
    .filter((evidence) => !passed(evidence));
}

/** What failed when the goal was last checked, even if the work has changed since. Before that, what it is to repair. */
export function failuresOf(plan: Plan, goal: Goal): Evidence[] {
  return goal.proof ? failuresIn(goal.proof, checksOf(plan, goal)) : (goal.toRepair ?? []);
}

/** The goal's proof, unless the work has changed since. */
export function currentProof(goal: Goal): Proof | null {
  return goal.proof && goal.proof.commit === goal.snapshot?.commit ? goal.proof : null;
}

/** An approval holds for one commit. */
export function isApproved(goal: Goal): boolean {
  return goal.approval !== null && goal.approval.commit === goal.snapshot?.commit;
}

export function needsReview(plan: Plan, goal: Goal): boolean {
  return plan.settings.roles.reviewer.length > 0 && !isApproved(goal) && !isPlainMerge(goal);
}

export function acceptedPaths(goal: Goal): string[] {
  return (isApproved(goal) && goal.approval?.accepted) || [];
}

/** The guarded changes that keep proven work from landing until someone accepts them. */
export function changesToAccept(goal: Goal): Proof["guarded"] {
  return unacceptedChanges(goal).filter(({ mustBeAccepted }) => mustBeAccepted || !goal.proof?.passesWithOriginals);
}

export function unacceptedChanges(goal: Goal): Proof["guarded"] {
  const accepted = acceptedPaths(goal);
  return (goal.proof?.guarded ?? []).filter(({ path }) => !accepted.includes(path));
}
