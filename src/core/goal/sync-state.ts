// What the rest of the core asks about a plan's syncs, and about the branches that they bring in.

import { isOver } from "../plan/find-goals.ts";
import type { Goal, Plan } from "../plan/state.ts";

export function isOpenSync(goal: Goal): boolean {
  return goal.sync !== undefined && !isOver(goal);
}

/**
 * The sync that every other goal's owner waits for, so as to work on what it brings. Nobody waits for an answer. The
 * plan's own branch goes first, since a commit there may mend another sync.
 */
export function leadingSync({ goals }: Plan): string | undefined {
  const underWay = goals.filter((goal) => isOpenSync(goal) && goal.step.kind !== "needs_you");
  return (underWay.find(({ sync }) => sync?.isOwn) ?? underWay[0])?.id;
}

/** The plan's branch stays at the user's commit until the tip has that commit too. */
export function awaitsOwnCommits({ goals, phase, branch }: Plan): boolean {
  return phase.kind !== "cancelled" && goals.some((goal) => isOpenSync(goal) && goal.sync?.branch === branch.name);
}

/** Git alone made the goal's work, with no conflict. Nobody wrote any of it, so there is nothing to review. */
export function isPlainMerge({ sync, snapshot }: Goal): boolean {
  return Boolean(sync?.merge?.isClean) && sync?.merge?.tree === snapshot?.tree;
}

/** The plan's branch, and those that it had before. The user may still commit to one that they have checked out. */
export function branchesOf({ branch, formerBranches = [] }: Plan): Plan["branch"][] {
  return [...formerBranches, branch];
}

/** Every commit that the plan's branch may be moved on from, oldest first. */
export function commitsOnBranch({ base, landed, goals }: Plan): string[] {
  const brought = new Map(goals.flatMap(({ id, sync }) => (sync?.isOwn ? [[id, sync.commit]] : [])));
  return [base, ...landed.flatMap(({ goal, commit }) => [brought.get(goal) ?? [], commit].flat())];
}

export function isKnownCommit(plan: Plan, commit: string): boolean {
  return commitsOnBranch(plan).includes(commit) || plan.goals.some(({ sync }) => sync?.isOwn && sync.commit === commit);
}

/** The newest commit of the user's branch that the plan has. The plan's own change is what the tip adds to it. */
export function syncedBase(plan: Plan): string {
  return lastLandedSync(plan)?.commit ?? plan.base;
}

/** Of a branch other than the plan's own. */
export function lastLandedSync({ goals }: Plan): Goal["sync"] {
  return goals.findLast(({ sync, step }) => sync && !sync.isOwn && step.kind === "done")?.sync;
}
