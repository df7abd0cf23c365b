import { describe, expect, test } from "vitest";
import { judgeLostTests } from "../../../src/core/proof/lost-tests.ts";
import { nextProbeLimit } from "../../../src/core/proof/probes.ts";
import { compare, strengthOf } from "../../../src/core/proof/strength.ts";
import { noticesOf } from "../../../src/core/views/notices.ts";
import { compared, proofOf, ready, report, review, rule } from "../plan-driver.ts";
import { apart, evidenceOf, goal } from "../plans.ts";

/** Each test is "status name", or "status name file". */
function reportOf(tests: string[], namesAll = true) {
  const parsed = tests
    .map((one) => one.split(" "))
    .map(([status, name, file = "a.test"]) => ({ status, name, file: file === "?" ? null : file }));
  return { tests: parsed, namesAll, counts: null };
}

describe("a check that passes with the change", () => {
  const FAILS = { exitCode: 1 };
  test.each([
    ["passes without it", {}, [], ["passed a"], "passed", []],
    ["fails without it, naming no test", FAILS, [], [], "failed", []],
    ["hangs without it", { outcome: "timeout", exitCode: null }, [], [], "failed", []],
    ["cannot load without it", { ...FAILS, didNotLoad: true }, [], ["passed a"], "did_not_load", []],
    ["finds no test without it", { ranNoTests: true }, [], ["passed a"], "did_not_load", []],
    ["cannot start without it", { outcome: "error", exitCode: null }, [], [], "unknown", []],
    ["has no setup without it", { ...FAILS, command: "setup" }, [], [], "unknown", []],
    [
      "mends one test of three",
      FAILS,
      ["failed a", "passed b", "failed c"],
      ["passed a", "passed b", "skipped c"],
      "failed",
      ["a"],
    ],
    ["mends two tests of one name", FAILS, ["failed a", "failed a"], ["passed a", "passed a"], "failed", ["a", "a"]],
    ["only skips the test that failed", FAILS, ["failed a", "passed b"], ["skipped a", "passed b"], "unknown", []],
    ["only loses the test that failed", FAILS, ["failed a"], ["passed b"], "unknown", []],
    [
      "skips the failing one of two with one name",
      FAILS,
      ["failed a", "passed a"],
      ["skipped a", "passed a"],
      "unknown",
      [],
    ],
  ])("%s", (_, without, before, after, expected, tests) => {
    const comparison = compare(
      { evidence: evidenceOf("one", "work"), report: reportOf(after) },
      { evidence: evidenceOf("one", "without", without), report: reportOf(before) },
    );
    expect(comparison).toMatchObject({ before: expected, tests, count: tests.length });
  });

  test("has mended the tests that failed, where its runner names only failures", () => {
    const without = { evidence: evidenceOf("one", "without", FAILS), report: reportOf(["failed a"], false) };
    expect(compare({ evidence: evidenceOf("one", "work"), report: reportOf([], false) }, without).tests).toEqual(["a"]);
  });
});

describe("a test that passed before", () => {
  const judge = (before, after, changed = [], guarded = []) =>
    judgeLostTests([{ command: "one", before: reportOf(before), after }], {
      base: "base",
      paths: new Set(changed),
      guarded,
    });

  test.each([
    ["is gone", ["passed a", "passed b"], ["passed b"], ["a"]],
    ["is skipped, beside a new one", ["passed a"], ["skipped a", "passed b"], ["a"]],
    ["is one of two with its name", ["passed a", "passed a"], ["passed a"], ["a"]],
    ["is gone, and its name is in another file", ["passed a"], ["passed a b.test"], ["a"]],
    ["is gone, and a test that failed passes", ["passed a", "failed b"], ["passed b"], ["a"]],
    ["is gone from a file that is not known", ["passed a ?"], ["passed b ?"], ["a"]],
    ["has a name that differs from run to run", ["passed at-noon"], ["passed at-one"], []],
    ["was skipped before too", ["skipped a"], [], []],
  ])("%s", (_, before, after, tests) => {
    const lost = tests.length > 0 ? [{ command: "one", tests, count: tests.length }] : [];
    expect(judge(before, reportOf(after))).toEqual({ lost, guarded: [] });
  });

  test("is not taken for gone where the runner does not name all", () => {
    expect(judge(["passed a"], reportOf([], false)).lost).toEqual([]);
  });

  test("is a guarded change that names it once, if its file changed", () => {
    const found = judge(["passed a"], reportOf(["passed b"]), ["a.test"]);
    expect(found).toMatchObject({
      lost: [],
      guarded: [{ path: "a.test", tests: ["a"], restore: { kind: "impossible" } }],
    });
    const read = { path: "a.test", why: "a was removed", tests: ["a"], from: "base", restore: { kind: "original" } };
    expect(judge(["passed a"], reportOf([]), ["a.test"], [read])).toEqual({ lost: [], guarded: [read] });
  });
});

