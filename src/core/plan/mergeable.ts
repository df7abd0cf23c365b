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
  if (last === null && !mergeableOf(plan).whole) throw notDone(plan);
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
  if (mergeableOf(plan).through.includes(goal.id)) return index;
  const unlanded = index >= 0 ? "was sent back, and has not landed again" : "has not landed";
  const why = isRetired(goal) ? "was dropped or split" : unlanded;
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

/** What can be merged now: the whole plan, or the work through one of these goals, in the order they last landed. */
export function mergeableOf({ phase, goals, landed }: Plan): { whole: boolean; through: string[] } {
  const done = new Set(goals.filter(({ step }) => step.kind === "done").map(({ id }) => id));
  const latestFirst = new Set(landed.map(({ goal }) => goal).reverse());
  return { whole: phase.kind === "done", through: [...latestFirst].filter((id) => done.has(id)).reverse() };
}

function whatCanBeTaken(plan: Plan): string {
  const last = mergeableOf(plan).through.at(-1);
  return last
    ? `\`steadyhand merge ${plan.id} --through ${last}\` takes the work up to ${last}.`
    : `It has no finished goal to merge. \`steadyhand status ${plan.id}\` shows where it stands.`;
}
