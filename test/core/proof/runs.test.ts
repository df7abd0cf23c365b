// Which checks run, which are tried again or reused, and what a final run proves.

import { describe, expect, test } from "vitest";
import { planOfBranch, verdictOnBranch } from "../../../src/core/proof/branch.ts";
import { asRequired, checksOf, failuresIn, hasPassed, passed, proves } from "../../../src/core/proof/evidence.ts";
import {
  baselineRun,
  baseRun,
  confirmingRun,
  deliveryRun,
  finalFailureOf,
  goalRun,
  runWithout,
  verifyRun,
} from "../../../src/core/proof/runs.ts";
import { performRun, provePlan } from "../../../src/worker/checks/perform-runs.ts";
import { compared, Drive, guarded, proofOf, ready, twoInLine } from "../plan-driver.ts";
import { evidenceOf, goal, newPlan, runOf } from "../plans.ts";
import { changeTo, FAILS, fakeChecks, HANGS, ran } from "./fake-checks.ts";

const owed = (purpose, commands = ["a"], more = {}) => ({
  ...{ purpose, commit: "c", checks: asRequired(commands), putBack: [] },
  ...more,
});
const WAIVED = { checks: [{ command: "a", waived: true }] };
const named = (run) => run?.checks.map(({ command, waived }) => (waived ? `${command} waived` : command));

describe("evidence", () => {
  test.each([
    [{}, true],
    [{ exitCode: 1 }, false],
    [{ ranNoTests: true }, false],
    [{ outcome: "timeout" }, false],
    [{ outcome: "error" }, false],
  ])("with %j is a pass: %s", (more, expected) => {
    expect(passed(evidenceOf("a", "c", more))).toBe(expected);
  });

  test("from another commit, or of another command, proves nothing", () => {
    const run = { commit: "c", failedSetup: null, evidence: [evidenceOf("a", "old"), evidenceOf("b", "c")] };
    expect([hasPassed(run, "a"), hasPassed(run, "b")]).toEqual([false, true]);
    expect(proves(run, asRequired(["a", "b"]))).toBe(false);
  });

  test("of a failed setup proves nothing, even where no check is owed", () => {
    const failedSetup = evidenceOf("setup", "c", { exitCode: 1 });
    const run = { commit: "c", failedSetup, evidence: [] };
    expect([proves(run, []), failuresIn(run, [])]).toEqual([false, [failedSetup]]);
  });
});

describe("a run", () => {
  test("keeps each check's result, with its tests counted and its output apart", async () => {
    const { tools, kept } = fakeChecks({ "a@c": { ...ran("passed x"), output: "Fine." } });
    const run = await performRun(tools, owed("goal", ["a", "b"]));
    const usual = { durationMs: 1000 };
    expect(run).toStrictEqual({
      commit: "c",
      failedSetup: null,
      evidence: [
        evidenceOf("a", "c", { ...usual, id: "e0", tests: { passed: 1, failed: 0, skipped: 0 } }),
        evidenceOf("b", "c", { ...usual, id: "e1" }),
      ],
    });
    expect(kept[0]).toMatchObject({ output: "Fine.", report: { tests: [{ name: "x" }] } });
  });

  test("whose setup fails has that as its only evidence, though a pass could be reused", async () => {
    const { tools, tries } = fakeChecks(
      { "setup@c": FAILS },
      { earlier: async (_, one) => one === "a" && evidenceOf("a", "c") },
    );
    expect(await performRun(tools, owed("goal", ["a", "b"]))).toMatchObject({
      failedSetup: { command: "setup", exitCode: 1, flaky: false },
      evidence: [],
    });
    expect(tries).toEqual([]);
  });

  test("with no check still sees that setup works", async () => {
    expect((await performRun(fakeChecks({ "setup@c": FAILS }).tools, owed("goal", []))).failedSetup).not.toBeNull();
  });

  test.each([
    ["goal", {}, true],
    ["baseline", {}, true],
    ["goal", { exitCode: 1 }, false],
    ["goal", { ranNoTests: true }, false],
    ["confirm", { exitCode: 1 }, false],
    ["without", { exitCode: 1 }, true],
    ["without", { outcome: "timeout" }, true],
    ["without", { outcome: "error" }, false],
    ["final", {}, false],
    ["user", {}, false],
  ])("for %s takes an earlier result with %j for its own: %s", async (purpose, more, reused) => {
    const { tools, checkouts } = fakeChecks({}, { earlier: async () => evidenceOf("a", "same files", more) });
    expect((await performRun(tools, owed(purpose))).evidence).toMatchObject([{ commit: "c", reused }]);
    expect(checkouts).toEqual(reused ? [] : [["final", "user"].includes(purpose) ? "fresh c" : "c"]);
  });

  test("runs only the checks that have no earlier pass, and keeps their order", async () => {
    const { tools, tries } = fakeChecks();
    await performRun(tools, owed("goal", ["b"]));
    const run = await performRun(tools, owed("goal", ["a", "b"]));
    expect(tries).toEqual(["b@c", "a@c"]);
    expect(run.evidence.map(({ command, reused }) => `${command} ${reused}`)).toEqual(["a false", "b true"]);
  });

  const LAID = { laidOver: ["new.test"] };
  test.each([
    ["a pass", owed("goal"), {}, 1],
    ["a failure", owed("goal"), FAILS, 2],
    ["a waived failure", owed("goal", [], WAIVED), FAILS, 2],
    ["a timeout", owed("goal"), HANGS, 1],
    ["a failure in the baseline", owed("baseline"), FAILS, 2],
    ["a failure that the baseline expects", owed("baseline", [], WAIVED), FAILS, 1],
    ["a failure that is being confirmed", owed("confirm"), FAILS, 1],
    ["a failure on the bare base", owed("without"), ran("failed x old.test"), 1],
    ["a failure of no known test without the change", owed("without", ["a"], LAID), FAILS, 1],
    ["a failure of only old tests without the change", owed("without", ["a"], LAID), ran("failed x old.test"), 2],
    ["a failure of a new test too", owed("without", ["a"], LAID), ran("failed x old.test", "failed y new.test"), 1],
    ["a failure of a test in no known file", owed("without", ["a"], LAID), ran("failed x ?"), 1],
  ])("after %s tries the check no more often than it must", async (_, run, result, times) => {
    const { tools, tries } = fakeChecks({ "a@c": result });
    await performRun(tools, run);
    expect(tries).toHaveLength(times);
  });

  test("calls a pass after a failure flaky, and keeps both outputs", async () => {
    const { tools, kept } = fakeChecks({ "a@c": [{ ...FAILS, output: "Bad." }, { output: "Good." }] });
    expect((await performRun(tools, owed("goal"))).evidence).toMatchObject([{ exitCode: 0, flaky: true }]);
    expect(kept[0].output).toBe("Good.\n[steadyhand: the first try failed, with this output]\nBad.");
  });

  test("takes the second of two failures", async () => {
    const { tools } = fakeChecks({ "a@c": [FAILS, { exitCode: 2 }] });
    expect((await performRun(tools, owed("goal"))).evidence).toMatchObject([{ exitCode: 2, flaky: false }]);
  });

  test.each([
    ["goal", false, HANGS, ["a"]],
    ["goal", false, FAILS, ["a", "b"]],
    ["goal", true, HANGS, ["a", "b"]],
    ["final", false, HANGS, ["a", "b"]],
  ])("for %s ends early only at the timeout of a goal's required check", async (purpose, waived, result, commands) => {
    const checks = [{ command: "a", waived }, ...asRequired(["b"])];
    const run = await performRun(fakeChecks({ "a@c": result }).tools, owed(purpose, [], { checks }));
    expect(run.evidence.map(({ command }) => command)).toEqual(commands);
  });
});

