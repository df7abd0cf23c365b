// Which steers a plan and its goals take now. Each would be accepted, given fitting arguments.

import { isOver, isPlanning, isRetired } from "../plan/find-goals.ts";
import type { Goal, Plan } from "../plan/state.ts";
import { hasRoomFor, isLastGoal } from "./goal-list.ts";
import { canTellWhenDone } from "./goal-terms.ts";
import type { Steer } from "./schema.ts";

export const GOAL_STEERS = ["revise", "reword", "criterion", "split", "reorder", "retry", "drop"] as const;
export type GoalSteer = (typeof GOAL_STEERS)[number];
export type PlanSteer = "add" | "check";

export function isSteerable(plan: Plan): boolean {
  return plan.phase.kind !== "cancelled" && !isPlanning(plan);
}

export function steersOfPlan(plan: Plan): PlanSteer[] {
  if (!isSteerable(plan)) return [];
  return hasRoomFor(plan, 1) ? ["add", "check"] : ["check"];
}

/** A sync has no terms to change. */
export function suitsGoal({ sync }: Goal, steer: Steer["kind"]): boolean {
  return !sync || steer === "retry" || steer === "drop";
}

export function steersOfGoal(plan: Plan, goal: Goal): GoalSteer[] {
  const [step, open] = [goal.step.kind, !isOver(goal)];
  const possible: Record<GoalSteer, boolean> = {
    revise: step === "done",
    reword: open,
    criterion: !isRetired(goal),
    split: open && hasRoomFor(plan, 2),
    reorder: step === "pending",
    retry: (step === "cancelled" || (open && step !== "pending")) && canTellWhenDone(plan, goal),
    drop: open && !isLastGoal(plan, goal),
  };
  return isSteerable(plan) ? GOAL_STEERS.filter((kind) => possible[kind] && suitsGoal(goal, kind)) : [];
}