describe("a goal whose checks pass without its change", () => {
  const HOLDS = { comparisons: [compared("one", "passed"), compared("suite", "passed")] };
  const excused = (given = {}) =>
    ready(given)
      .turn({ ...report("done"), unshownBecause: "Speed." })
      .save()
      .check([], HOLDS);

  test("goes back like a failed check, up to the same bound, and no ruling lands it", () => {
    const drive = ready({ limits: { failedChecks: 2 } })
      .work()
      .check([], HOLDS);
    expect([drive.kinds, drive.step]).toEqual([["checks.failed"], "working"]);
    expect(drive.work().check([], HOLDS).step).toBe("arbitrating");
    expect(drive.turn(rule("proceed")).kinds).toContain("ruling.limited");
    expect(drive.step).toBe("working");
  });

  test("goes back if it is not known how they do without it", () => {
    const drive = ready()
      .work()
      .check([], { comparisons: [compared("one", "unknown")] });
    expect([drive.step, strengthOf(drive.plan, drive.goal)]).toEqual(["working", null]);
  });

  test("is for the user to accept if the arbiter overrules the reviewer", () => {
    const drive = excused().turn(review("blocked")).turn(rule("proceed")).check([], HOLDS);
    expect(drive.question).toContain("> Speed.");
    expect(drive.answer("yes").step).toBe("done");
  });

  test("needs its reason accepted again for new work, and loses it when it starts again", () => {
    const drive = excused({ roles: { reviewer: [] } })
      .answer("Add a comment.")
      .work()
      .check([], HOLDS);
    expect(drive.question).toContain("> Speed.");
    drive.send({ type: "steer", steer: { kind: "retry", goal: "G1", fresh: true }, reason: "Again." });
    expect(drive.work().check([], HOLDS).step).toBe("working");
  });

  test("lands as a repair, with no notice", () => {
    const drive = ready().finish().publish().final(["suite"]).on("G2");
    drive
      .work()
      .check([], { comparisons: [compared("suite", "passed")] })
      .turn(review("approve"));
    expect([drive.step, noticesOf(drive.plan)]).toEqual(["done", []]);
  });

  test("lands after a conflict, if it had shown its change before", () => {
    const drive = ready({ goals: apart("A", "B") })
      .takeLease()
      .on("G2")
      .finish()
      .publish()
      .on("G1")
      .finish();
    const [{ check }] = drive.goal.criteria;
    drive.result({
      type: "merged",
      onto: drive.plan.tip,
      snapshot: { commit: "m", tree: "" },
      conflicts: ["a"],
      proof: null,
    });
    expect(strengthOf(drive.plan, drive.goal)).toBe("shown");
    expect(drive.work().check([], { comparisons: [compared(check, "passed")] }).step).toBe("reviewing");
  });

  test("is a notice if it has no check of its own, and nobody judged it", () => {
    const drive = ready({ goals: [goal("One", { criteria: [] })], roles: { reviewer: [] } });
    drive.work().check([], { comparisons: [compared("suite", "passed")] });
    expect(noticesOf(drive.plan)).toMatchObject([
      { kind: "unshown", text: expect.stringContaining("Nobody has judged") },
    ]);
  });
});

describe("a plan from before checks had to show anything", () => {
  const forget = (goal) => {
    goal.proof.comparisons = [];
    delete goal.keptComparisons;
  };

  test("keeps a landed goal, and does not hold it to the rule when it is sent back", () => {
    const drive = ready().finish().publish().given(forget);
    expect([drive.step, strengthOf(drive.plan, drive.goal), noticesOf(drive.plan)]).toEqual(["done", null, []]);
    drive.send({ type: "steer", steer: { kind: "revise", goal: "G1" }, reason: "Rename it." });
    expect(drive.work().check([], { comparisons: [compared("one", "passed")] }).step).toBe("reviewing");
  });

  test("checks a goal again that was in review, or about to land", () => {
    expect(ready().work().check().given(forget).turn(review("approve")).step).toBe("checking");
    const waiting = ready().work().check().begin().call(review("approve")).send({ type: "pause" }).end().given(forget);
    expect([waiting.step, waiting.send({ type: "resume" }).step]).toEqual(["landing", "checking"]);
    expect(waiting.result({ type: "checked", proof: proofOf("c1", ["one", "suite"]) }).step).toBe("done");
  });
});

test.each([
  [0, { ms: 15_000, endsBudget: false }],
  [50_000, { ms: 10_000, endsBudget: true }],
  [59_500, null],
])("after %i ms of a minute, a probe of checks that take a second gets %j", (spentMs, limit) => {
  expect(nextProbeLimit({ commands: [], runs: 12, budgetMs: 60_000, usualMs: 1000 }, spentMs)).toEqual(limit);
});