describe("what is owed", () => {
  test("the baseline requires the plan-wide checks, and only tries those that the planner wrote", () => {
    const drive = new Drive({ goals: [goal("One"), goal("Suite")] });
    expect(baselineRun(drive.plan)).toEqual(owed("baseline", ["suite"], { commit: "base" }));
    const planning = { ...new Drive({ goals: [] }).plan.planning, step: { kind: "done" } };
    expect(named(baselineRun({ ...drive.plan, planning }))).toEqual(["suite", "one waived"]);
  });

  test("a goal that changed nothing runs its own checks again, whatever they did on the base", async () => {
    const { plan, goal } = ready().work();
    const { tools, tries } = fakeChecks({}, { earlier: async (commit, command) => evidenceOf(command, commit) });
    await performRun(tools, goalRun(plan, goal, "c1", { merged: false }));
    await performRun(tools, goalRun(plan, goal, "base", { merged: false }));
    expect(tries).toEqual(["one@base"]);
  });

  test("merged work owes the checks of the goals that landed meanwhile", () => {
    const { plan, goal } = twoInLine();
    expect(goalRun(plan, goal, "c", { merged: false })).toEqual(owed("goal", ["a", "suite"]));
    expect(goalRun(plan, goal, "c", { merged: true })).toEqual(owed("goal", ["a", "c", "suite"]));
  });

  test("a waived check that hung on the base is not run, and one that is the goal's own still is", () => {
    const { plan, goal } = ready({ checks: ["suite", "one", "red"] });
    const hung = { ...plan, red: ["suite", "one", "red"], hanging: ["suite", "one"] };
    expect(named({ checks: checksOf(hung, goal) })).toEqual(["one", "red waived"]);
  });

  test("a goal's checks run on its base, but for those that it has shown already", () => {
    const { plan, goal } = ready();
    const kept = (before) => baseRun(plan, { ...goal, keptComparisons: [compared("one", before)] });
    const run = owed("without", ["one"], { commit: "base", laidOver: [] });
    expect([baseRun(plan, goal), kept("passed"), kept("failed")]).toEqual([run, run, null]);
  });

  test("only tests that have just failed on the base are confirmed", () => {
    const tests = (failed) => ({ tests: { passed: 1, failed, skipped: 0 } });
    const others = [
      evidenceOf("b", "c", tests(0)),
      evidenceOf("d", "c", { ...tests(1), reused: true }),
      evidenceOf("e", "c"),
    ];
    expect(confirmingRun({ commit: "c", evidence: others })).toBeNull();
    expect(confirmingRun({ commit: "c", evidence: [...others, evidenceOf("a", "c", tests(1))] })).toEqual({
      ...runWithout({ commit: "c", paths: [] }, ["a"]),
      purpose: "confirm",
    });
  });

  test("verifying runs every check on the commit that is asked for", () => {
    expect(verifyRun(ready().plan, "c")).toEqual(owed("user", ["one", "suite"]));
  });

  const [RED, GREEN] = [evidenceOf("suite", "c", { exitCode: 1 }), evidenceOf("suite", "c")];
  const PART = { through: "G1", checks: ["one"] };
  test.each([
    ["always failed", PART, [RED, RED], ["one", "suite waived"]],
    ["passed once", PART, [GREEN, RED], ["one", "suite"]],
    ["was not seen on the part", PART, [RED, null], ["one", "suite"]],
    ["was never seen", PART, undefined, ["one", "suite"]],
    ["always failed, for the whole plan", { ...PART, through: null }, [RED, RED], ["one", "suite"]],
    ["always failed, and is the part's own", { ...PART, checks: ["suite"] }, [RED, RED], ["suite"]],
  ])(
    "a merge excuses a plan-wide check only from a part that never passed it: one that %s",
    (_, part, seen, checks) => {
      expect(named(deliveryRun(ready().plan, part, "c", new Map([["suite", seen]])))).toEqual(checks);
    },
  );

  test("a merge owes no run only of the commit that the final run proved, or where there is no check", () => {
    const { plan } = ready().finish().publish().final();
    const owedOn = (given, commit, part = PART) => deliveryRun(given, part, commit, new Map());
    expect(owedOn(plan, plan.tip)).toBeNull();
    expect(owedOn(plan, "c")).toEqual(owed("user", ["one", "suite"]));
    expect(owedOn({ ...plan, phase: { kind: "active" } }, plan.tip)).not.toBeNull();
    expect(owedOn({ ...plan, final: null }, plan.tip)).not.toBeNull();
    expect(owedOn(ready({ checks: [] }).plan, "c", { ...PART, checks: [] })).toBeNull();
  });
});

