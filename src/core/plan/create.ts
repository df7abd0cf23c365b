// Makes a plan, and its goals, from an outline.

import { count, shortCommit } from "../words.ts";
import { ADD_CHECKS } from "./add-checks.ts";
import type { Decision } from "./change.ts";
import { PLANNING } from "./find-goals.ts";
import { type GoalOutline, type Outline, withDependencies } from "./outline.ts";
import type { AssignmentState, Goal, Plan, Planning } from "./state.ts";

export interface NewPlan
  extends Pick<
    Plan,
    "id" | "repo" | "author" | "base" | "startBranch" | "startedDirty" | "settings" | "budget" | "attended"
  > {
  /** The brief as it was written. */
  text: string;
  /** With no goals, it goes to the planner. */
  outline: Outline;
  branch: string;
  /** The goals wait for the user to accept them. */
  draft: boolean;
  /** The planner first adds checks to the goals. */
  addChecks?: boolean;
}

export function createPlan({ text, outline, branch, draft, addChecks, ...given }: NewPlan, now: number): Decision {
  const checks = [...new Set([...outline.checks, ...given.settings.checks])];
  const prose = outline.goals.length === 0;
  const planned = prose || addChecks === true;
  const request = { checksOnly: true, guidance: [{ from: "user", text: ADD_CHECKS }] } satisfies Partial<Planning>;
  const plan: Plan = {
    ...given,
    title: outline.title,
    createdAt: now,
    edition: 1,
    origin: null,
    brief: { text, context: outline.context },
    settings: { ...given.settings, checks },
    phase: { kind: draft && !planned ? "draft" : "active" },
    goals: createGoals(outline.goals, checks, now),
    planning: planned ? { ...createPlanning(checks, now), ...(!prose && request) } : null,
    acceptProposal: planned && !draft,
    ...(outline.notices && { briefNotices: outline.notices }),
    assumptions: [],
    suggestions: [],
    tip: given.base,
    branch: { name: branch, at: null },
    landed: [],
    landing: [],
    red: null,
    passingOnBase: [],
    unaccepted: [],
    flaky: [],
    final: null,
    repairs: 0,
    question: null,
    lease: null,
    epoch: 0,
  };
  const made = planned
    ? `Took a brief for the planner on ${shortCommit(plan.base)}.`
    : `Made ${draft ? "a draft" : "a plan"} of ${count(plan.goals.length, "goal")} on ${shortCommit(plan.base)}.`;
  return { plan, entries: [{ kind: "plan.created", goal: null, text: made, data: { base: plan.base, draft } }] };
}

export function createGoals(outlines: readonly GoalOutline[], planChecks: readonly string[], now: number): Goal[] {
  const links = withDependencies(outlines);
  return outlines.map((outline, index) => ({ ...createGoal("", outline, planChecks, now), ...links[index] }));
}

export function createPlanning(usersChecks: readonly string[], now: number): Planning {
  const started = { step: { kind: "planning" }, startedAt: now } as const;
  return { ...createAssignment(PLANNING, now), ...started, usersChecks: [...usersChecks], proposedChecks: [] };
}

export function createGoal(id: string, outline: GoalOutline, planChecks: readonly string[], now: number): Goal {
  // With nothing to check and nothing to judge, any turn at all would finish the goal.
  const unprovable = outline.criteria.length === 0 && planChecks.length === 0;
  const criteria = unprovable ? [{ text: "The work does what the goal asks.", check: null }] : outline.criteria;
  return {
    ...createAssignment(id, now),
    title: outline.title,
    objective: outline.objective,
    after: outline.after ?? [],
    follows: outline.after === null,
    criteria: criteria.map(({ text, check }, index) => ({ id: `C${index + 1}`, text, check })),
    otherChecks: [],
    origin: null,
    ...(outline.unchanged && { unchanged: true }),
    base: null,
    checkoutId: "0",
    snapshot: null,
    conflicts: [],
    session: null,
    summary: "",
    proof: null,
    landedChanges: [],
    reviews: [],
    approval: null,
    rulings: [],
    messages: [],
  };
}

function createAssignment(id: string, now: number): AssignmentState {
  const first = { agent: 0, failures: 0, backoffs: 0 };
  return {
    id,
    step: { kind: "pending" },
    attempt: 0,
    stepSince: now,
    startedAt: null,
    lease: null,
    turn: null,
    wait: null,
    counters: { turns: 0, arbitrations: 0, rounds: 0, failedChecks: 0, idleTurns: 0 },
    roles: { planner: { ...first }, owner: { ...first }, reviewer: { ...first }, arbiter: { ...first } },
    guidance: [],
    spent: [],
  };
}

const LONGEST_ID = 20;
const MOST_WORDS = 3;
const FILLER =
  /^(?:a|an|the|and|or|of|to|in|on|at|by|for|from|with|that|so|it|is|are|be|when|should|must|i|we|my|our|want|need|please|can|you|make|add|implement|implementation|plan|task|feature)$/;

/** The id that a plan with this title gets, if it is free: short enough to type, and safe in a branch name and a path. */
export function slugOf(title: string): string {
  const words = title
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  const whole = (words ?? []).slice(0, 6).join("-");
  if (whole.length <= LONGEST_ID) return whole || "plan";
  const telling = (words ?? []).filter((word) => !FILLER.test(word)).slice(0, MOST_WORDS);
  while (telling.length > 1 && telling.join("-").length > LONGEST_ID) telling.pop();
  return telling.join("-").slice(0, LONGEST_ID) || "plan";
}
