// How a plan gets its goals: from a proposal, an edit, a fresh start or an owner's suggestion.

import { describe, expect, test } from "vitest";
import type { Call, CallOf } from "../../../src/core/goal/tool-schemas.ts";
import { findCycle, type GoalOutline } from "../../../src/core/plan/outline.ts";
import { draftOutline, outlineOf } from "../../../src/core/plan/planning.ts";
import { UNKNOWN_USAGE } from "../../../src/core/turn-outcome.ts";
import { apart, goal, newPlan, refusal } from "../plans.ts";
import { Desk, turnOf, WORKING } from "../sample-plan.ts";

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

function endTurn(desk: Desk, id: string, call: Call): Desk {
  desk.put(id, { lease: { holder: "w", epoch: 1 }, turn: turnOf(id === "PLAN" ? "planner" : "owner", { call }) });
  const at = { fence: { goal: id, epoch: 1 }, attempt: desk.goal(id).attempt };
  return desk.do({ type: "turnEnded", ...at, outcome: { kind: "ended" }, usage: UNKNOWN_USAGE });
}

const propose = (desk: Desk, more: Partial<Proposal> = {}): Desk =>
  endTurn(desk, "PLAN", proposal([proposed("A"), proposed("B")], more));
const edit = (desk: Desk, goals: GoalOutline[]): Desk =>
  desk.do({ type: "redraft", text: "Edited.", outline: { title: "New", context: "Mind.", checks: ["lint"], goals } });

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
    const desk = propose(new Desk({ goals: [], draft: true }), { checks: ["lint", "suite"], assumptions: ["UTC."] });
    expect(desk.entries.at(-1)).toMatchObject({
      kind: "plan.proposed",
      text: "The planner proposes 2 goals: Proposed",
    });
    expect(desk.plan).toMatchObject({ title: "Proposed", phase: { kind: "draft" }, red: null, assumptions: ["UTC."] });
    expect([desk.order, desk.plan.settings.checks]).toEqual(["G1 G2<G1", ["suite", "lint"]]);
    expect(desk.goal()).toMatchObject({ objective: "Do A.", criteria: [{ id: "C1", text: "So.", check: null }] });
    expect(desk.goal("PLAN")).toMatchObject({ step: { kind: "done" }, criteria: [{ id: "C1", check: "lint" }] });
  });

  test("is accepted unseen if the user asked for that", () => {
    const desk = propose(new Desk({ goals: [] }));
    expect(desk.entries.at(-1)).toMatchObject({
      kind: "plan.accepted",
      text: "The draft was accepted unseen, as you asked.",
    });
    expect(desk.plan).toMatchObject({ phase: { kind: "active" }, assumptions: [], settings: { checks: ["suite"] } });
  });

  test("does not bring a cancelled plan back", () => {
    const desk = propose(new Desk({ goals: [], draft: true }).set({ phase: { kind: "cancelled", at: 1 } }));
    expect(desk.plan.phase.kind).toBe("cancelled");
  });
});

