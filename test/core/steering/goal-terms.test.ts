// Steering that changes what a goal asks, or sends it round again.

import { describe, expect, test } from "vitest";
import type { Goal, Step } from "../../../src/core/plan/state.ts";
import { compared } from "../plan-driver.ts";
import { apart, goal, refusal, runOf } from "../plans.ts";
import { type Asked, SamplePlan, SNAPSHOT, stuck, turnOf, WORKING } from "../sample-plan.ts";

const APPROVAL = { commit: "work", by: "reviewer" as const, accepted: [] };
const USED = { turns: 9, arbitrations: 1, rounds: 2, failedChecks: 3, idleTurns: 1 };
const FRESH = { turns: 0, arbitrations: 0, rounds: 0, failedChecks: 0, idleTurns: 0 };
const ACCEPTING: Step = { kind: "needs_you", question: { kind: "accept", text: "Well?" } };
const SAVING: Step = { kind: "saving", end: { kind: "done" } };
const HOLDER = { session: "x", harness: null, model: null, harnessSession: null, epoch: 1 };
const CLAIM = { holder: HOLDER, checkout: "/a", start: "s", delegates: [], history: [] };
const proofOf = (...checks: string[]) => ({
  ...runOf("work", checks, true),
  comparisons: checks.map((check) => compared(check, "failed")),
  lost: [],
  guarded: [],
  passesWithOriginals: true,
});
const messages = (sample: SamplePlan): string[] =>
  sample.goal().messages.map(({ delivery, text }) => `${delivery}: ${text}`);

describe("new terms", () => {
  const rename: Asked = { kind: "reword", goal: "G1", title: "Uno" };

  test.each<[Step, string]>([
    [{ kind: "pending" }, "pending"],
    [WORKING, "working"],
    [SAVING, "saving"],
    [stuck(), "needs_you"],
  ])("leave a goal at %j where it is, with no approval", (step, kind) => {
    const sample = new SamplePlan().put("G1", { step, approval: APPROVAL }).steer(rename);
    expect(sample.goal()).toMatchObject({ step: { kind }, attempt: 0, approval: null, messages: [] });
  });

  test.each<Step>([{ kind: "checking" }, { kind: "reviewing" }, { kind: "landing" }, ACCEPTING])(
    "send a goal at %j through its checks again",
    (step) => {
      const sample = new SamplePlan().put("G1", { step, attachment: CLAIM }).steer(rename);
      expect(sample.goal()).toMatchObject({ step: { kind: "checking" }, attempt: 1, messages: [] });
    },
  );

  test.each<Partial<Goal>>([{ turn: turnOf("owner") }, { attachment: CLAIM }])("are told to an owner at work", (at) => {
    const sample = new SamplePlan().put("G1", { step: WORKING, ...at }).steer(rename);
    expect(messages(sample)).toEqual(["steer: The goal was changed while you worked. G1 now reads: Uno"]);
  });

  test("stop a review, and void the verdict that it gave", () => {
    const turn = turnOf("reviewer", { call: { tool: "review", verdict: "approve", summary: "Good." } });
    const sample = new SamplePlan().put("G1", { step: { kind: "reviewing" }, turn }).steer(rename);
    expect(sample.goal().turn).toMatchObject({ call: null, stop: { kind: "interrupted" } });
  });

  test("change only what is given", () => {
    const sample = new SamplePlan().steer({ kind: "reword", goal: "G1", objective: "Use YAML." });
    expect(sample.said).toBe("G1 now reads: One\n\nUse YAML. Reason: Why.");
    expect(sample.steer(rename).goal()).toMatchObject({ title: "Uno", objective: "Use YAML." });
  });

  test.each<[Step, string[], string | undefined, boolean]>([
    [SAVING, [], "New.", true],
    [{ kind: "checking" }, [], "New.", true],
    [{ kind: "landing" }, [], "New.", true],
    [WORKING, [], "New.", false],
    [{ kind: "checking" }, ["rex"], "New.", false],
    [{ kind: "checking" }, [], undefined, false],
  ])(
    "at %j, with the reviewers %j and the objective %s, call the owner back: %s",
    (step, reviewer, objective, told) => {
      const sample = new SamplePlan({ roles: { reviewer } }).put("G1", { step }).steer({ ...rename, objective });
      expect(messages(sample)).toEqual(told ? ["steer: The goal was changed. G1 now reads: Uno\n\nNew."] : []);
    },
  );
});

