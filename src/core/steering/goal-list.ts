// Steering that changes which goals a plan has, and their order. Each rule returns what it did, in words.

import { Failure } from "../errors.ts";
import { enterStep } from "../goal/steps.ts";
import { abandonTurn } from "../goal/turns.ts";
import type { PlanChange } from "../plan/change.ts";
import { createGoal } from "../plan/create.ts";
import { goalOf, isOver, isRetired, liveGoals } from "../plan/find-goals.ts";
import { findCycle, type GoalOutline, goalIdAt, MAX_GOALS } from "../plan/outline.ts";
import type { Goal, Plan, Step } from "../plan/state.ts";
import type { SteerOf } from "./schema.ts";
import { isSuggestionId, suggestionOf } from "./suggestions.ts";

export function badSteer(message: string): Failure {
  return new Failure("BAD_STEER", message);
}

/** A goal that is still to be done. */
export function openGoal(plan: Plan, id: string): Goal {
  const goal = liveGoal(plan, id);
  if (!isOver(goal)) return goal;
  throw badSteer(`${goal.id} has landed. \`steadyhand revise ${goal.id} "…"\` sends it back.`);
}

export function liveGoal(plan: Plan, id: string): Goal {
  const goal = goalOf(plan, id);
  if (goal.step.kind === "superseded") throw badSteer(`${goal.id} was split. Name one of ${goal.step.by.join(", ")}.`);
  if (isRetired(goal)) throw badSteer(`${goal.id} was dropped. \`steadyhand steer retry ${goal.id}\` brings it back.`);
  return goal;
}

export function hasRoomFor(plan: Plan, newGoals: number): boolean {
  return plan.goals.length + newGoals <= MAX_GOALS;
}

export function isLastGoal(plan: Plan, goal: Goal): boolean {
  return plan.goals.every((other) => other.id === goal.id || isRetired(other) || (other.sync && !goal.sync));
}

function liveIds(plan: Plan, ids: readonly string[]): string[] {
  return [...new Set(ids.map((id) => liveGoal(plan, id).id))];
}

/** Points each goal that follows at the one now above it, and refuses an order that could never be run. */
export function relinkGoals(plan: Plan): void {
  const goals = liveGoals(plan).filter(({ sync, isByHand }) => !sync && !isByHand);
  for (const [index, goal] of goals.entries()) {
    const above = goals[index - 1]?.id;
    if (goal.follows && goal.step.kind === "pending" && goal.after.join() !== (above ?? "")) {
      goal.after = above ? [above] : [];
    }
  }
  const cycle = findCycle(goals.filter(({ step }) => step.kind === "pending"));
  if (cycle) throw badSteer(`These goals would wait for each other: ${cycle.join(" after ")}.`);
}

/** `start` is what the new goals that need none of the others wait for; null lets the first follow the goal above. */
function insert(
  { plan, now }: PlanChange,
  at: number,
  outlines: readonly GoalOutline[],
  start: string[] | null,
): Goal[] {
  const first = plan.goals.length;
  if (!hasRoomFor(plan, outlines.length)) throw badSteer(`A plan has at most ${MAX_GOALS} goals.`);
  const ids = new Map(outlines.map((_, index) => [goalIdAt(index), goalIdAt(first + index)]));
  const renamed = (id: string): string => {
    const found = ids.get(id.toUpperCase());
    if (!found) throw badSteer(`${id} is not one of the new goals.`);
    return found;
  };
  const goals = outlines.map((outline, index) => {
    const own = outline.after?.map(renamed) ?? null;
    const needsNoOther = own ? own.length === 0 : index === 0;
    const after = needsNoOther ? (start ?? own) : own;
    return createGoal(goalIdAt(first + index), { ...outline, after }, plan.settings.checks, now);
  });
  plan.goals.splice(at, 0, ...goals);
  return goals;
}

function titles(goals: readonly Goal[]): string {
  return goals.map(({ id, title }) => `${id} (${title})`).join(", ");
}

export function addGoals(change: PlanChange, { goals, after }: Omit<SteerOf<"add">, "kind">): string {
  const { plan } = change;
  return `Added ${titles(insert(change, plan.goals.length, goals, after ? liveIds(plan, after) : null))}.`;
}

export function adoptSuggestion(change: PlanChange, { suggestion: id }: SteerOf<"adopt">): string {
  const suggestion = suggestionOf(change.plan, id);
  suggestion.state = "added";
  return addGoals(change, { goals: [suggestion.goal] });
}

