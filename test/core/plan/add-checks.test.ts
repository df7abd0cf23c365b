import { expect, test } from "vitest";
import { withProposedChecks } from "../../../src/core/plan/add-checks.ts";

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
