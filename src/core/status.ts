// The status object that every door shows. Its shape is public: fields may be added, never changed or removed.

import { type Budget, spentBy, type Totals } from "./budget.ts";
import { goalsAndPlanning, isOver, PLANNING, publicId } from "./goals.ts";
import { hasWork, next } from "./next.ts";
import type { CriterionOutline } from "./outline.ts";
import type { Counters, Criterion, Evidence, Goal, Message, Plan, Spent, Step, Wait } from "./plan.ts";
import { currentProof, evidenceFor, isApproved, passed } from "./proof.ts";
import { openSuggestions } from "./suggestions.ts";
import { waitsForUser } from "./waits.ts";

export type PlanStatus = "draft" | "running" | "waiting" | "needs_you" | "paused" | "stopped" | "done" | "cancelled";
export type GoalStatus = Exclude<Step["kind"], "saving"> | "waiting";

export interface CriterionView extends Criterion {
  status: "pending" | "pass" | "fail" | "blocked";
  evidence: Evidence | null;
  /** Who judged a criterion that has no check. */
  judgedBy: string | null;
  /** Its check passed before any work, so it proves nothing new. */
  passedOnBase: boolean;
}

export interface WaitView {
  reason: string;
  /** When a turn will be tried. Null if only the user can end the wait. */
  until: string | null;
}

export interface GoalView {
  id: string;
  title: string;
  objective: string;
  status: GoalStatus;
  after: string[];
  supersededBy: string[];
  waiting: WaitView | null;
  messages: Omit<Message, "to">[];
  /** Its last snapshot or, once it is done, the commit that landed. */
  commit: string | null;
  criteria: CriterionView[];
  counters: Counters;
  spent: Spent[];
}

export interface QuestionView {
  goal: string | null;
  text: string;
  /** The command that answers it. */
  command: string;
}

export interface PlanView {
  id: string;
  title: string;
  revision: number;
  branch: string;
  status: PlanStatus;
  /** Why steadyhand paused the plan by itself. */
  reason: string | null;
  repo: string;
  /** Names our bare copy of the repository, which keeps every snapshot. */
  repoId: string;
  base: string;
  tip: string;
  createdAt: string;
  setup: string | null;
  checks: string[];
  /** The planner's work, where there was any. */
  planning: Pick<GoalView, "status" | "waiting" | "spent"> | null;
  assumptions: string[];
  questions: QuestionView[];
  suggestions: { id: string; from: string; title: string; objective: string; criteria: CriterionOutline[] }[];
  budget: Omit<Budget, "deadline"> & { until: string | null };
  spent: Totals;
  goals: GoalView[];
}

/** `driven` says that the holder of the plan's lease is alive. */
export function viewPlan(plan: Plan, revision: number, driven: boolean): PlanView {
  const { deadline, ...budget } = plan.budget;
  return {
    id: plan.id,
    title: plan.title,
    revision,
    branch: plan.branch.name,
    status: statusOf(plan, driven),
    reason: (plan.phase.kind === "paused" && plan.phase.cause?.message) || null,
    repo: plan.repo.path,
    repoId: plan.repo.id,
    base: plan.base,
    tip: plan.tip,
    createdAt: new Date(plan.createdAt).toISOString(),
    setup: plan.settings.setup,
    checks: plan.settings.checks,
    planning: plan.planning && {
      status: goalStatus(plan, plan.planning),
      waiting: viewWait(plan, plan.planning),
      spent: plan.planning.spent,
    },
    assumptions: plan.assumptions,
    questions: questionsOf(plan),
    suggestions: openSuggestions(plan).map(({ id, from, goal: { after: _, ...goal } }) => ({ id, from, ...goal })),
    budget: { ...budget, until: deadline && new Date(deadline.at).toISOString() },
    spent: spentBy(plan),
    goals: plan.goals.map((goal) => viewGoal(plan, goal)),
  };
}

export function statusOf(plan: Plan, driven: boolean): PlanStatus {
  if (plan.phase.kind !== "active") return plan.phase.kind;
  if (!hasWork(plan)) return "needs_you";
  if (!driven) return "stopped";
  const waiting = new Set(goalsAndPlanning(plan).flatMap(({ id, wait }) => (wait ? id : [])));
  return next(plan).every(({ goal }) => goal !== null && waiting.has(goal)) ? "waiting" : "running";
}

function questionsOf(plan: Plan): QuestionView[] {
  if (plan.phase.kind === "cancelled") return [];
  const command = `steadyhand answer --plan ${plan.id}`;
  const own = plan.question === null ? [] : [{ goal: null, text: plan.question, command: `${command} "…"` }];
  const ofGoals = goalsAndPlanning(plan).flatMap(({ id, step }) => {
    if (step.kind !== "needs_you") return [];
    const example = step.question.kind === "accept" ? "yes" : '"…"';
    const which = id === PLANNING ? "" : ` --goal ${id}`;
    return { goal: publicId(id), text: step.question.text, command: `${command}${which} ${example}` };
  });
  const ofAgents = waitsForUser(plan).map(({ text }) => ({
    goal: null,
    text,
    command: `steadyhand resume ${plan.id}`,
  }));
  return [...own, ...ofAgents, ...ofGoals];
}

export function goalStatus(plan: Plan, goal: Goal): GoalStatus {
  if (plan.phase.kind === "cancelled" && !isOver(goal)) return "cancelled";
  if (waitOf(plan, goal)) return "waiting";
  return goal.step.kind === "saving" ? "working" : goal.step.kind;
}

function waitOf(plan: Plan, goal: Goal): Wait | null {
  return plan.phase.kind === "active" ? goal.wait : null;
}

function viewWait(plan: Plan, goal: Goal): WaitView | null {
  const wait = waitOf(plan, goal);
  return wait && { reason: wait.text, until: wait.kind === "time" ? new Date(wait.until).toISOString() : null };
}

export function viewGoal(plan: Plan, goal: Goal): GoalView {
  return {
    id: goal.id,
    title: goal.title,
    objective: goal.objective,
    status: goalStatus(plan, goal),
    after: goal.after,
    supersededBy: goal.step.kind === "superseded" ? goal.step.by : [],
    waiting: viewWait(plan, goal),
    messages: goal.messages.map(({ to: _, ...message }) => message),
    commit: goal.snapshot?.commit ?? null,
    criteria: goal.criteria.map((criterion) => ({
      ...viewCriterion(goal, criterion),
      passedOnBase: criterion.check !== null && plan.passingOnBase.includes(criterion.check),
    })),
    counters: goal.counters,
    spent: goal.spent,
  };
}

function viewCriterion(goal: Goal, criterion: Criterion): Omit<CriterionView, "passedOnBase"> {
  if (criterion.check === null) {
    const judgedBy = (isApproved(goal) && goal.approval?.by) || null;
    return { ...criterion, status: judgedBy ? "pass" : "pending", evidence: null, judgedBy };
  }
  const proof = currentProof(goal);
  const evidence = (proof && evidenceFor(proof, criterion.check)) ?? null;
  const unchecked = proof?.failedSetup ? "blocked" : "pending";
  const checked = evidence && passed(evidence) ? "pass" : "fail";
  return { ...criterion, status: evidence ? checked : unchecked, evidence, judgedBy: null };
}
