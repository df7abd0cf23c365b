// How much of a plan the user may take into their own branch, and what must pass on it.

import { Failure } from "../errors.ts";
import { ownChecks } from "../proof/evidence.ts";
import { goalOf, isRetired, liveGoals } from "./find-goals.ts";
import { isOnlyClaimedDone } from "./imported.ts";
import type { Plan } from "./state.ts";

export interface MergeablePart {
  commit: string;
  /** The goal that it ends with, or null for the whole plan. */
  through: string | null;
  /** In the order they first landed. */
  goals: string[];
  /** Those of them that were sent back afterwards, and whose later work is not in it. */
  outdated: string[];
  /** The checks of the goals that it has whole. */
  checks: string[];
}

/** The whole of a plan that is done, or all that had landed when the goal `through` last did. */
export function mergeablePartOf(plan: Plan, through: string | undefined): MergeablePart {
  const last = through === undefined ? null : lastLanding(plan, through);
  if (last === null && plan.phase.kind !== "done") throw notDone(plan);
  const taken = last === null ? plan.landed : plan.landed.slice(0, last + 1);
  const later = new Set(plan.landed.slice(taken.length).map(({ goal }) => goal));
  const goals = [...new Set(taken.map(({ goal }) => goal))];
  const outdated = goals.filter((id) => later.has(id) || goalOf(plan, id).step.kind !== "done");
  const whole = liveGoals(plan).filter(({ id }) => last === null || (goals.includes(id) && !outdated.includes(id)));
  const end = last === null ? undefined : plan.landed[last];
  return {
    commit: end?.commit ?? plan.tip,
    through: end?.goal ?? null,
    goals,
    outdated,
    checks: [...new Set(whole.flatMap(ownChecks))],
  };
}

function lastLanding(plan: Plan, id: string): number {
  const goal = goalOf(plan, id);
  const index = plan.landed.findLastIndex((landed) => landed.goal === goal.id);
  if (index >= 0 && goal.step.kind === "done") return index;
  const why = isRetired(goal)
    ? "was dropped or split"
    : index >= 0
      ? "was sent back, and has not landed again"
      : "has not landed";
  throw new Failure("WRONG_STATE", `${goal.id} of ${plan.id} ${why}. ${whatCanBeTaken(plan)}`);
}

function notDone(plan: Plan): Failure {
  if (isOnlyClaimedDone(plan)) {
    return new Failure(
      "WRONG_STATE",
      `Plan ${plan.id} is done only by its source's word. \`steadyhand resume ${plan.id}\` runs its checks.`,
    );
  }
  return new Failure("WRONG_STATE", `Plan ${plan.id} is not done. ${whatCanBeTaken(plan)}`);
}

/** The last landing of a goal that has not been sent back since. */
export function lastMergeable(plan: Plan): Plan["landed"][number] | undefined {
  return plan.landed.findLast(({ goal }) => goalOf(plan, goal).step.kind === "done");
}

function whatCanBeTaken(plan: Plan): string {
  const last = lastMergeable(plan);
  return last
    ? `\`steadyhand merge ${plan.id} --through ${last.goal}\` takes the work up to ${last.goal}.`
    : `It has no finished goal to merge. \`steadyhand status ${plan.id}\` shows where it stands.`;
}
