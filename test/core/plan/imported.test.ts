// A plan from elsewhere, whose claims are shown and prove nothing, and how much of a plan can be merged.

import { describe, expect, test } from "vitest";
import {
  claimedEvidenceFor,
  type ImportedGoal,
  type ImportedPlan,
  importPlan,
  isAsImported,
  isOnlyClaimedDone,
  keyOf,
} from "../../../src/core/plan/imported.ts";
import { mergeablePartOf } from "../../../src/core/plan/mergeable.ts";
import { next } from "../../../src/core/plan/next.ts";
import type { ClaimedEvidence, Plan } from "../../../src/core/plan/state.ts";
import { apart, newPlan, ORIGIN, refusal } from "../plans.ts";
import { NOW, SamplePlan, SNAPSHOT, stuck, WORKING } from "../sample-plan.ts";

const CLAIM: ClaimedEvidence = { outcome: "claimed", command: "one", commit: null, exitCode: 0, said: "It passed." };
const FIRST = { id: "C1", text: "So.", check: "one" };
const SECOND = { id: "C2", text: "Neat.", check: null };
const WORK = { base: "older", snapshot: SNAPSHOT };

function source(state: ImportedGoal["state"], more: Partial<ImportedGoal> = {}): ImportedGoal {
  const criteria = [
    { ...FIRST, sourceId: "a", status: "pass" as const, evidence: CLAIM },
    { ...SECOND, sourceId: "b", status: "pending" as const, evidence: null },
  ];
  const origin = { id: "theirs", status: "complete", criteria };
  return { id: "G1", title: "One", objective: "", after: [], follows: false, origin, state, work: null, ...more };
}

function imported(goals: ImportedGoal[], more: Partial<ImportedPlan> = {}): SamplePlan {
  const { outline: _, draft: __, ...given } = newPlan({ checks: [] });
  const history = { assumptions: [], tip: "0123456789", landed: [], unaccepted: [], published: false, replaced: false };
  const plan = { ...given, ...history, title: "Theirs", context: "Mind.", origin: ORIGIN, goals };
  return Object.assign(new SamplePlan(), importPlan({ ...plan, phase: "paused", ...more }, NOW));
}

describe("an import", () => {
  test("has the source's goals with no proof, and is owed no work", () => {
    const sample = imported([source({ kind: "done" }, { summary: "Did it." })]);
    expect(sample.entries).toEqual([
      {
        kind: "plan.imported",
        goal: null,
        text: "Imported 1 goal from /from, on 01234567. No check has run here.",
        data: ORIGIN,
      },
    ]);
    expect(sample.plan).toMatchObject({ title: "Theirs", brief: { context: "Mind." }, edition: 1, planning: null });
    expect(sample.plan).toMatchObject({ phase: { kind: "paused", cause: null }, branch: { name: "branch", at: null } });
    expect(sample.goal()).toMatchObject({ summary: "Did it.", proof: null });
    expect([sample.goal().criteria, sample.plan.settings.checks, next(sample.plan)]).toEqual([[FIRST, SECOND], [], []]);
  });

  test.each<[Partial<ImportedPlan>, Partial<Plan>]>([
    [{ phase: "draft" }, { phase: { kind: "draft" } }],
    [{ phase: "cancelled" }, { phase: { kind: "cancelled", at: NOW } }],
    [{ replaced: true }, { edition: 2 }],
    [{ published: true }, { branch: { name: "branch", at: "0123456789" } }],
    [{ goals: [] }, { acceptProposal: false }],
  ])("of %j has %j", (given, plan) => {
    expect(imported([source({ kind: "pending" })], given).plan).toMatchObject(plan);
  });

  const [HANDED_IN, SYNC] = [{ submitted: [{ commit: "mine", from: "base" }] }, { sync: { commit: "theirs" } }];
  test.each([
    ["working", { ...HANDED_IN, work: WORK }, "checking"],
    ["working", HANDED_IN, "pending"],
    ["working", SYNC, "pending"],
    ["working", { ...SYNC, work: WORK }, "working"],
    ["done", { ...HANDED_IN, work: WORK }, "done"],
  ])("of a goal that is %s with %j gets the user's commits before any turn, at %s", (kind, more, step) => {
    expect(imported([source({ kind }, more)]).goal().step.kind).toBe(step);
  });

  test.each<[ImportedGoal["state"], ImportedGoal["work"], unknown, string | null]>([
    [{ kind: "pending" }, null, { kind: "pending" }, null],
    [{ kind: "working" }, null, WORKING, "0123456789"],
    [{ kind: "checking" }, null, { kind: "pending" }, null],
    [{ kind: "checking" }, WORK, { kind: "checking" }, "older"],
    [{ kind: "superseded", by: ["G2"] }, null, { kind: "superseded", by: ["G2"] }, null],
    [{ kind: "stuck", question: "Stuck." }, null, stuck({ kind: "pending" }), null],
    [{ kind: "stuck", question: "Stuck." }, WORK, stuck(WORKING), "older"],
  ])("of a goal at %j with the work %j goes on at %j", (state, work, step, base) => {
    const goal = imported([source(state, { work })]).goal();
    expect([goal.step, goal.base, goal.startedAt]).toEqual([step, base, base && NOW]);
  });

  test("gives a goal with nothing to tell when it is done a criterion to judge", () => {
    const sample = imported([source({ kind: "pending" }, { origin: { id: "x", status: "", criteria: [] } })]);
    expect(sample.goal().criteria).toEqual([{ id: "C1", text: "The work does what the goal asks.", check: null }]);
  });

  test("keeps the ids of criteria, also where one was removed", () => {
    const { origin } = source({ kind: "pending" });
    const sample = imported([
      source({ kind: "pending" }, { origin: { ...origin, criteria: origin.criteria.slice(1) } }),
    ]);
    expect(sample.goal().criteria).toEqual([SECOND]);
  });

  test("is known by its source's key, and any other plan by its id and time", () => {
    expect([keyOf(imported([]).plan), keyOf(new SamplePlan().plan)]).toEqual(["k", "plan@0"]);
  });

  test("shows a claim only for the criterion as it read, and until the goal takes a step", () => {
    const goal = imported([source({ kind: "done" })]).goal();
    expect(claimedEvidenceFor(goal, FIRST)).toEqual({ status: "pass", evidence: CLAIM });
    for (const other of [SECOND, { ...FIRST, id: "C3" }, { ...FIRST, text: "Else." }, { ...FIRST, check: "two" }]) {
      expect(claimedEvidenceFor(goal, other)).toBeNull();
    }
    expect(claimedEvidenceFor({ ...goal, attempt: 1 }, FIRST)).toBeNull();
    expect([goal, new SamplePlan().goal()].map(isAsImported)).toEqual([true, false]);
  });

  test("is done only by its source's word until anything happens to it here, and cannot be merged so", () => {
    const { plan } = imported([source({ kind: "done" })]);
    expect(refusal(() => mergeablePartOf(plan, undefined))).toBe(
      "WRONG_STATE: Plan plan is done only by its source's word. `steadyhand resume plan` runs its checks.",
    );
    const changes: Partial<Plan>[] = [
      { origin: null },
      { origin: { ...ORIGIN, done: false } },
      { phase: { kind: "active" } },
      { epoch: 1 },
      { goals: [...plan.goals, new SamplePlan().goal()] },
    ];
    expect(changes.filter((change) => isOnlyClaimedDone({ ...plan, ...change }))).toEqual([]);
  });
});

