// A goal's commits: what its work builds on, where that work is, and the message it lands with.

import type { PlanChange } from "../plan/change.ts";
import type { Goal, Plan } from "../plan/state.ts";
import { clip, paragraphs } from "../words.ts";

export function baseOf(plan: Plan, goal: Goal): string {
  return goal.base ?? plan.tip;
}

/** The goal's work as it was last saved. */
export function headOf(plan: Plan, goal: Goal): string {
  return goal.snapshot?.commit ?? baseOf(plan, goal);
}

/** The owner goes on in a new checkout, with a new session. The time keeps the id apart from those of other stores. */
export function leaveCheckout({ plan, now }: PlanChange, goal: Goal): void {
  goal.checkoutId = `${now}-${plan.epoch}-${goal.attempt}`;
  goal.session = null;
}

export function commitMessage(plan: Plan, goal: Goal, summary: string): string {
  return paragraphs(goal.title, clip(summary, 4000), `Steadyhand-Plan: ${plan.id}\nSteadyhand-Goal: ${goal.id}`);
}
