// Steering that adds, splits, drops and reorders goals.

import { describe, expect, test } from "vitest";
import type { Suggestion } from "../../../src/core/plan/state.ts";
import { STEER } from "../../../src/core/steering/schema.ts";
import { apart, goal, refusal } from "../plans.ts";
import { type Asked, SamplePlan, turnOf, WORKING } from "../sample-plan.ts";

const chain = (): SamplePlan => new SamplePlan({ goals: [goal("One"), goal("Two"), goal("Three")] });
const free = (): SamplePlan => new SamplePlan({ goals: apart("One", "Two", "Three", "Four") });
/** G3 needs G2, which needs G1, because the brief says so. */
const stated = (): SamplePlan =>
  new SamplePlan({
    goals: [goal("One", { after: [] }), goal("Two", { after: ["G1"] }), goal("Three", { after: ["G2"] })],
  });
const parts = (...afters: (string[] | null)[]) => afters.map((after, n) => ({ title: `P${n + 1}`, after }));
const idea = (id: string): Suggestion => ({ id, from: "G1", goal: goal(`Idea ${id}`), state: "open" });

describe("adding", () => {
  test("puts goals last, with the next ids, and enters the steer with its reason", () => {
    const steer: Asked = { kind: "add", goals: [{ title: " Four ", criteria: [{ text: "So." }] }, { title: "Five" }] };
    const sample = chain().steer(steer);
    expect(sample.goal("G4")).toMatchObject({ objective: "", criteria: [{ id: "C1", text: "So.", check: null }] });
    expect(sample.goal("G5").criteria).toEqual([]);
    expect(sample.entries).toEqual([
      {
        kind: "steer.add",
        goal: null,
        text: "Added G4 (Four), G5 (Five). Reason: Why.",
        data: { steer: STEER.parse(steer), reason: "Why." },
      },
    ]);
  });

  test.each([
    { own: [null, null], after: undefined, order: "G4<G3 G5<G4" },
    { own: [null, null], after: ["g1", "G1"], order: "G4<G1 G5<G4" },
    { own: [null, null], after: [], order: "G4 G5<G4" },
    { own: [[], []], after: undefined, order: "G4 G5" },
    { own: [[], []], after: ["G2"], order: "G4<G2 G5<G2" },
    { own: [["g2"], []], after: ["G1"], order: "G4<G5 G5<G1" },
  ])("goals that need $own of each other, after $after, run as $order", ({ own, after, order }) => {
    const sample = chain().steer({ kind: "add", goals: parts(...own), after });
    expect(sample.order).toBe(`G1 G2<G1 G3<G2 ${order}`);
  });

  test("stops at 500 goals", () => {
    const sample = chain().steer({ kind: "add", goals: parts(...Array(497).fill([])) });
    expect(sample.plan.goals).toHaveLength(500);
    expect(refusal(() => sample.steer({ kind: "add", goals: parts(null) }))).toBe(
      "BAD_STEER: A plan has at most 500 goals.",
    );
  });

  test("a suggestion makes it a goal, once", () => {
    const sample = chain().set({ suggestions: [idea("S1"), idea("S2")] });
    sample.steer({ kind: "adopt", suggestion: "s2" });
    expect(sample.said).toBe("Added G4 (Idea S2). Reason: Why.");
    expect(sample.plan.suggestions.map(({ state }) => state)).toEqual(["open", "added"]);
    expect(refusal(() => sample.steer({ kind: "adopt", suggestion: "S2" }))).toBe(
      "NO_GOAL: Plan plan has no open suggestion S2. `steadyhand status` lists them.",
    );
  });
});

