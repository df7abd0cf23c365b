import { expect, test } from "vitest";
import { baseOf, commitMessage, headOf, signedOff } from "../../../src/core/goal/commits.ts";
import { ready } from "../plan-driver.ts";

test("a goal builds on the plan's tip until it has a base, and is at its base until it has work", () => {
  const { plan, goal } = ready();
  const commitsOf = (more) => [baseOf, headOf].map((of) => of({ ...plan, tip: "tip" }, { ...goal, ...more }));
  expect(commitsOf({ base: null, snapshot: null })).toEqual(["tip", "tip"]);
  expect(commitsOf({ base: "own", snapshot: null })).toEqual(["own", "own"]);
  expect(commitsOf({ base: "own", snapshot: { commit: "work" } })).toEqual(["own", "work"]);
});

const OURS = "Steadyhand-Plan: plan\nSteadyhand-Goal: G1";

test.each([
  ["is its title, if the owner gave none", undefined, `One\n\n${OURS}`],
  ["is the owner's", "fix: it  \n\n\n\nBecause.\n", `fix: it\n\nBecause.\n\n${OURS}`],
  ["keeps a subject apart from the trailers", "fix: it", `fix: it\n\n${OURS}`],
  ["keeps the owner's trailers as trailers", "It\n\nRefs: #4", `It\n\nRefs: #4\n${OURS}`],
  ["names no other plan or goal", "It\n\nSteadyhand-Goal: G7", `It\n\n${OURS}`],
])("a goal's commit message %s", (_, own, expected) => {
  const { plan, goal } = ready();
  expect(commitMessage(plan, goal, own)).toBe(expected);
});

test("a message is signed off once, and only where the settings ask", () => {
  const [asks, me] = [{ settings: { signOff: true } }, { name: "Me", email: "me@example.invalid" }];
  const once = signedOff(asks, me, `It\n\n${OURS}`);
  expect(once).toBe(`It\n\n${OURS}\nSigned-off-by: Me <me@example.invalid>`);
  expect(signedOff(asks, me, once)).toBe(once);
  expect(signedOff({ settings: {} }, me, "It")).toBe("It");
});
