// What the doors show of a plan beside its status: its line in a list, a goal in full, its changes and its results.

import { baseOf, headOf } from "../../core/goal/commits.ts";
import { syncedBase } from "../../core/goal/sync-state.ts";
import { goalOf, isRetired, publicId } from "../../core/plan/find-goals.ts";
import type { Role } from "../../core/plan/settings.ts";
import type { Goal, Plan, Review } from "../../core/plan/state.ts";
import { currentProof } from "../../core/proof/evidence.ts";
import { guardedChangesOf } from "../../core/proof/landed-changes.ts";
import type { CheckRun, Evidence } from "../../core/proof/state.ts";
import { comparisonsOf } from "../../core/proof/strength.ts";
import { type CheckView, isWaived, viewCheck } from "../../core/views/checks.ts";
import {
  type GoalView,
  type PlanView,
  type QuestionView,
  questionsOf,
  viewGoal,
  viewPlan,
} from "../../core/views/status.ts";
import type { PlanReading } from "../../store/plans.ts";
import { iso } from "../../system/time-formats.ts";

export interface PlanSummary
  extends Pick<PlanView, "id" | "title" | "status" | "repo" | "createdAt" | "questions" | "reason" | "spent" | "item"> {
  done: number;
  total: number;
  suggestions: number;
  /** The user's branch that has all its work, or null while it is ready to merge. Absent if it is neither, or not known. */
  mergedInto?: string | null;
}

export interface GoalDetail extends GoalView {
  /** Grows with each step that it takes. */
  attempt: number;
  summary: string;
  turn: { role: Role; agent: string; session: string; startedAt: string } | null;
  /** All of the current proof: criteria, plan-wide checks, and a setup that failed. */
  checks: CheckView[];
  reviews: Review[];
  rulings: Goal["rulings"];
  guarded: { path: string; why: string; tests: string[]; accepted: boolean }[];
  question: (QuestionView & { kind: "stuck" | "accept" }) | null;
}

export interface CommitRange {
  id: string;
  goal: string | null;
  from: string;
  to: string;
}

export function summarizePlan(reading: PlanReading): PlanSummary {
  const { id, title, status, repo, createdAt, progress, questions, suggestions, reason, spent } = viewPlan(reading);
  return { id, title, status, repo, createdAt, ...progress, questions, suggestions: suggestions.length, reason, spent };
}

export function detailGoal({ plan, driven }: PlanReading, goal: Goal): GoalDetail {
  const { step, turn, summary, reviews, rulings } = goal;
  const proof = isRetired(goal) ? null : currentProof(goal);
  const question = questionsOf(plan).find((asked) => asked.goal === publicId(goal.id));
  return {
    ...viewGoal(plan, goal),
    attempt: goal.attempt,
    summary,
    turn:
      turn && driven
        ? { role: turn.role, agent: turn.agent, session: turn.session, startedAt: iso(turn.startedAt) }
        : null,
    checks: resultsOf(proof).map((evidence) =>
      viewCheck(evidence, comparisonsOf(plan, goal), isWaived(plan, goal, evidence)),
    ),
    reviews,
    rulings,
    guarded: (isRetired(goal) ? [] : guardedChangesOf(plan, goal)).map(({ path, why, tests = [], acceptedBy }) => ({
      path,
      why,
      tests,
      accepted: acceptedBy !== null,
    })),
    question: question && step.kind === "needs_you" ? { ...question, kind: step.question.kind } : null,
  };
}

/** The commits between which the plan's work lies or, with `goalId`, that goal's, landed or not. */
export function rangeOf(plan: Plan, goalId: string | undefined): CommitRange {
  if (goalId === undefined) return { id: plan.id, goal: null, from: syncedBase(plan), to: plan.tip };
  const goal = goalOf(plan, goalId);
  return { id: plan.id, goal: goal.id, from: baseOf(plan, goal), to: headOf(plan, goal) };
}

/** A run's evidence or, where no check could run, the setup that failed. */
export function resultsOf(run: CheckRun | null): Evidence[] {
  return run?.failedSetup ? [run.failedSetup] : (run?.evidence ?? []);
}