/** A split weakens nothing: criteria that no part has taken go to the last, which waits for all the others. */
export function splitGoal(change: PlanChange, { goal: id, into }: SteerOf<"split">): string {
  const { plan } = change;
  const goal = openGoal(plan, id);
  if (into.length < 2) {
    throw badSteer(`A split needs at least two parts. \`steer reword ${goal.id}\` changes one goal.`);
  }
  const taken = into.flatMap(({ criteria }) => criteria);
  const left = goal.criteria.filter(
    ({ text, check }) => !taken.some((other) => other.check === check && (check !== null || other.text === text)),
  );
  const last = into.length - 1;
  const outlines = into.map((part, index) => ({
    unchanged: goal.unchanged,
    ...part,
    objective:
      part.objective || `This is part ${index + 1} of ${into.length} of "${goal.title}".\n\n${goal.objective}`.trim(),
    criteria: index === last ? [...part.criteria, ...left] : part.criteria,
    after:
      index === last && into.some(({ after }) => after) ? into.slice(0, last).map((_, n) => goalIdAt(n)) : part.after,
  }));
  const independent = into.some(({ after }) => after?.length === 0);
  const start = goal.follows && !independent ? null : [...goal.after];
  const parts = insert(change, plan.goals.indexOf(goal) + 1, outlines, start);
  for (const part of parts) part.guidance = goal.guidance.map((said) => ({ ...said }));
  const ids = parts.map((part) => part.id);
  retire(change, goal, { kind: "superseded", by: ids }, ids.slice(-1));
  return `Split ${goal.id} into ${titles(parts)}.`;
}

export function dropGoal(change: PlanChange, { goal: id }: SteerOf<"drop">): string {
  const { plan } = change;
  if (isSuggestionId(id)) {
    const suggestion = suggestionOf(plan, id);
    suggestion.state = "dropped";
    return `Dropped the suggestion ${suggestion.id} (${suggestion.goal.title}).`;
  }
  const goal = openGoal(plan, id);
  if (isLastGoal(plan, goal)) throw badSteer(`${goal.id} is the last goal. \`steadyhand cancel\` ends the plan.`);
  for (const other of plan.goals) if (other.after.includes(goal.id) && !goal.follows) other.follows = false;
  retire(change, goal, { kind: "cancelled" }, goal.after);
  return `Dropped ${titles([goal])}.`;
}

/** Goals that waited for this one wait for `heirs` from now on. */
function retire(change: PlanChange, goal: Goal, step: Step, heirs: readonly string[]): void {
  for (const other of change.plan.goals.filter(({ after }) => after.includes(goal.id))) {
    const after = other.after.flatMap((id) => (id === goal.id ? heirs : id));
    other.after = [...new Set(after)].filter((id) => id !== other.id);
  }
  abandonTurn(change, goal);
  enterStep(change, goal, step);
}

/** The named goals take each other's places. One goal alone goes first. With `after`, they wait for those instead. */
export function reorderGoals({ plan }: PlanChange, { goals: ids, after }: SteerOf<"reorder">): string {
  const named = liveIds(plan, ids).map((id) => goalOf(plan, id));
  if (named.length < ids.length) throw badSteer("The order names a goal twice.");
  const started = named.find(({ step }) => step.kind !== "pending");
  if (started) throw badSteer(`${started.id} has started, so its place is fixed. Name only pending goals.`);
  const list = named.map(({ id }) => id).join(", ");
  if (after) {
    for (const goal of named) Object.assign(goal, { after: liveIds(plan, after), follows: false });
    return `${list} now ${after.length > 0 ? `comes after ${liveIds(plan, after).join(", ")}` : "waits for no goal"}.`;
  }
  const pending = plan.goals.filter(({ step }) => step.kind === "pending");
  const order = named.length > 1 ? named : [...new Set([...named, ...pending])];
  for (const [index, goal] of order.entries()) {
    const needed = !goal.follows && order.slice(index + 1).find(({ id }) => goal.after.includes(id));
    if (needed) {
      throw badSteer(`${goal.id} needs ${needed.id} first. \`steer reorder ${goal.id} --after none\` frees it.`);
    }
  }
  const queue = [...order];
  plan.goals = plan.goals.map((goal) => (order.includes(goal) ? (queue.shift() ?? goal) : goal));
  return `The order is now ${order.map(({ id }) => id).join(", ")}.`;
}
