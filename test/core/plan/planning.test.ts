// How a plan gets its goals: from a proposal, an edit, a fresh start or an owner's suggestion.

import { describe, expect, test } from "vitest";
import type { Call, CallOf } from "../../../src/core/goal/tool-schemas.ts";
import { findCycle, type GoalOutline } from "../../../src/core/plan/outline.ts";
import { draftOutline, outlineOf } from "../../../src/core/plan/planning.ts";
import { UNKNOWN_USAGE } from "../../../src/core/turn-outcome.ts";
import { apart, goal, newPlan, refusal } from "../plans.ts";
import { SamplePlan, turnOf, WORKING } from "../sample-plan.ts";

type Proposal = CallOf<"propose">;
type Proposed = Proposal["goals"][number];
const proposed = (title: string, after?: Proposed["after"]): Proposed => ({
  title,
  objective: `Do ${title}.`,
  criteria: [{ text: "So." }],
  after,
});
const proposal = (goals: Proposed[], more: Partial<Proposal> = {}): Proposal => ({
  tool: "propose",
  title: "Proposed",
  goals,
  ...more,
});

function endTurn(sample: SamplePlan, id: string, call: Call): SamplePlan {
  sample.put(id, { lease: { holder: "w", epoch: 1 }, turn: turnOf(id === "PLAN" ? "planner" : "owner", { call }) });
  const at = { fence: { goal: id, epoch: 1 }, attempt: sample.goal(id).attempt };
  return sample.do({ type: "turnEnded", ...at, outcome: { kind: "ended" }, usage: UNKNOWN_USAGE });
}

const propose = (sample: SamplePlan, more: Partial<Proposal> = {}): SamplePlan =>
  endTurn(sample, "PLAN", proposal([proposed("A"), proposed("B")], more));
const edit = (sample: SamplePlan, goals: GoalOutline[]): SamplePlan =>
  sample.do({ type: "redraft", text: "Edited.", outline: { title: "New", context: "Mind.", checks: ["lint"], goals } });

describe("a proposal", () => {
  test("is read with an id before a title, and a title before a number", () => {
    const goals = [proposed("2", null), proposed("G1"), proposed("C", ["G1", "2"]), proposed("D", [3, "None"])];
    expect(outlineOf(proposal(goals)).map(({ after }) => after)).toEqual([null, null, ["G1"], ["G3"]]);
  });

  test.each([
    [[proposed("A"), proposed("A"), proposed("B", "a")], '"a" in `after` could be G1 or G2. Use an id.'],
    [[proposed("A"), proposed("B", "Z")], '"Z" in `after` is no goal. Use a goal\'s title or its id, from G1 to G2.'],
    [
      [proposed("A", 2), proposed("B")],
      "these goals wait for each other: G1 after G2 after G1. One with no `after` follows the one before.",
    ],
  ])("whose order cannot be kept is refused: %#", (goals, why) => {
    expect(refusal(() => outlineOf(proposal(goals)))).toBe(`BAD_CALL: Nothing was proposed: ${why} Call again.`);
  });

  test("becomes a draft that is owed a new baseline, with the user's checks first", () => {
    const sample = propose(new SamplePlan({ goals: [], draft: true }), {
      checks: ["lint", "suite"],
      assumptions: ["UTC."],
    });
    expect(sample.entries.at(-1)).toMatchObject({
      kind: "plan.proposed",
      text: "The planner proposes 2 goals: Proposed",
    });
    expect(sample.plan).toMatchObject({
      title: "Proposed",
      phase: { kind: "draft" },
      red: null,
      assumptions: ["UTC."],
    });
    expect([sample.order, sample.plan.settings.checks]).toEqual(["G1 G2<G1", ["suite", "lint"]]);
    expect(sample.goal()).toMatchObject({ objective: "Do A.", criteria: [{ id: "C1", text: "So.", check: null }] });
    expect(sample.goal("PLAN")).toMatchObject({ step: { kind: "done" }, proposedChecks: ["lint"] });
  });

  test("is accepted unseen if the user asked for that", () => {
    const sample = propose(new SamplePlan({ goals: [] }));
    expect(sample.entries.at(-1)).toMatchObject({
      kind: "plan.accepted",
      text: "The draft was accepted unseen, as you asked.",
    });
    expect(sample.plan).toMatchObject({ phase: { kind: "active" }, assumptions: [], settings: { checks: ["suite"] } });
  });

  test("does not bring a cancelled plan back", () => {
    const sample = propose(new SamplePlan({ goals: [], draft: true }).set({ phase: { kind: "cancelled", at: 1 } }));
    expect(sample.plan.phase.kind).toBe("cancelled");
  });
});

