// The status object that every door shows. Its shape is public: fields may be added, never changed or removed.

import { next } from "./next.ts";
import type { Counters, Criterion, Evidence, Goal, Plan, Spent, Step } from "./plan.ts";
import { currentProof, evidenceFor, isApproved, passed } from "./proof.ts";

export type PlanStatus = "draft" | "running" | "needs_you" | "paused" | "stopped" | "done" | "cancelled";
export type GoalStatus = Exclude<Step["kind"], "saving"> | "cancelled";

export interface CriterionView extends Criterion {
  status: "pending" | "pass" | "fail" | "blocked";
  evidence: Evidence | null;
  /** Who judged a criterion that has no check. */
  judgedBy: string | null;
}

export interface GoalView {
  id: string;
  title: string;
  status: GoalStatus;
  after: string[];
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
  checks: string[];
  questions: QuestionView[];
  goals: GoalView[];
}

/** `driven` says that the holder of the plan's lease is alive. */
export function viewPlan(plan: Plan, revision: number, driven: boolean): PlanView {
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
    checks: plan.settings.checks,
    questions: questionsOf(plan),
    goals: plan.goals.map((goal) => viewGoal(plan, goal)),
  };
}

export function statusOf(plan: Plan, driven: boolean): PlanStatus {
  if (plan.phase.kind !== "active") return plan.phase.kind;
  if (next(plan).length === 0) return "needs_you";
  return driven ? "running" : "stopped";
}

function questionsOf(plan: Plan): QuestionView[] {
  if (plan.phase.kind === "cancelled") return [];
  const command = `steadyhand answer --plan ${plan.id}`;
  const own = plan.question === null ? [] : [{ goal: null, text: plan.question, command: `${command} "…"` }];
  const ofGoals = plan.goals.flatMap(({ id, step }) => {
    if (step.kind !== "needs_you") return [];
    const example = step.question.kind === "accept" ? "yes" : '"…"';
    return { goal: id, text: step.question.text, command: `${command} --goal ${id} ${example}` };
  });
  return [...own, ...ofGoals];
}

export function goalStatus(plan: Plan, { step }: Goal): GoalStatus {
  if (plan.phase.kind === "cancelled" && step.kind !== "done") return "cancelled";
  return step.kind === "saving" ? "working" : step.kind;
}

export function viewGoal(plan: Plan, goal: Goal): GoalView {
  return {
    id: goal.id,
    title: goal.title,
    status: goalStatus(plan, goal),
    after: goal.after,
    commit: goal.snapshot?.commit ?? null,
    criteria: goal.criteria.map((criterion) => viewCriterion(goal, criterion)),
    counters: goal.counters,
    spent: goal.spent,
  };
}

function viewCriterion(goal: Goal, criterion: Criterion): CriterionView {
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
