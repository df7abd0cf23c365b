// What the user is told of a draft, what a request for checks may change, and which draft an acceptance is for.

import { expect, test } from "vitest";
import { ADD_CHECKS } from "../../../src/core/plan/add-checks.ts";
import { LONGEST_PLANNED } from "../../../src/core/plan/outline.ts";
import { draftIdOf, draftOutline } from "../../../src/core/plan/planning.ts";
import { noticesOf } from "../../../src/core/views/notices.ts";
import { describeFailedTests, describeResult } from "../../../src/core/words.ts";
import { Drive } from "../plan-driver.ts";
import { evidenceOf, goal, refusal } from "../plans.ts";

const by = "user";
const proposed = (criteria, more = {}) => ({ title: "One", objective: "Do it.", criteria, ...more });
const propose = (drive, more = {}) =>
  drive.on("PLAN").turn({ tool: "propose", title: "Theirs", goals: [proposed([{ text: "So." }])], ...more });
const notices = ({ plan }) => noticesOf(plan).map(({ kind, text }) => `${kind}: ${text}`);

function draft(goals = [goal("One")]) {
  const briefNotices = ["ticked", "reading", "left_out"].map((kind) => ({ kind, text: "Old." }));
  return new Drive({ goals, draft: true }).given((_, plan) =>
    Object.assign(plan, { briefNotices, assumptions: ["Old."] }),
  );
}

test("what the planner leaves out, or was never given, is a notice", () => {
  const planned = (length, more) =>
    propose(new Drive({ goals: [], draft: true, text: ` ${"x".repeat(length)} ` }).baseline(), more);
  const drive = planned(LONGEST_PLANNED + 1, { leftOut: [{ what: "Docs", why: "No time." }] });
  const notice = { kind: "left_out", goal: null, paths: [], text: 'The planner left out "Docs". No time.' };
  expect(noticesOf(drive.plan)).toEqual([
    notice,
    { ...notice, text: expect.stringMatching(/^The brief is over [\d,]+ characters, so the planner got only/) },
  ]);
  expect([drive.data("plan.noticed"), planned(LONGEST_PLANNED).plan.briefNotices]).toEqual([notice, undefined]);
});

test("a notice about the brief stays only for as long as it is true of the draft", () => {
  const replanned = (more) => propose(draft().send({ type: "replan", text: "Again.", by, ...more }));
  const drive = draft();
  drive.send({
    type: "redraft",
    text: "",
    outline: { ...draftOutline(drive.plan), notices: [{ kind: "reading", text: "New." }] },
    by,
  });
  expect([replanned({}), replanned({ checksOnly: true }), drive].map(notices)).toEqual([
    ["ticked: Old."],
    ["ticked: Old.", "reading: Old.", "left_out: Old."],
    ["ticked: Old.", "left_out: Old.", "reading: New."],
  ]);
});

test("a request for checks adds checks and assumptions, changes no words, and does not outlast its draft", () => {
  const ask = (drive) => drive.send({ type: "replan", text: ADD_CHECKS, checksOnly: true, by });
  const drive = ask(draft([goal("One", { criteria: ["A", "B"].map((text) => ({ text, check: null })) })]));
  expect(drive.log).toEqual(["plan.questioned: You asked for checks."]);
  const criteria = [{ text: "B", check: "b" }, { text: "C", check: "c" }, { text: "Again", check: "b" }, { text: "D" }];
  propose(drive, { goals: [proposed(criteria, { unchanged: true })], checks: ["lint"], assumptions: ["New."] });
  expect(drive.log).toContain("plan.proposed: The planner proposes checks for 1 goal: Plan");
  propose(ask(drive), { checks: ["types"] });
  expect(drive.plan).toMatchObject({
    title: "Plan",
    assumptions: ["Old.", "New."],
    settings: { checks: ["suite", "lint", "types"] },
  });
  expect(drive.plan.goals[0]).toMatchObject({
    objective: "",
    unchanged: true,
    criteria: [{ text: "A", check: null }, ...criteria.slice(0, 2)],
  });
  drive.send({ type: "replan", text: "Again.", by });
  expect(drive.goal.guidance).toEqual([{ from: "user", text: "Again." }]);
  expect(propose(drive, { goals: [proposed([{ text: "So." }], { unchanged: true })] }).plan).toMatchObject({
    title: "Theirs",
    goals: [{ unchanged: true }],
  });
});

test("a draft is accepted or edited only as it was read", () => {
  const drive = draft();
  const draftId = draftIdOf(drive.plan);
  const edit = { type: "redraft", text: "", outline: { ...draftOutline(drive.plan), title: "Edited" }, draftId, by };
  drive.send(edit);
  const changed = "DRAFT_CHANGED: The draft of plan has changed since you read it, so nothing was done.";
  expect([edit, { type: "accept", draftId, by }].map((command) => refusal(() => drive.send(command)))).toEqual([
    changed,
    changed,
  ]);
  expect(drive.send({ type: "accept", draftId: draftIdOf(drive.plan), by }).plan.phase.kind).toBe("active");
  expect(refusal(() => drive.send(edit))).toMatch(/^WRONG_STATE/);
});

test("a check's result is told with its tests, and with the first ten that failed", () => {
  const told = (exitCode, failed, skipped) =>
    describeResult(evidenceOf("a", "c", { exitCode, tests: { passed: 4, failed, skipped } }));
  expect([told(0, 0, 0), told(1, 2, 1)]).toEqual([
    "passed (4 tests)",
    "failed with exit code 1 (7 tests, 2 failed, 1 skipped)",
  ]);
  const [first, plain] = [
    { name: "a", file: "a.js", message: "No." },
    { name: "b", file: null, message: " " },
  ];
  expect(describeFailedTests([first, { name: "b" }])).toBe(
    "- `a` in `a.js` failed.\n  \n  ```\n  No.\n  ```\n- `b` failed.",
  );
  expect(describeFailedTests(Array(12).fill(plain))).toBe(`${"- `b` failed.\n".repeat(10)}- 2 more tests failed.`);
});
