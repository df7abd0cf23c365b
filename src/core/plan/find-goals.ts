// Finding a plan's goals, and telling those that still count from those that do not.

import { isDraft, original } from "immer";
import { Failure } from "../errors.ts";
import type { Assignment, Goal, Plan } from "./state.ts";

/** The id under which the planner's work is held. */
export const PLANNING = "PLAN";

export function goalOf(plan: Plan, id: string): Goal {
  const wanted = id.toUpperCase();
  const isIt = (candidate: Goal): boolean => candidate.id === wanted;
  // A search through a draft makes a draft of each goal that it passes, so the place where it was is tried first.
  const likely = isDraft(plan.goals) && plan.goals[original(plan.goals)?.findIndex(isIt) ?? -1];
  const goal = likely && isIt(likely) ? likely : plan.goals.find(isIt);
  if (goal) return goal;
  throw new Failure("NO_GOAL", `Plan ${plan.id} has no goal ${id}. \`steadyhand status ${plan.id}\` lists its goals.`);
}

export function isGoal(assignment: Assignment): assignment is Goal {
  return assignment.id !== PLANNING;
}

export function assignmentTitle(assignment: Assignment): string {
  return isGoal(assignment) ? assignment.title : "Plan the work";
}

export function goalOrPlanning(plan: Plan, id: string): Assignment {
  return (id.toUpperCase() === PLANNING && plan.planning) || goalOf(plan, id);
}

/** All that can have a lease, a turn or a question. */
export function goalsAndPlanning(plan: Plan): Assignment[] {
  return plan.planning ? [plan.planning, ...plan.goals] : plan.goals;
}

/** The goal's id for those outside the core, to whom the planner's work belongs to the plan as a whole. */
export function publicId(id: string | null): string | null {
  return id === PLANNING ? null : id;
}

export function isPlanning(plan: Plan): boolean {
  return plan.planning !== null && plan.planning.step.kind !== "done";
}

/** It was dropped or split, and asks for nothing any more. */
export function isRetired({ step }: Assignment): boolean {
  return step.kind === "cancelled" || step.kind === "superseded";
}

export function isOver(goal: Assignment): boolean {
  return goal.step.kind === "done" || isRetired(goal);
}

export function liveGoals(plan: Plan): Goal[] {
  return plan.goals.filter((goal) => !isRetired(goal));
}

export function idsOver(plan: Plan): Set<string> {
  return new Set(plan.goals.filter(isOver).map(({ id }) => id));
}

/** Those that have started and are not over. */
export function goalsUnderWay(plan: Plan): Goal[] {
  return plan.goals.filter((goal) => !isOver(goal) && goal.step.kind !== "pending");
}

export function isFinished({ phase }: Plan): boolean {
  return phase.kind === "done" || phase.kind === "cancelled";
}
