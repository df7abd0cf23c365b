// The rules that the doors share, without a door.

import { expect, test } from "vitest";
import { reasonFor } from "../../src/app/plans/prepare-steer.ts";
import { budgetAtStart } from "../../src/app/plans/set-budget.ts";
import { summarizePlan } from "../../src/app/views/details.ts";
import type { Command } from "../../src/core/plan/commands.ts";
import { createPlan } from "../../src/core/plan/create.ts";
import { decide } from "../../src/core/plan/decide.ts";
import { apart, newPlan } from "../core/plans.ts";

test("a dropped goal is not counted in a list, even once its plan is cancelled", () => {
  const commands: Command[] = [
    { type: "steer", steer: { kind: "drop", goal: "G3" }, reason: "Not needed", by: "user" },
    { type: "cancel" },
  ];
  let { plan } = createPlan(newPlan({ goals: apart("One", "Two", "Three") }), 0);
  for (const command of commands) plan = decide(plan, command, 1).plan;
  expect(summarizePlan({ plan, revision: 3, driven: false, live: [] })).toMatchObject({
    status: "cancelled",
    done: 0,
    total: 2,
  });
});

test("a change needs a reason, unless it takes or declines a suggestion", () => {
  expect(reasonFor({ kind: "adopt", suggestion: "S1" }, undefined, "--reason")).toBe("An owner suggested it.");
  expect(reasonFor({ kind: "drop", goal: "s2" }, undefined, "--reason")).toBe("You declined it.");
  expect(reasonFor({ kind: "drop", goal: "S2" }, "Too big", "--reason")).toBe("Too big");
  for (const given of [undefined, " "]) {
    expect(() => reasonFor({ kind: "drop", goal: "G1" }, given, "--reason")).toThrow('Add --reason "…".');
  }
});

test("lifting a new plan's budget keeps the reserve and what was asked for", () => {
  const config = { maxTokens: 100, maxCost: 5, reserve: 20 };
  expect(budgetAtStart({ maxCost: 9 }, false, config)).toEqual({ maxTokens: 100, maxCost: 9, reserve: 20 });
  expect(budgetAtStart({ maxCost: 9 }, true, config)).toEqual({ maxCost: 9, reserve: 20 });
});
