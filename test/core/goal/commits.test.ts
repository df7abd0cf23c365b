import { expect, test } from "vitest";
import { baseOf, commitMessage, descriptionOf, headOf, signedOff } from "../../../src/core/goal/commits.ts";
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
  ["starts no trailer in a paragraph of prose", "It\n\nNote: a\nb c: d", `It\n\nNote: a\nb c: d\n\n${OURS}`],
  ["takes no sentence with a colon for a trailer", "It\n\n a b: c", `It\n\n a b: c\n\n${OURS}`],
  [
    "keeps a line that only mentions our trailer",
    "\n\nDrop Steadyhand-Goal: G7",
    `Drop Steadyhand-Goal: G7\n\n${OURS}`,
  ],
  ["names no other plan or goal", "It\n\nSteadyhand-Goal: G7", `It\n\n${OURS}`],
])("a goal's commit message %s", (_, own, expected) => {
  const { plan, goal } = ready();
  expect(commitMessage(plan, goal, own)).toBe(expected);
});

test("a commit closes an issue only if the brief names that very one, or the user handed the work in", () => {
  const closes = (text, more = {}) => {
    const { plan, goal } = ready({ text });
    return commitMessage(plan, { ...goal, ...more }, "Fixes #4").startsWith("Fixes #4");
  };
  expect([closes("#41"), closes("#41, #4"), closes("", { submitted: [] }), closes("", { takenIn: [] })]).toEqual([
    false,
    true,
    true,
    true,
  ]);
});

test("a goal is described by its commit message, or else by its last summary", () => {
  expect([{ commitMessage: "Whole.", summary: "Last." }, { summary: "Last." }].map(descriptionOf)).toEqual([
    "Whole.",
    "Last.",
  ]);
});

test("a message is signed off once, and only where the settings ask", () => {
  const [asks, me] = [{ settings: { signOff: true } }, { name: "Me", email: "me@example.invalid" }];
  const once = signedOff(asks, me, `It\n\n${OURS}`);
  expect(once).toBe(`It\n\n${OURS}\nSigned-off-by: Me <me@example.invalid>`);
  expect(signedOff(asks, me, once)).toBe(once);
  expect(signedOff({ settings: {} }, me, "It")).toBe("It");
});
