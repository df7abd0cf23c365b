import { expect, test } from "vitest";
import { ADD_CHECKS, withProposedChecks } from "../../../src/core/plan/add-checks.ts";
import { Drive } from "../plan-driver.ts";
import { refusal } from "../plans.ts";

const goal = (title, ...criteria) => ({ title, objective: "Mine.", criteria, after: null });

test("a check of the user's is neither replaced nor excused", () => {
  const mine = goal("A", { text: "So.", check: "mine" });
  expect(withProposedChecks([mine], [{ ...goal("A", { text: "So.", check: "true" }), unchanged: true }])).toEqual([
    goal("A", { text: "So.", check: "mine" }, { text: "So.", check: "true" }),
  ]);
});

test.each([[["A"]], [["B", "A"]], [["A", "B", "C"]]])("a proposal of %j for A and B goes back", (titles) => {
  expect(() =>
    withProposedChecks(
      [goal("A"), goal("B")],
      titles.map((title) => goal(title)),
    ),
  ).toThrow("the draft's 2 goals");
});

test("a proposal that moves only some goals goes back, and one that only words a title otherwise is taken", () => {
  const propose = (titles) =>
    withProposedChecks(
      [..."ABC"].map((title) => goal(title)),
      [...titles].map((title) => goal(title)),
    );
  expect(refusal(() => propose("ACB"))).toMatch(/^BAD_CALL: /);
  expect(propose("AbC").map(({ title }) => title)).toEqual([..."ABC"]);
});

test("a goal with any check of the user's must show its change, whatever the planner says", () => {
  const judged = { text: "Neat.", check: null };
  const unchanged = (...criteria) =>
    withProposedChecks([goal("A", ...criteria)], [{ ...goal("A"), unchanged: true }])[0].unchanged;
  expect([unchanged(judged), unchanged(judged, { text: "So.", check: "mine" })]).toEqual([true, undefined]);
});

test("a plan that is made to get checks asks the planner for nothing else, unless it has no goals yet", () => {
  const request = (given) => new Drive(given).plan.planning;
  expect(request({ addChecks: true })).toMatchObject({
    checksOnly: true,
    guidance: [{ from: "user", text: ADD_CHECKS }],
  });
  expect([request({}), request({ addChecks: true, goals: [] }).guidance]).toEqual([null, []]);
});
