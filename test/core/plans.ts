// New plans, runs of checks and refusals, for tests of the core alone.

import { expect } from "vitest";
import { type ErrorCode, Failure } from "../../src/core/errors.ts";
import { createPlan, type NewPlan } from "../../src/core/plan/create.ts";
import type { GoalOutline } from "../../src/core/plan/outline.ts";
import {
  DEFAULT_BUDGET,
  DEFAULT_LIMITS,
  type Limits,
  type Roles,
  type Settings,
} from "../../src/core/plan/settings.ts";
import type { ImportSource, Plan } from "../../src/core/plan/state.ts";
import type { CheckRun, Evidence } from "../../src/core/proof/state.ts";

/** A goal with one criterion, whose check is its title in small letters. It follows the goal above it. */
export function goal(title: string, more: Partial<GoalOutline> = {}): GoalOutline {
  const criteria = [{ text: `${title} holds.`, check: title.toLowerCase() }];
  return { title, objective: "", criteria, after: null, ...more };
}

/** Goals that need nothing of each other. */
export const apart = (...titles: string[]): GoalOutline[] => titles.map((title) => goal(title, { after: [] }));

export interface Given extends Partial<Omit<NewPlan, "outline" | "settings" | "budget">> {
  goals?: GoalOutline[];
  /** The plan-wide checks. */
  checks?: string[];
  roles?: Partial<Roles>;
  limits?: Partial<Limits>;
  budget?: Partial<NewPlan["budget"]>;
}

/** Unless told otherwise: the goal "One", the plan-wide check `suite`, and an agent of its own for each role. */
export function newPlan({ goals = [goal("One")], checks = ["suite"], roles, limits, budget, ...more }: Given = {}) {
  const settings: Settings = {
    setup: null,
    copy: [],
    checks,
    guard: [],
    parallelChecks: false,
    budget: {},
    roles: { planner: ["pat"], owner: ["olly"], reviewer: ["rex"], arbiter: ["abe"], ...roles },
    limits: { ...DEFAULT_LIMITS, ...limits },
  };
  return {
    id: "plan",
    repo: { id: "repo", path: "/repo" },
    author: { name: "Author", email: "author@example.com" },
    base: "base",
    settings,
    budget: { ...DEFAULT_BUDGET, ...budget },
    text: "",
    outline: { title: "Plan", context: "", checks: [], goals },
    branch: "branch",
    draft: false,
    ...more,
  } satisfies NewPlan;
}

export function planOf(goals: GoalOutline[], { roles, limits }: Pick<Settings, "roles" | "limits">): Plan {
  return createPlan(newPlan({ goals, roles, limits }), 0).plan;
}

/** That of an imported plan which was done, by its source's word. */
export const ORIGIN: ImportSource = {
  format: "ulw-loop",
  path: "/from",
  key: "k",
  digest: "d",
  done: true,
  missing: null,
  held: [],
};

/** A pass, unless `more` says otherwise. */
export function evidenceOf(command: string, commit: string, more: Partial<Evidence> = {}): Evidence {
  const pass = { outcome: "exited", exitCode: 0, ranNoTests: false, flaky: false, reused: false } as const;
  return { id: "1", command, commit, durationMs: 0, ...pass, ...more };
}

export function runOf(commit: string, commands: string[], passes: boolean): CheckRun {
  const evidence = commands.map((command) => evidenceOf(command, commit, { exitCode: passes ? 0 : 1 }));
  return { commit, failedSetup: null, evidence };
}

/** The refusal that `act` throws, as "CODE: message". */
export function refusal(act: () => unknown): `${ErrorCode}: ${string}` {
  try {
    act();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return `${error.code}: ${error.message}`;
  }
  return expect.unreachable("It was not refused.");
}

export const stale = (what: string): string => `STALE_RESULT: ${what} no longer applies: the plan has moved on.`;