describe("a criterion", () => {
  test.each([
    [{ text: "Neat." }, "G1 has a new criterion, C2: Neat. (no check).", ["one", null]],
    [{ check: "two" }, "G1 has a new criterion, C2: This check passes. (check: `two`).", ["one", "two"]],
    [{ id: "c1", text: "Neat." }, "G1 has a changed criterion, C1: Neat. (check: `one`).", ["one"]],
    [{ id: "C1", check: "two" }, "G1 has a changed criterion, C1: One holds. (check: `two`).", ["two"]],
    [{ id: "C1", check: null }, "G1 has a changed criterion, C1: One holds. (no check).", [null]],
    [{ id: "C1", remove: true }, "G1 no longer has C1: One holds.", []],
  ])("is written by %j", (given, said, checks) => {
    const sample = new SamplePlan().steer({ kind: "criterion", goal: "G1", ...given });
    expect([sample.said, sample.goal().criteria.map(({ check }) => check)]).toEqual([`${said} Reason: Why.`, checks]);
  });

  test("that is new never takes the id of one that is there", () => {
    const sample = new SamplePlan({ checks: [] }).steer({ kind: "criterion", goal: "G1", text: "Second." });
    sample.steer({ kind: "criterion", goal: "G1", id: "C1", remove: true });
    sample.steer({ kind: "criterion", goal: "G1", text: "Third." });
    expect(sample.goal().criteria.map(({ id }) => id)).toEqual(["C2", "C3"]);
  });

  test.each([
    ["C1", ["shared", "suite"]],
    ["C2", ["own", "shared", "suite"]],
    [undefined, ["own", "shared", "suite"]],
  ])("that is written as %s leaves the evidence of %j", (id, left) => {
    const criteria = ["own", "shared", "shared"].map((check) => ({ text: "So.", check }));
    const sample = new SamplePlan({ goals: [goal("One", { criteria })] }).put("G1", {
      proof: proofOf("own", "shared", "suite"),
    });
    sample.steer({ kind: "criterion", goal: "G1", id, check: "new" });
    expect(sample.goal().proof?.evidence.map(({ command }) => command)).toEqual(left);
  });

  test("that is added to a landed goal sends it back, and one that is removed does not", () => {
    const sample = new SamplePlan().land("G1").steer({ kind: "criterion", goal: "G1", id: "C1", remove: true });
    expect([sample.goal().step.kind, sample.said]).toEqual(["done", "G1 no longer has C1: One holds. Reason: Why."]);
    sample.steer({ kind: "criterion", goal: "G1", text: "Neat." });
    expect([sample.goal().step.kind, sample.said]).toEqual([
      "pending",
      "G1 has a new criterion, C1: Neat. (no check). The goal goes back to its owner. Reason: Why.",
    ]);
  });

  test("that is not there is refused with those that are", () => {
    const criteria = [1, 2].map(() => ({ text: "So.", check: null }));
    const sample = new SamplePlan({ goals: [goal("One", { criteria }), goal("Two", { criteria: [] })] });
    const ask = (goal: string) => refusal(() => sample.steer({ kind: "criterion", goal, id: "c9", text: "So." }));
    expect(ask("G1")).toBe("BAD_STEER: G1 has no criterion c9. It has C1, C2.");
    expect(ask("G2")).toBe("BAD_STEER: G2 has no criterion c9. It has none.");
  });
});

describe("a plan-wide check", () => {
  test("that is added must pass for every goal that has not landed", () => {
    const sample = new SamplePlan({ goals: apart("One", "Two") }).put("G1", { approval: APPROVAL }).land("G1");
    sample.put("G2", { step: { kind: "reviewing" } }).steer({ kind: "check", command: "lint" });
    expect(sample.said).toBe("`lint` must now pass for every goal. Reason: Why.");
    expect(sample.plan.settings.checks).toEqual(["suite", "lint"]);
    expect([sample.goal().approval, sample.goal("G2").step.kind]).toEqual([APPROVAL, "checking"]);
  });

  test("that is removed is no longer excused, nor held against any goal", () => {
    const sample = new SamplePlan({ goals: [goal("One", { criteria: [] })], checks: ["suite", "lint"] });
    sample.set({ red: ["suite", "lint"] }).put("G1", { otherChecks: ["lint", "suite"] });
    sample.steer({ kind: "check", command: "lint", remove: true });
    expect(sample.said).toBe("`lint` need no longer pass for every goal. Reason: Why.");
    expect([sample.plan.settings.checks, sample.plan.red, sample.goal().otherChecks]).toEqual(Array(3).fill(["suite"]));
  });

  test("that is the last can go only if every goal has a criterion", () => {
    const remove: Asked = { kind: "check", command: "suite", remove: true };
    const sample = new SamplePlan({ goals: [goal("One"), goal("Two", { criteria: [] })] });
    expect(refusal(() => sample.steer(remove))).toBe(
      "BAD_STEER: Without it, nothing would tell when G2 is done. Give that goal a criterion first.",
    );
    expect(sample.steer({ kind: "drop", goal: "G2" }).steer(remove).plan.settings.checks).toEqual([]);
    expect(refusal(() => sample.steer({ kind: "retry", goal: "G2" }))).toBe(
      "BAD_STEER: Nothing would tell when G2 is done. Add a plan-wide check first, or add it as a new goal.",
    );
  });

  test("is not added twice", () => {
    expect(refusal(() => new SamplePlan({ checks: ["a", "b"] }).steer({ kind: "check", command: "a" }))).toBe(
      "BAD_STEER: `a` is already a plan-wide check. The plan has `a`, `b`.",
    );
  });
});