describe("a draft", () => {
  test("that is sent back goes to the planner with the user's words, and is shown again before it runs", () => {
    const desk = new Desk({ draft: true }).set({ red: null, acceptProposal: true });
    desk.do({ type: "replan", text: "Smaller." });
    expect(desk.entries).toEqual([
      { kind: "plan.questioned", goal: null, text: "You asked for changes: Smaller.", data: { text: "Smaller." } },
    ]);
    expect(desk.plan).toMatchObject({ phase: { kind: "active" }, red: [], acceptProposal: false });
    expect(desk.goal("PLAN")).toMatchObject({ otherChecks: ["suite"], guidance: [{ from: "user", text: "Smaller." }] });
  });

  test("that is sent back gives a planner at its bound a fresh allowance", () => {
    const desk = propose(new Desk({ goals: [], draft: true }), { checks: ["lint"] });
    desk.put("PLAN", { counters: { ...desk.goal("PLAN").counters, turns: 30 } }).do({ type: "replan", text: "Again." });
    expect(desk.goal("PLAN")).toMatchObject({ step: { kind: "planning" }, otherChecks: ["suite"] });
  });

  test("that is edited has the new brief and goals, and none of the planner's assumptions", () => {
    const desk = edit(new Desk({ draft: true }).set({ assumptions: ["UTC."] }), apart("A", "B"));
    expect(desk.entries).toMatchObject([{ kind: "plan.edited", text: "You edited the draft. It has 2 goals." }]);
    expect(desk.plan).toMatchObject({ title: "New", brief: { text: "Edited.", context: "Mind." }, assumptions: [] });
    expect([desk.order, desk.plan.settings.checks]).toEqual(["G1 G2", ["lint"]]);
  });

  test("that is edited keeps apart the messages of goals with one title", () => {
    const desk = new Desk({ draft: true, goals: apart("Same", "Same", "Same") });
    desk.put("G1", { messages: [{ id: 1, text: "Old.", delivery: "inbox", to: "owner", state: "arrived" }] });
    for (const goal of ["G2", "G3"]) desk.do({ type: "say", goal, text: `For ${goal}.`, delivery: "inbox" });
    edit(desk, apart("Same", "Same"));
    expect(desk.plan.goals).toMatchObject([{ messages: [{ text: "For G2." }] }, { messages: [{ text: "For G3." }] }]);
  });

  test("cannot be emptied, and a plan under way is none", () => {
    expect(refusal(() => edit(new Desk({ draft: true }), []))).toBe(
      "BAD_BRIEF: The draft has no goal left. Add one: ## Goal: Title",
    );
    expect(refusal(() => edit(new Desk(), apart("A")))).toBe(
      "WRONG_STATE: Plan plan is not a draft. `steadyhand steer` changes a plan that is under way.",
    );
  });

  test("is outlined with its live goals numbered afresh, and its assumptions as context", () => {
    const desk = new Desk({ goals: [goal("One"), goal("Two"), goal("Three"), goal("Four", { after: ["G3"] })] });
    desk.steer({ kind: "drop", goal: "G1" }).set({ brief: { text: "", context: "Mind." } });
    expect(draftOutline(desk.plan)).toEqual({
      title: "Plan",
      context: "Mind.",
      checks: ["suite"],
      goals: [goal("Two"), goal("Three"), goal("Four", { after: ["G2"] })],
    });
    expect(draftOutline(desk.set({ assumptions: ["UTC."] }).plan).context).toBe("Mind.\n\nAssumptions:\n\n- UTC.");
  });
});

test.each([
  [null, "Started over."],
  ["tip1", "Started over. What had landed stays on old."],
])("a plan that is replaced, with its branch at %s, keeps only its id and its epochs", (at, text) => {
  const desk = new Desk().land("G1").set({ epoch: 7, branch: { name: "old", at } });
  desk.do({ type: "replace", plan: newPlan({ id: "other", goals: apart("A", "B") }) });
  expect(desk.plan).toMatchObject({ id: "plan", epoch: 7, edition: 2, landed: [], tip: "base" });
  expect(desk.entries).toMatchObject([
    { kind: "plan.replaced", text, data: { tip: "tip1", branch: "old" } },
    { kind: "plan.created", text: "Made a plan of 2 goals on base." },
  ]);
});

describe("a suggestion", () => {
  const suggest = (desk: Desk, suggestedGoals?: CallOf<"report">["suggestedGoals"]): Desk =>
    endTurn(desk.put("G1", { step: WORKING }), "G1", {
      tool: "report",
      status: "done",
      summary: "So.",
      suggestedGoals,
    });

  test("is kept with who made it", () => {
    expect(suggest(new Desk()).plan.suggestions).toEqual([]);
    const desk = suggest(new Desk(), [{ title: "A" }, proposed("B"), { title: "A" }]);
    const second = { title: "B", objective: "Do B.", criteria: [{ text: "So.", check: null }], after: null };
    expect(desk.plan.suggestions).toEqual([
      { id: "S1", from: "G1", state: "open", goal: { title: "A", objective: "", criteria: [], after: null } },
      { id: "S2", from: "G1", state: "open", goal: second },
    ]);
    expect(desk.entries.at(-1)).toEqual({
      kind: "goal.suggested",
      goal: "G1",
      text: "The owner suggests a goal, S2: B",
      data: { id: "S2", goal: second },
    });
  });

  test("finds room once one of the 20 that wait is settled", () => {
    const ideas = Array.from({ length: 21 }, (_, n) => ({ title: `Idea ${n + 1}` }));
    const desk = suggest(new Desk(), ideas);
    expect(desk.said).toBe("20 suggestions wait already, so this one is not kept: Idea 21");
    expect(suggest(desk.steer({ kind: "drop", goal: "S1" }), ideas).said).toBe(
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