describe("a split", () => {
  test("puts its parts in the goal's place, with its objective and guidance", () => {
    const guidance = [{ from: "user" as const, text: "Mind the cache." }];
    const sample = chain().put("G2", { objective: "Do two.", guidance, step: WORKING, turn: turnOf("owner") });
    sample.steer({ kind: "split", goal: "g2", into: [{ title: "A" }, { title: "B", objective: "Its own." }] });

    expect(sample.plan.goals.map(({ id }) => id)).toEqual(["G1", "G2", "G4", "G5", "G3"]);
    expect(sample.goal("G2")).toMatchObject({ step: { kind: "superseded", by: ["G4", "G5"] }, turn: null });
    expect(sample.goal("G4")).toMatchObject({ objective: 'This is part 1 of 2 of "Two".\n\nDo two.', guidance });
    expect([sample.goal("G4").follows, sample.goal("G5").objective]).toEqual([true, "Its own."]);
    expect(sample.entries).toMatchObject([
      { kind: "turn.interrupted" },
      { kind: "steer.split", goal: "G2", text: "Split G2 into G4 (A), G5 (B). Reason: Why." },
    ]);
  });

  test("gives the last part every criterion that no part took", () => {
    const criteria = [
      { text: "Taken by its check.", check: "a" },
      { text: "Taken by its words.", check: null },
      { text: "Left.", check: null },
      { text: "Weakened.", check: "b" },
    ];
    const taken = [{ text: "Reworded.", check: "a" }, { text: "Taken by its words." }, { text: "Weakened." }];
    const sample = new SamplePlan({ goals: [goal("One", { criteria })] });
    const into = [
      { title: "A", criteria: taken },
      { title: "B", criteria: [{ text: "New." }] },
    ];
    sample.steer({ kind: "split", goal: "G1", into });

    expect(sample.goal("G2").criteria).toHaveLength(3);
    expect(sample.goal("G3").criteria).toMatchObject([{ text: "New." }, criteria[2], criteria[3]]);
    expect(sample.goal("G3").objective).toBe('This is part 2 of 2 of "One".');
  });

  test.each([
    { plan: chain, own: [null, null], order: "G1 G4<G1 G5<G4 G3<G5", follows: [true, true] },
    { plan: stated, own: [null, null], order: "G1 G4<G1 G5<G4 G3<G5", follows: [false, true] },
    { plan: stated, own: [null, null, null], order: "G1 G4<G1 G5<G4 G6<G5 G3<G6", follows: [false, true] },
    { plan: chain, own: [null, [], null], order: "G1 G4<G1 G5<G1 G6<G4,G5 G3<G6", follows: [false, false] },
    { plan: chain, own: [null, ["G1"], null], order: "G1 G4<G1 G5<G4 G6<G4,G5 G3<G6", follows: [true, false] },
  ])("into parts that need $own runs as $order", ({ plan, own, order, follows }) => {
    const sample = plan().steer({ kind: "split", goal: "G2", into: parts(...own) });
    expect(sample.order).toBe(order);
    expect([sample.goal("G4").follows, sample.goal("G5").follows]).toEqual(follows);
  });
});

describe("dropping", () => {
  test("a goal cancels it, and those that needed it need what it did", () => {
    const sample = stated().put("G3", { after: ["G1", "G2"] });
    sample.steer({ kind: "drop", goal: "G2" });
    expect([sample.goal("G2").step, sample.order]).toEqual([{ kind: "cancelled" }, "G1 G3<G1"]);
    expect(sample.entries).toMatchObject([{ kind: "steer.drop", goal: "G2", text: "Dropped G2 (Two). Reason: Why." }]);
    expect(stated().steer({ kind: "drop", goal: "G2" }).order).toBe("G1 G3<G1");
  });

  test("a goal that needed nothing frees the one that followed it, and no other", () => {
    const sample = new SamplePlan({ goals: [...apart("One", "Two"), goal("Three"), goal("Four")] });
    sample.steer({ kind: "drop", goal: "G2" });
    expect([sample.order, sample.goal("G4").follows]).toEqual(["G1 G3 G4<G3", true]);
    expect(chain().steer({ kind: "drop", goal: "G2" }).goal("G3").follows).toBe(true);
  });

  test("a goal leaves the other needs of those that needed it", () => {
    const sample = free().put("G4", { after: ["G1", "G2"] });
    expect(sample.steer({ kind: "drop", goal: "G2" }).order).toBe("G1 G3 G4<G1");
  });

  test("never leaves a goal waiting for itself", () => {
    const sample = stated().put("G1", { step: WORKING, after: ["G2"] });
    expect(sample.steer({ kind: "drop", goal: "G1" }).order).toBe("G2 G3<G2");
  });

  test("a suggestion leaves a plan that is done as it is", () => {
    const ended = { phase: { kind: "done", at: 1 }, question: "Well?" } as const;
    const sample = chain().set({ ...ended, suggestions: [idea("S12")] });
    sample.steer({ kind: "drop", goal: "s12" });
    expect(sample.said).toBe("Dropped the suggestion S12 (Idea S12). Reason: Why.");
    expect(sample.plan).toMatchObject({ ...ended, suggestions: [{ state: "dropped" }] });
  });

  test("the last goal is refused", () => {
    expect(refusal(() => new SamplePlan().steer({ kind: "drop", goal: "G1" }))).toBe(
      "BAD_STEER: G1 is the last goal. `steadyhand cancel` ends the plan.",
    );
  });
});

