// What is shown of a goal's checks.

import { expect, test } from "vitest";
import { isWaived, viewCheck } from "../../../src/core/views/checks.ts";
import { noticesFor, noticesOf } from "../../../src/core/views/notices.ts";
import { viewGoal, viewPlan, withRunning } from "../../../src/core/views/status.ts";
import { compared, Drive, ready, report, review } from "../plan-driver.ts";
import { apart, evidenceOf, goal } from "../plans.ts";

const shown = ({ plan, goal }) => viewGoal(plan, goal);
const TWO = { goals: [goal("One", { criteria: ["one", "two"].map((check) => ({ text: "So.", check })) })] };
const HOLDS = { comparisons: [compared("one", "passed")] };

test("a check is shown with its own run without the change, or as unknown", () => {
  const evidence = evidenceOf("one", "c1", { tests: { passed: 1 } });
  expect(viewCheck(evidence, [compared("two", "passed"), compared("one", "failed", "adds")], false)).toMatchObject({
    before: "failed",
    beforeId: "without",
    tests: { passed: 1, shown: ["adds"] },
  });
  expect(viewCheck(evidence, [], true)).toMatchObject({
    before: "unknown",
    beforeId: null,
    tests: { shown: [] },
    waived: true,
  });
});

test("a failure is shown as waived only if the goal is not held to it", () => {
  const drive = new Drive().baseline("suite").publish().work();
  const waived = (command, exitCode) => isWaived(drive.plan, drive.goal, evidenceOf(command, "c1", { exitCode }));
  expect([waived("suite", 1), waived("suite", 0), waived("one", 1)]).toEqual([true, false, false]);
  drive
    .check(["suite"])
    .turn(review("approve"))
    .given((_, plan) => Object.assign(plan, { red: [] }));
  expect(waived("suite", 1)).toBe(true);
});

test("a criterion whose check passes, and has lost a test, is shown as failing with the reason", () => {
  const comparisons = [compared("one", "failed"), compared("two", "passed")];
  const view = shown(
    ready(TWO)
      .work()
      .check([], { comparisons, lost: [{ command: "two", tests: ["a"], count: 1 }] }),
  );
  expect(view.criteria.map(({ status, evidence }) => `${status} ${evidence.before}`)).toEqual([
    "pass failed",
    "fail passed",
  ]);
  expect(view.shortfall).toContain("is now gone or skipped");
});

test("the owner's reason why nothing is shown, and the shortfall, stand only while they are true", () => {
  const reasoned = () =>
    ready()
      .turn({ ...report("done"), unshownBecause: "So." })
      .save();
  expect([reasoned().check([], HOLDS), reasoned().check()].map((drive) => shown(drive).unshownBecause)).toEqual([
    "So.",
    null,
  ]);
  const unshown = () => ready().work().check([], HOLDS);
  const dropped = unshown().given((goal) => Object.assign(goal, { step: { kind: "cancelled" } }));
  expect([unshown(), unshown().work(), dropped].map((drive) => shown(drive).shortfall !== null)).toEqual([
    true,
    false,
    false,
  ]);
});

test("a goal that landed unshown, or with no change, is a notice once it has landed, for it alone", () => {
  const drive = ready({ goals: apart("One", "Two").map((one) => ({ ...one, unchanged: true })) })
    .on("G2")
    .finish()
    .on("G1");
  drive
    .turn(report("done"))
    .result({ type: "saved", snapshot: { commit: "c1", tree: "t" }, changed: false })
    .check([], HOLDS);
  const kinds = () =>
    noticesOf(drive.plan)
      .map(({ kind, goal }) => `${kind} ${goal}`)
      .sort();
  expect([kinds(), shown(drive).commit, shown(drive).unchanged]).toEqual([[], null, true]);
  drive.turn(review("approve"));
  expect(kinds()).toEqual(["no_change G1", "unshown G1"]);
});

test("those at work on a goal are told the notices of the whole plan", () => {
  const { plan, goal } = new Drive().baseline("suite");
  expect(noticesFor(plan, goal)).toMatchObject([{ kind: "waived", paths: [] }]);
});

test("a plan says that it started from a checkout with changes, where it runs, and which commands are running", () => {
  const drive = ready({ startedDirty: true }).given((_, plan) => Object.assign(plan.settings, { folder: "web" }));
  const view = viewPlan({ plan: drive.plan, revision: 1, driven: true });
  expect(view).toMatchObject({ startedDirty: true, folder: "web" });
  expect([withRunning(view, []).running, withRunning(view, [{ command: "one" }]).running]).toEqual([
    undefined,
    [{ command: "one" }],
  ]);
});