describe("the final run", () => {
  async function final(results, ...unaccepted) {
    const { tools, checkouts } = fakeChecks(results, { findGuarded: async () => unaccepted });
    const run = await provePlan(tools, ready().finish().publish().plan);
    const failure = finalFailureOf(run);
    const failing = failure?.evidence.map(({ command, commit }) => `${command}@${commit}`);
    return { run, checkouts, failure: failure && [failing, failure.dependsOn] };
  }

  test("passes on the tip in a fresh checkout", async () => {
    const { run, checkouts, failure } = await final({});
    expect([checkouts, failure, "originals" in run]).toEqual([["fresh c1"], null, false]);
    expect(run.evidence.map(({ command }) => command)).toEqual(["one", "suite"]);
  });

  test("must also pass without the guarded changes that nobody accepted", async () => {
    expect(await final({}, changeTo("t"))).toMatchObject({ checkouts: ["fresh c1", "fresh c1-t"], failure: null });
    expect((await final({ "one@c1-t": FAILS }, changeTo("t"))).failure).toEqual([["one@c1-t"], ["t"]]);
  });

  test("does not pass if one of their originals cannot be put back", async () => {
    const stuck = changeTo("u", { restore: { kind: "impossible" } });
    expect(await final({}, changeTo("t"), stuck)).toMatchObject({ checkouts: ["fresh c1"], failure: [[], ["t", "u"]] });
  });

  test("that fails on the tip is not tried with originals", async () => {
    expect(await final({ "one@c1": FAILS }, changeTo("t"))).toMatchObject({
      checkouts: ["fresh c1"],
      failure: [["one@c1"], null],
    });
  });
});

describe("a branch that anyone wrote", () => {
  const { repo, author, base, settings } = newPlan({ checks: ["a", "b"] });
  const branch = () => planOfBranch({ repo, author, base, settings }, { commit: "c", tree: "tree" });

  test("is one goal that must pass each check, and whose guarded changes are left to the reader", () => {
    const { plan, goal } = branch();
    expect(plan).toMatchObject({ goals: [goal], settings: { checks: [], roles: { reviewer: ["reader"] } } });
    expect(goal).toMatchObject({ base, snapshot: { commit: "c" }, criteria: [{ check: "a" }, { check: "b" }] });
  });

  test.each([
    ["shown", {}],
    ["shown", { comparisons: [compared("a", "passed"), compared("b", "failed")] }],
    ["failed", runOf("c", ["a"], true)],
    ["failed", { lost: [{ command: "a", tests: ["x"], count: 1 }] }],
    ["unshown", { comparisons: [compared("a", "passed"), compared("b", "unknown")], guarded: guarded("t") }],
    ["guarded", { guarded: guarded("t") }],
  ])("is %s with %j", (verdict, more) => {
    expect(verdictOnBranch(branch().goal, proofOf("c", ["a", "b"], [], more))).toBe(verdict);
  });
});