describe("a draft", () => {
  test("that is sent back goes to the planner with the user's words, and is shown again before it runs", () => {
    const sample = new SamplePlan({ draft: true }).set({ red: null, acceptProposal: true });
    sample.do({ type: "replan", text: "Smaller." });
    expect(sample.entries).toEqual([
      { kind: "plan.questioned", goal: null, text: "You asked for changes: Smaller.", data: { text: "Smaller." } },
    ]);
    expect(sample.plan).toMatchObject({ phase: { kind: "active" }, red: [], acceptProposal: false });
    expect(sample.goal("PLAN")).toMatchObject({
      usersChecks: ["suite"],
      guidance: [{ from: "user", text: "Smaller." }],
    });
  });

  test("that is sent back gives a planner at its bound a fresh allowance", () => {
    const sample = propose(new SamplePlan({ goals: [], draft: true }), { checks: ["lint"] });
    sample
      .put("PLAN", { counters: { ...sample.goal("PLAN").counters, turns: 30 } })
      .do({ type: "replan", text: "Again." });
    expect(sample.goal("PLAN")).toMatchObject({ step: { kind: "planning" }, usersChecks: ["suite"] });
  });

  test("that is edited has the new brief and goals, and none of the planner's assumptions", () => {
    const sample = edit(new SamplePlan({ draft: true }).set({ assumptions: ["UTC."] }), apart("A", "B"));
    expect(sample.entries).toMatchObject([{ kind: "plan.edited", text: "You edited the draft. It has 2 goals." }]);
    expect(sample.plan).toMatchObject({ title: "New", brief: { text: "Edited.", context: "Mind." }, assumptions: [] });
    expect([sample.order, sample.plan.settings.checks]).toEqual(["G1 G2", ["lint"]]);
  });

  test("that is edited keeps apart the messages of goals with one title", () => {
    const sample = new SamplePlan({ draft: true, goals: apart("Same", "Same", "Same") });
    sample.put("G1", { messages: [{ id: 1, text: "Old.", delivery: "inbox", to: "owner", state: "arrived" }] });
    for (const goal of ["G2", "G3"]) sample.do({ type: "say", goal, text: `For ${goal}.`, delivery: "inbox" });
    edit(sample, apart("Same", "Same"));
    expect(sample.plan.goals).toMatchObject([{ messages: [{ text: "For G2." }] }, { messages: [{ text: "For G3." }] }]);
  });

  test("cannot be emptied, and a plan under way is none", () => {
    expect(refusal(() => edit(new SamplePlan({ draft: true }), []))).toBe(
      "BAD_BRIEF: The draft has no goal left. Add one: ## Goal: Title",
    );
    expect(refusal(() => edit(new SamplePlan(), apart("A")))).toBe(
      "WRONG_STATE: Plan plan is not a draft. `steadyhand steer` changes a plan that is under way.",
    );
  });

  test("is outlined with its live goals numbered afresh, and its assumptions as context", () => {
    const sample = new SamplePlan({
      goals: [goal("One"), goal("Two"), goal("Three"), goal("Four", { after: ["G3"] })],
    });
    sample.steer({ kind: "drop", goal: "G1" }).set({ brief: { text: "", context: "Mind." } });
    expect(draftOutline(sample.plan)).toEqual({
      title: "Plan",
      context: "Mind.",
      checks: ["suite"],
      goals: [goal("Two"), goal("Three"), goal("Four", { after: ["G2"] })],
    });
    expect(draftOutline(sample.set({ assumptions: ["UTC."] }).plan).context).toBe("Mind.\n\nAssumptions:\n\n- UTC.");
  });
});

test.each([
  [null, "Started over."],
  ["tip1", "Started over. What had landed stays on old."],
])("a plan that is replaced, with its branch at %s, keeps only its id and its epochs", (at, text) => {
  const sample = new SamplePlan().land("G1").set({ epoch: 7, branch: { name: "old", at } });
  sample.do({ type: "replace", plan: newPlan({ id: "other", goals: apart("A", "B") }) });
  expect(sample.plan).toMatchObject({ id: "plan", epoch: 7, edition: 2, landed: [], tip: "base" });
  expect(sample.entries).toMatchObject([
    { kind: "plan.replaced", text, data: { tip: "tip1", branch: "old" } },
    { kind: "plan.created", text: "Made a plan of 2 goals on base." },
  ]);
});

describe("a suggestion", () => {
  const suggest = (sample: SamplePlan, suggestedGoals?: CallOf<"report">["suggestedGoals"]): SamplePlan =>
    endTurn(sample.put("G1", { step: WORKING }), "G1", {
      tool: "report",
      status: "done",
      summary: "So.",
      suggestedGoals,
    });

  test("is kept with who made it", () => {
    expect(suggest(new SamplePlan()).plan.suggestions).toEqual([]);
    const sample = suggest(new SamplePlan(), [{ title: "A" }, proposed("B"), { title: "A" }]);
    const second = { title: "B", objective: "Do B.", criteria: [{ text: "So.", check: null }], after: null };
    expect(sample.plan.suggestions).toEqual([
      { id: "S1", from: "G1", state: "open", goal: { title: "A", objective: "", criteria: [], after: null } },
      { id: "S2", from: "G1", state: "open", goal: second },
    ]);
    expect(sample.entries.at(-1)).toEqual({
      kind: "goal.suggested",
      goal: "G1",
      text: "The owner suggests a goal, S2: B",
      data: { id: "S2", goal: second },
    });
  });

  test("finds room once one of the 20 that wait is settled", () => {
    const ideas = Array.from({ length: 21 }, (_, n) => ({ title: `Idea ${n + 1}` }));
    const sample = suggest(new SamplePlan(), ideas);
    expect(sample.said).toBe("20 suggestions wait already, so this one is not kept: Idea 21");
    expect(suggest(sample.steer({ kind: "drop", goal: "S1" }), ideas).said).toBe(
      "The owner suggests a goal, S21: Idea 21",
    );
  });
});

test("a cycle is named without the goals that only lead to it", () => {
  const link = (id: string, ...after: string[]) => ({ id, after });
  expect(findCycle([link("A", "gone", "B"), link("B", "gone", "C"), link("C", "B")])).toEqual(["B", "C", "B"]);
});

test("the search for a cycle reads what each goal needs once, however many need that goal", () => {
  let reads = 0;
  const ids = ["A", "B", "C", "D", "E"];
  const counted = (after: string[]): string[] =>
    Object.assign([...after], {
      [Symbol.iterator]() {
        reads++;
        return after.values();
      },
    });
  expect(findCycle(ids.map((id, n) => ({ id, after: counted(ids.slice(0, n)) })))).toBeNull();
  expect(reads).toBe(5);
});