describe("what can be merged", () => {
  const four = (): SamplePlan => new SamplePlan({ goals: apart("One", "Two", "Three", "Four") });

  test("of a plan that is done is all of it, with the checks of goals that came landed too", () => {
    const sample = four()
      .land("G2", "G1", "G2")
      .put("G3", { step: { kind: "done" } });
    sample.steer({ kind: "drop", goal: "G4" }).set({ phase: { kind: "done", at: 1 } });
    expect(mergeablePartOf(sample.plan, undefined)).toEqual({
      commit: "tip3",
      through: null,
      goals: ["G2", "G1"],
      outdated: [],
      checks: ["one", "two", "three"],
    });
  });

  test("through a goal is what had landed when it last did, and names the goals whose later work is left out", () => {
    const sample = four().land("G3", "G1", "G2", "G3", "G1", "G4").steer({ kind: "revise", goal: "G2" });
    expect(mergeablePartOf(sample.plan, "g3")).toEqual({
      commit: "tip4",
      through: "G3",
      goals: ["G3", "G1", "G2"],
      outdated: ["G1", "G2"],
      checks: ["three"],
    });
    expect(mergeablePartOf(four().land("G1", "G2").plan, "G1").commit).toBe("tip1");
  });

  test.each([
    [undefined, "Plan plan is not done."],
    ["G2", "G2 of plan was sent back, and has not landed again."],
    ["G3", "G3 of plan was dropped or split."],
    ["G4", "G4 of plan has not landed."],
  ])("through %s is refused, with what can be", (through, why) => {
    const sample = four()
      .land("G2", "G1", "G2")
      .steer({ kind: "revise", goal: "G2" })
      .steer({ kind: "drop", goal: "G3" });
    expect(refusal(() => mergeablePartOf(sample.plan, through))).toBe(
      `WRONG_STATE: ${why} \`steadyhand merge plan --through G1\` takes the work up to G1.`,
    );
  });

  test("is nothing while the only goal that landed is sent back", () => {
    expect(refusal(() => mergeablePartOf(four().land("G1").steer({ kind: "revise", goal: "G1" }).plan, "G1"))).toBe(
      "WRONG_STATE: G1 of plan was sent back, and has not landed again. " +
        "It has no finished goal to merge. `steadyhand status plan` shows where it stands.",
    );
  });

  test("cannot end with a goal that is done only by its source's word", () => {
    expect(refusal(() => mergeablePartOf(imported([source({ kind: "done" })]).plan, "G1"))).toContain(
      "has not landed.",
    );
  });
});
