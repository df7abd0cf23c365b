// Moves a goal from step to step, and holds every bound. No other file sets a goal's step, so no path can avoid them.

import type { PlanChange } from "../plan/change.ts";
import { isGoal, isOver } from "../plan/find-goals.ts";
import type { Role } from "../plan/settings.ts";
import type { Assignment, BackgroundEnd, Dispute, Goal, Plan, Question, Step } from "../plan/state.ts";
import { checksOfLanded } from "../proof/evidence.ts";
import { isProven } from "../proof/proven.ts";
import { callsOwner, markUnread } from "../steering/messages.ts";
import { count, paragraphs } from "../words.ts";
import { lacksOutsideWork } from "./commits.ts";
import { describeObstacles, stuckQuestion } from "./questions.ts";

const ROLE_AT: Partial<Record<Step["kind"], Role>> = {
  planning: "planner",
  working: "owner",
  reviewing: "reviewer",
  arbitrating: "arbiter",
};

/** The role whose turn a step is, if it is one. */
export function roleAt(step: Step): Role | undefined {
  return ROLE_AT[step.kind];
}

export function enterStep(change: PlanChange, goal: Assignment, wanted: Step): void {
  const { plan, now } = change;
  const step = isGoal(goal) ? detour(plan, goal, wanted) : wanted;
  const { turns } = plan.settings.limits;
  if (roleAt(step) && goal.counters.turns >= turns) {
    const disputed = step.kind === "arbitrating" ? step.dispute.text : describeObstacles(plan, goal);
    const resume = step.kind === "arbitrating" ? stepAfter(step.dispute) : step;
    askStuck(change, goal, paragraphs(`It has used all of its ${count(turns, "turn")}.`, disputed), resume);
    return;
  }
  if (goal.step.kind === "landing") plan.landing = plan.landing.filter((id) => id !== goal.id);
  if (step.kind === "landing") plan.landing.push(goal.id);
  goal.step = step;
  goal.attempt++;
  goal.stepSince = now;
  goal.wait = null;
  if (isOver(goal) || step.kind === "needs_you" || step.kind === "pending") goal.lease = null;
  if (isOver(goal)) markUnread(change, goal);
}

/** Finished work goes no further while a message waits for its owner, and is reviewed or landed only once proven. */
function detour(plan: Plan, goal: Goal, step: Step): Step {
  const usesWork = roleAt(step) || step.kind === "checking" || step.kind === "landing";
  if (usesWork && lacksOutsideWork(goal)) return { kind: "checking" };
  if (step.kind !== "checking" && step.kind !== "reviewing" && step.kind !== "landing") return step;
  if (callsOwner(goal, roleAt(step))) return { kind: "working", saidDone: true };
  return step.kind === "checking" || isProven(plan, goal) ? step : { kind: "checking" };
}

/** Whoever first takes a goal starts it, on the tip. */
export function startIfPending(change: PlanChange, goal: Assignment): void {
  if (!isGoal(goal) || goal.step.kind !== "pending") return;
  goal.base = change.plan.tip;
  goal.startedAt = change.now;
  if (goal.sync || goal.isByHand) goal.otherChecks = checksOfLanded(change.plan, goal);
  change.log("goal.started", goal, `Started: ${goal.title}`, { base: goal.base });
  enterStep(change, goal, { kind: "working" });
}

/** Gives the goal back to its owner, unless that would pass a bound. */
export function returnToOwner(change: PlanChange, goal: Goal, waited?: BackgroundEnd): void {
  const bound = boundReached(change, goal);
  if (bound)
    openDispute(change, goal, { role: "owner", text: paragraphs(bound, describeObstacles(change.plan, goal)) });
  else enterStep(change, goal, { kind: "working", ...(waited && { waited }) });
}

function boundReached({ plan }: PlanChange, { counters }: Goal): string | null {
  const { rounds, failedChecks, idleTurns } = plan.settings.limits;
  if (counters.rounds >= rounds) return `The reviewer asked for changes ${count(rounds, "time")}.`;
  if (counters.failedChecks >= failedChecks) {
    return `The owner said done and the work did not pass, ${count(failedChecks, "time")} in a row.`;
  }
  if (counters.idleTurns >= idleTurns) return `The owner changed no file for ${count(idleTurns, "turn")} in a row.`;
  return null;
}

/** Calls the arbiter or, where there is none left to call, asks the user. */
export function openDispute(change: PlanChange, goal: Goal, disputed: Dispute): void {
  const { roles, limits } = change.plan.settings;
  if (roles.arbiter.length === 0 || goal.counters.arbitrations >= limits.arbitrations) {
    askStuck(change, goal, disputed.text, stepAfter(disputed));
    return;
  }
  goal.counters.arbitrations++;
  change.log("goal.disputed", goal, disputed.text);
  enterStep(change, goal, { kind: "arbitrating", dispute: disputed });
}

/** Where a goal goes on once the user has settled a dispute. */
export function stepAfter({ role }: Dispute): Step {
  return { kind: role === "owner" ? "working" : "reviewing" };
}

/** Where a goal goes on after any answer that does not accept its work. */
export function stepAfterAnswer(question: Question): Step {
  return question.kind === "stuck" ? question.resume : { kind: "working" };
}

export function askStuck(change: PlanChange, goal: Assignment, why: string, resume: Step): void {
  askUser(change, goal, { kind: "stuck", text: stuckQuestion(change.plan, goal, why), resume });
}

export function askUser(change: PlanChange, goal: Assignment, question: Question): void {
  enterStep(change, goal, { kind: "needs_you", question });
  change.log("question.asked", goal, question.text);
}

/** What a ruling resets. `turns` and `arbitrations` are the user's alone. */
export function resetInnerCounters(goal: Assignment): void {
  Object.assign(goal.counters, { rounds: 0, failedChecks: 0, idleTurns: 0 });
  for (const role of Object.values(goal.roles)) role.failures = role.backoffs = 0;
}

/** Only ever at the user's word. */
export function resetAllCounters(goal: Assignment): void {
  resetInnerCounters(goal);
  goal.counters.turns = goal.counters.arbitrations = 0;
  if (isGoal(goal)) delete goal.timeouts;
}
