// What work a plan is owed. It is derived from state alone, so after a crash there is no queue to repair.

import { owesCombining } from "../goal/commits.ts";
import { awaitsOwnCommits, leadingSync } from "../goal/sync-state.ts";
import { goalsAndPlanning, idsOver, isGoal, isOver, isPlanning } from "./find-goals.ts";
import type { Assignment, Goal, Plan, Step } from "./state.ts";

export type PlanWork = { goal: null; kind: "baseline" | "publish" | "final" };
/** "watch" is only to watch for an attached session's claim running out. */
export type GoalWork = { goal: string; kind: "start" | "turn" | "save" | "check" | "merge" | "combine" | "watch" };
export type Work = PlanWork | GoalWork;

const WORK_AT: Partial<Record<Step["kind"], GoalWork["kind"]>> = {
  planning: "turn",
  working: "turn",
  reviewing: "turn",
  arbitrating: "turn",
  checking: "check",
};

/** The plan's own work first, then that of goals under way, then goals that can start. */
export function next(plan: Plan): Work[] {
  const others = { over: idsOver(plan), sync: leadingSync(plan) };
  const goals = goalsAndPlanning(plan).flatMap((goal) => workOf(plan, goal, others) ?? []);
  const own = planWork(plan);
  return [
    ...(own ? [own] : []),
    ...goals.filter(({ kind }) => kind !== "start"),
    ...goals.filter(({ kind }) => kind === "start"),
  ];
}

/** Whether a worker has anything to do or to wait for. Work that only the user can unblock does not count. */
export function hasWork(plan: Plan): boolean {
  const blocked = new Set(goalsAndPlanning(plan).flatMap(({ id, wait }) => (wait?.kind === "user" ? id : [])));
  return next(plan).some(({ goal }) => goal === null || !blocked.has(goal));
}

/** The goal that is likely to start once this one has landed. */
export function goalAfter(plan: Plan, { id }: Goal): Goal | undefined {
  const others = { over: idsOver(plan).add(id), sync: leadingSync(plan) };
  return plan.goals.find((goal) => !goal.sync && workOf(plan, goal, others)?.kind === "start");
}

function planWork(plan: Plan): PlanWork | null {
  const active = plan.phase.kind === "active";
  // In the user's harness no model of ours is called before the first report, so the baseline can wait for that.
  const early = plan.attended && plan.goals.every((goal) => isOver(goal) || isUsersTurn(plan, goal));
  if (plan.red === null) return active && !early ? { goal: null, kind: "baseline" } : null;
  if (isPlanning(plan)) return null;
  // Like a snapshot, this only keeps work that is already done, so it is owed in any phase.
  if (plan.branch.at !== plan.tip && !awaitsOwnCommits(plan)) return { goal: null, kind: "publish" };
  const finished = plan.question === null && plan.goals.every(isOver);
  return active && finished ? { goal: null, kind: "final" } : null;
}

/** The owner's turn is an attached session's, or is kept for one. */
export function isUsersTurn(plan: Plan, goal: Assignment): boolean {
  const isOwners = goal.step.kind === "pending" || goal.step.kind === "working";
  const isWorkers = !isGoal(goal) || goal.sync || goal.submitted;
  return isOwners && !isWorkers && Boolean(plan.attended || goal.attachment?.holder);
}

/** What one goal's work depends on among the others. `next` works it out once for all goals. */
interface Others {
  over: Set<string>;
  sync: string | undefined;
}

export function workOf(plan: Plan, goal: Assignment, others?: Others): GoalWork | null {
  const { id, step } = goal;
  if (step.kind === "saving") return { goal: id, kind: "save" };
  if (plan.phase.kind !== "active" || plan.red === null) return null;
  if (isUsersTurn(plan, goal)) return plan.attended ? null : { goal: id, kind: "watch" };
  if (step.kind === "landing") return plan.landing[0] === id ? { goal: id, kind: "merge" } : null;
  const isOwnersNext = step.kind === "pending" || (step.kind === "working" && !goal.turn);
  const sync = others ? others.sync : leadingSync(plan);
  if (isOwnersNext && isGoal(goal) && sync !== undefined && sync !== id) return null;
  if (step.kind === "pending" && isGoal(goal)) {
    if (isPlanning(plan)) return null;
    const over = others?.over ?? idsOver(plan);
    return goal.after.every((earlier) => over.has(earlier)) ? { goal: id, kind: "start" } : null;
  }
  if (isGoal(goal) && owesCombining(plan, goal)) return { goal: id, kind: "combine" };
  const kind = WORK_AT[step.kind];
  return kind ? { goal: id, kind } : null;
}