describe("reordering", () => {
  test.each([
    { plan: chain, goals: ["G3", "G1"], order: "G3 G2<G3 G1<G2", said: "The order is now G3, G1." },
    { plan: chain, goals: ["G3"], order: "G3 G1<G3 G2<G1", said: "The order is now G3, G1, G2." },
    { plan: stated, goals: ["G1", "G2"], order: "G1 G2<G1 G3<G2", said: "The order is now G1, G2." },
    { plan: chain, goals: ["G2", "G3"], after: [], order: "G1 G2 G3", said: "G2, G3 now waits for no goal." },
    { plan: free, goals: ["G1"], after: ["g2", "G4"], order: "G1<G2,G4 G2 G3 G4", said: "G1 now comes after G2, G4." },
  ])("$goals after $after gives $order", ({ plan, goals, after, order, said }) => {
    const sample = plan().steer({ kind: "reorder", goals, after });
    expect([sample.order, sample.said]).toEqual([order, `${said} Reason: Why.`]);
  });

  test("moves no goal that has started", () => {
    const sample = chain().put("G2", { step: WORKING });
    expect(sample.steer({ kind: "reorder", goals: ["G3"] }).order).toBe("G3 G2<G1 G1<G2");
    expect(refusal(() => sample.steer({ kind: "reorder", goals: ["G1", "G2"] }))).toBe(
      "BAD_STEER: G2 has started, so its place is fixed. Name only pending goals.",
    );
  });
});

test.each<[Asked, string]>([
  [{ kind: "reorder", goals: ["G3", "G2"] }, "BAD_STEER: G3 needs G2 first. `steer reorder G3 --after none` frees it."],
  [{ kind: "reorder", goals: ["G2", "g2"] }, "BAD_STEER: The order names a goal twice."],
  [
    { kind: "reorder", goals: ["G2"], after: ["G3"] },
    "BAD_STEER: These goals would wait for each other: G2 after G3 after G2.",
  ],
  [{ kind: "add", goals: parts(["G2"]) }, "BAD_STEER: G2 is not one of the new goals."],
  [
    { kind: "split", goal: "G1", into: parts(null) },
    "BAD_STEER: A split needs at least two parts. `steer reword G1` changes one goal.",
  ],
  [{ kind: "drop", goal: "S1x" }, "NO_GOAL: Plan plan has no goal S1x. `steadyhand status plan` lists its goals."],
  [{ kind: "drop", goal: "xS1" }, "NO_GOAL: Plan plan has no goal xS1. `steadyhand status plan` lists its goals."],
])("%j is refused", (steer, why) => {
  expect(refusal(() => stated().steer(steer))).toBe(why);
});

test("a goal that has landed, was split or was dropped says what can be done with it instead", () => {
  const sample = free().land("G1").steer({ kind: "drop", goal: "G3" });
  sample.steer({ kind: "split", goal: "G2", into: parts(null, null) });
  expect(["G1", "G2", "G3"].map((id) => refusal(() => sample.steer({ kind: "drop", goal: id })))).toEqual([
    'BAD_STEER: G1 has landed. `steadyhand revise G1 "…"` sends it back.',
    "BAD_STEER: G2 was split. Name one of G5, G6.",
    "BAD_STEER: G3 was dropped. `steadyhand steer retry G3` brings it back.",
  ]);
});

test.each([
  { kind: "add", goals: [] },
  { kind: "reorder", goals: [] },
  { kind: "drop", goal: " " },
  { kind: "split", goal: "G1", into: parts(...Array(501).fill(null)) },
])("an empty or oversized $kind is no steer", (steer) => {
  expect(STEER.safeParse(steer).success).toBe(false);
});
