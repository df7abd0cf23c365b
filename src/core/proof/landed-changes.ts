// Guarded changes that have landed. Each stays marked, on the goal that made it, until a later change undoes it.

import type { Goal, LandedChange, Plan } from "../plan/state.ts";
import { acceptedPaths, currentProof, unacceptedChanges } from "./evidence.ts";
import type { GuardedChange, Proof } from "./state.ts";

export function recordLandedChanges(plan: Plan, goal: Goal, { guarded, restored = [] }: Proof): void {
  const judged = new Set([...guarded.map(({ path }) => path), ...restored]);
  plan.unaccepted = [...plan.unaccepted.filter(({ path }) => !judged.has(path)), ...unacceptedChanges(goal)];
  if (restored.length > 0) unmarkRestored(plan, restored);
  for (const change of guarded) {
    const landed = { ...change, acceptedBy: acceptedBy(goal, change) };
    const earlier = markOf(plan, change);
    if (earlier) Object.assign(earlier, landed);
    else goal.landedChanges.push(landed);
  }
}

/** A goal that loses no mark is left untouched, or the store would write every goal again. */
function unmarkRestored({ goals }: Plan, restored: readonly string[]): void {
  for (const goal of goals) {
    const left = withoutRestored(goal.landedChanges, restored);
    if (left.length < goal.landedChanges.length) goal.landedChanges = left;
  }
}

/** To undo a guarded change needs no accepting. */
export function withoutRestored<Change extends GuardedChange>(
  changes: Change[],
  restored: readonly string[],
): Change[] {
  return changes.filter(({ path, mustBeAccepted }) => mustBeAccepted || !restored.includes(path));
}

/** Those that the goal has landed, and then those of its current work. No change is listed for two goals. */
export function guardedChangesOf(plan: Plan, goal: Goal): (LandedChange & { landed: boolean })[] {
  const current = goal.step.kind === "done" ? [] : (currentProof(goal)?.guarded ?? []);
  return [
    ...goal.landedChanges.map((change) => ({ ...change, landed: true })),
    ...current
      .filter((change) => !markOf(plan, change))
      .map((change) => ({ ...change, acceptedBy: acceptedBy(goal, change), landed: false })),
  ];
}

function acceptedBy(goal: Goal, { path }: GuardedChange): LandedChange["acceptedBy"] {
  return (acceptedPaths(goal).includes(path) && goal.approval?.by) || null;
}

/** A change that landed unaccepted is found again in each later goal, with the same original. */
function markOf({ goals }: Plan, { path, from }: GuardedChange): LandedChange | undefined {
  return goals.flatMap(({ landedChanges }) => landedChanges).find((one) => one.path === path && one.from === from);
}
