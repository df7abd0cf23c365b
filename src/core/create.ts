// Makes a plan, and its goals, from an outline.

import type { Decision } from "./decide.ts";
import type { GoalOutline, Outline } from "./outline.ts";
import type { Goal, Plan } from "./plan.ts";
import { count, short } from "./words.ts";

export interface NewPlan extends Pick<Plan, "id" | "repo" | "author" | "base" | "settings"> {
  /** The brief as it was written. */
  text: string;
  outline: Outline;
  branch: string;
  draft: boolean;
}

export function createPlan({ text, outline, branch, draft, ...given }: NewPlan, now: number): Decision {
  const checks = [...new Set([...outline.checks, ...given.settings.checks])];
  const prose = outline.goals.length === 0;
  const goals = prose ? [{ title: outline.title, objective: outline.context, criteria: [], after: [] }] : outline.goals;
  const plan: Plan = {
    ...given,
    title: outline.title,
    createdAt: now,
    brief: { text, context: prose ? "" : outline.context },
    settings: { ...given.settings, checks },
    phase: { kind: draft ? "draft" : "active" },
    goals: goals.map((goal, index) => createGoal(`G${index + 1}`, goal, checks, now)),
    tip: given.base,
    branch: { name: branch, at: null },
    landed: [],
    landing: [],
    red: null,
    unaccepted: [],
    flaky: [],
    final: null,
    repairs: 0,
    question: null,
    lease: null,
    epoch: 0,
  };
  const made = `Made ${draft ? "a draft" : "a plan"} of ${count(goals.length, "goal")} on ${short(plan.base)}.`;
  return { plan, entries: [{ kind: "plan.created", goal: null, text: made, data: { base: plan.base, draft } }] };
}

export function createGoal(id: string, outline: GoalOutline, planChecks: readonly string[], now: number): Goal {
  // With nothing to check and nothing to judge, any turn at all would finish the goal.
  const unprovable = outline.criteria.length === 0 && planChecks.length === 0;
  const criteria = unprovable ? [{ text: "The work does what the goal asks.", check: null }] : outline.criteria;
  return {
    id,
    title: outline.title,
    objective: outline.objective,
    after: outline.after,
    criteria: criteria.map(({ text, check }, index) => ({ id: `C${index + 1}`, text, check })),
    otherChecks: [],
    step: { kind: "pending" },
    attempt: 0,
    stepSince: now,
    startedAt: null,
    lease: null,
    turn: null,
    counters: { turns: 0, arbitrations: 0, rounds: 0, failedChecks: 0, idleTurns: 0 },
    seats: {
      owner: { agent: 0, failures: 0 },
      reviewer: { agent: 0, failures: 0 },
      arbiter: { agent: 0, failures: 0 },
    },
    base: null,
    generation: 0,
    snapshot: null,
    conflicts: [],
    session: null,
    summary: "",
    proof: null,
    reviews: [],
    approval: null,
    rulings: [],
    guidance: [],
    spent: [],
  };
}

/** The id that a plan with this title gets, if it is free. It is also safe in a branch name and a path. */
export function slugOf(title: string): string {
  const words = title
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return (words ?? []).slice(0, 6).join("-").slice(0, 40).replace(/-$/, "") || "plan";
}
