// A sync brings somebody else's commits into a plan. It is a goal, so that checks, review and bounds hold as for any.

import { Failure } from "../errors.ts";
import { type PlanChange, reopenPlan } from "../plan/change.ts";
import type { Incoming } from "../plan/commands.ts";
import { createGoal } from "../plan/create.ts";
import { isPlanning } from "../plan/find-goals.ts";
import { goalIdAt } from "../plan/outline.ts";
import type { Goal, Plan } from "../plan/state.ts";
import { paragraphs, shortCommit } from "../words.ts";
import { enterStep } from "./steps.ts";
import { branchesOf, isKnownCommit } from "./sync-state.ts";

export function takesOutsideWork(plan: Plan): boolean {
  return plan.phase.kind !== "draft" && plan.phase.kind !== "cancelled" && !isPlanning(plan);
}

export function requireTakesOutsideWork(plan: Plan): void {
  if (takesOutsideWork(plan)) return;
  const why =
    plan.phase.kind === "cancelled"
      ? "is cancelled. `steadyhand run` makes a new one."
      : `has not started. \`steadyhand plan --replace --plan ${plan.id}\` makes it again on your latest commit.`;
  throw new Failure("WRONG_STATE", `Plan ${plan.id} ${why}`);
}

/** Adds a goal for work that no brief asked for. A finished plan goes on for it. */
export function addOutsideGoal(change: PlanChange, title: string, objective: string): Goal {
  const { plan, now } = change;
  const goal = createGoal(goalIdAt(plan.goals.length), { title, objective, criteria: [], after: [] }, [], now);
  goal.criteria = [];
  plan.goals.push(goal);
  reopenPlan(change);
  change.log("goal.added", goal, `Added a goal: ${title}.`);
  return goal;
}

/** The user asks for a branch to be brought in. From then on it is the one that the plan follows. */
export function syncWithBranch(change: PlanChange, incoming: Incoming): void {
  const { plan } = change;
  requireTakesOutsideWork(plan);
  if (plan.goals.some((goal) => goal.sync?.commit === incoming.commit && goal.step.kind !== "cancelled")) return;
  const isOwn = branchesOf(plan).some(({ name }) => name === incoming.branch);
  if (!isOwn) plan.startBranch = incoming.branch;
  addSync(change, incoming, isOwn);
}

/** The user has committed to the plan's own branch. A commit whose sync they dropped is not brought in again. */
export function syncWithOwnBranch(change: PlanChange, incoming: Incoming): void {
  if (takesOutsideWork(change.plan) && !isKnownCommit(change.plan, incoming.commit)) addSync(change, incoming, true);
}

export function addSync(change: PlanChange, { branch, commit }: Incoming, isOwn: boolean): Goal {
  // The new commits may be the answer to its question.
  for (const stuck of change.plan.goals.filter((goal) => isReplaceable(goal, branch))) {
    change.log("goal.replaced", stuck, `${branch} has moved on, so a new merge takes the place of this one.`);
    enterStep(change, stuck, { kind: "cancelled" });
  }
  const objective = paragraphs(
    `${branch} has new commits, up to ${shortCommit(commit)}. steadyhand has merged them with the plan's work, and ` +
      "the base of this goal is the result, with markers wherever lines conflict.",
    "A conflict has no markers if one side deleted the file, or it is not text: then one side's version stands, and " +
      "the other's change is left out. For each file that conflicted, `git diff HEAD^2...HEAD^1 -- <file>` shows what " +
      `the plan did, and \`git diff HEAD^1...HEAD^2 -- <file>\` what ${branch} did.`,
    "Resolve each conflict, and mend whatever check the merge broke. Keep what both sides meant to do, and change " +
      "nothing else.",
  );
  const goal = addOutsideGoal(change, `Merge ${branch}`, objective);
  goal.sync = { branch, commit, isOwn, merge: null };
  return goal;
}

function isReplaceable({ sync, step, takenIn }: Goal, branch: string): boolean {
  return sync?.branch === branch && step.kind === "needs_you" && !takenIn;
}