describe("a retry", () => {
  const guidance = [{ from: "user", text: "Why." }];

  test.each<[Step, string]>([
    [stuck({ kind: "checking" }), "checking"],
    [ACCEPTING, "working"],
  ])("from %j goes on with the work that there is, and a fresh allowance", (step, kind) => {
    const sample = new SamplePlan().put("G1", { step, counters: USED, approval: APPROVAL, snapshot: SNAPSHOT });
    sample.steer({ kind: "retry", goal: "G1" });
    expect(sample.said).toBe("G1 goes on, with a fresh allowance. Reason: Why.");
    expect(sample.goal()).toMatchObject({
      step: { kind },
      counters: FRESH,
      approval: null,
      snapshot: SNAPSHOT,
      guidance,
    });
  });

  test("of a goal under way must be fresh, and then starts from nothing", () => {
    const work = { step: WORKING, turn: turnOf("owner"), counters: USED, snapshot: SNAPSHOT, base: "b", startedAt: 1 };
    const sample = new SamplePlan().put("G1", work);
    expect(refusal(() => sample.steer({ kind: "retry", goal: "G1" }))).toBe(
      "BAD_STEER: G1 is under way. With --fresh it starts again from nothing.",
    );
    sample.steer({ kind: "retry", goal: "G1", fresh: true });
    expect(sample.kinds).toEqual(["turn.interrupted", "goal.reset", "steer.retry"]);
    expect(sample.goal()).toMatchObject({ step: { kind: "pending" }, turn: null, counters: FRESH, guidance });
    expect(sample.goal()).toMatchObject({ snapshot: null, base: null, startedAt: null });
  });

  test("brings a dropped goal back", () => {
    const sample = new SamplePlan({ goals: [goal("One"), goal("Two")] }).steer({ kind: "drop", goal: "G1" });
    sample.steer({ kind: "retry", goal: "G1" });
    expect(sample.entries).toMatchObject([{ text: "G1 starts again. Reason: Why." }]);
    expect(sample.order).toBe("G1 G2<G1");
  });
});

test("a goal that is sent back must keep the checks of the others that landed, and reopens its plan", () => {
  const sample = new SamplePlan({ goals: apart("One", "Two", "Three") })
    .land("G1", "G2")
    .put("G1", { snapshot: SNAPSHOT });
  sample.set({ phase: { kind: "done", at: 1 }, final: runOf("tip2", [], true), question: "Well?" });
  sample.steer({ kind: "revise", goal: "G1" });

  expect(sample.said).toBe("G1 goes back to its owner. Reason: Why.");
  expect(sample.goal()).toMatchObject({
    step: { kind: "pending" },
    snapshot: null,
    otherChecks: ["two"],
    guidance: [{ from: "user", text: "This goal's work has landed, and is sent back for a change. Why." }],
  });
  expect(sample.plan).toMatchObject({ phase: { kind: "active" }, final: null, question: null });
});

test.each<[Asked, string]>([
  [{ kind: "reword", goal: "G1" }, "Give a new title or a new objective, or say whether the behaviour is unchanged."],
  [{ kind: "criterion", goal: "G1" }, "Give the criterion's text, its check, or both."],
  [{ kind: "criterion", goal: "G1", check: null }, "Give the criterion's text, its check, or both."],
  [{ kind: "criterion", goal: "G1", id: "C1" }, "Give the criterion's text, its check, or both."],
  [{ kind: "criterion", goal: "G1", remove: true }, "Name the criterion to remove."],
  [
    { kind: "criterion", goal: "G1", id: "C1", remove: true },
    "Without C1, nothing would tell when G1 is done. Change it, or drop the goal.",
  ],
  [{ kind: "check", command: "lint", remove: true }, "`lint` is not a plan-wide check. The plan has none."],
  [{ kind: "retry", goal: "G1" }, "G1 has not started, so there is nothing to try again."],
  [{ kind: "revise", goal: "G1" }, 'G1 has not landed. `steadyhand say --goal G1 "…"` talks to it.'],
])("%j is refused", (steer, why) => {
  expect(refusal(() => new SamplePlan({ checks: [] }).steer(steer))).toBe(`BAD_STEER: ${why}`);
});
