// A new plan, and a run of checks, for tests of the core alone.

import { DEFAULT_BUDGET } from "../../src/core/budget.ts";
import { createPlan } from "../../src/core/create.ts";
import type { GoalOutline } from "../../src/core/outline.ts";
import type { CheckRun, Plan } from "../../src/core/plan.ts";
import type { Settings } from "../../src/core/settings.ts";

export function planOf(goals: GoalOutline[], settings: Pick<Settings, "roles" | "limits">): Plan {
  const given = {
    id: "plan",
    repo: { id: "repo", path: "/repo" },
    author: { name: "Author", email: "author@example.com" },
    base: "base",
    settings: { setup: null, copy: [], checks: ["suite"], guard: [], parallelChecks: false, budget: {}, ...settings },
    budget: DEFAULT_BUDGET,
    text: "",
    outline: { title: "Plan", context: "", checks: [], goals },
    branch: "branch",
    draft: false,
  };
  return createPlan(given, 0).plan;
}

export function runOf(commit: string, commands: string[], passes: boolean): CheckRun {
  const result = {
    outcome: "exited",
    exitCode: passes ? 0 : 1,
    ranNoTests: false,
    flaky: false,
    reused: false,
  } as const;
  const evidence = commands.map((command) => ({ id: "1", command, commit, durationMs: 0, ...result }));
  return { commit, failedSetup: null, evidence };
}
