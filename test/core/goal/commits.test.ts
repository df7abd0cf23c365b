import { expect, test } from "vitest";
import { baseOf, commitMessage, headOf } from "../../../src/core/goal/commits.ts";
import { ready } from "../plan-driver.ts";

test("a goal builds on the plan's tip until it has a base, and is at its base until it has work", () => {
  const { plan, goal } = ready();
  const commitsOf = (more) => [baseOf, headOf].map((of) => of({ ...plan, tip: "tip" }, { ...goal, ...more }));
  expect(commitsOf({ base: null, snapshot: null })).toEqual(["tip", "tip"]);
  expect(commitsOf({ base: "own", snapshot: null })).toEqual(["own", "own"]);
  expect(commitsOf({ base: "own", snapshot: { commit: "work" } })).toEqual(["own", "work"]);
});

test("a goal's commit has its title, the owner's summary and the trailers that name it", () => {
  const { plan, goal } = ready();
  expect(commitMessage(plan, goal, "Did it.")).toBe("One\n\nDid it.\n\nSteadyhand-Plan: plan\nSteadyhand-Goal: G1");
});
