// What holds for every steer, and which goal a message goes to.

import { describe, expect, test } from "vitest";
import type { Goal, Message, Wait } from "../../../src/core/plan/state.ts";
import { messagesFor, midTurnMessagesFor } from "../../../src/core/steering/messages.ts";
import { apart, goal, refusal } from "../plans.ts";
import { type Asked, SamplePlan, turnOf, WORKING } from "../sample-plan.ts";

const LINT = { kind: "check", command: "lint" } satisfies Asked;
const three = (): SamplePlan => new SamplePlan({ goals: apart("One", "Two", "Three") });
const say = (
  sample: SamplePlan,
  goal: string | null,
  text = "Hello.",
  delivery: Message["delivery"] = "steer",
): SamplePlan => sample.do({ type: "say", goal, text, delivery });

test("an agent cannot steer", () => {
  const sample = new SamplePlan();
  expect(refusal(() => sample.do({ type: "steer", steer: LINT, reason: "Why.", by: "agent" }))).toBe(
    "USER_ONLY: Only the user can change a plan. Say what you need with your steadyhand tool.",
  );
  expect(sample.plan.settings.checks).toEqual(["suite"]);
});

test.each([
  [
    () => new SamplePlan().set({ phase: { kind: "cancelled", at: 1 } }),
    "WRONG_STATE: Plan plan is cancelled. `steadyhand plan --replace` starts it over.",
  ],
  [() => new SamplePlan({ goals: [] }), "WRONG_STATE: Plan plan is with the planner. Wait for its draft."],
])("a plan with no goals to work on takes no steer and no message: %#", (sample, why) => {
  expect([refusal(() => sample().steer(LINT)), refusal(() => say(sample(), null))]).toEqual([why, why]);
});

test("a steer does not accept a draft, and takes the plan's question back", () => {
  const sample = new SamplePlan({ goals: apart("One", "Two"), draft: true }).set({ question: "Well?" });
  expect(sample.steer({ kind: "drop", goal: "G1" }).plan).toMatchObject({ phase: { kind: "draft" }, question: null });
});

test("a goal that is put after another no longer waits for an agent, and the others still do", () => {
  const wait: Wait = { kind: "time", until: 9000, text: "Limited." };
  const sample = three().put("G1", { wait }).put("G2", { wait });
  sample.steer({ kind: "reorder", goals: ["G2"], after: ["G1"] });
  expect([sample.goal("G1").wait, sample.goal("G2").wait]).toEqual([wait, null]);
});

test("the check of a goal that is dropped is held against no other", () => {
  const sample = three().put("G1", { otherChecks: ["two"] });
  expect(sample.steer({ kind: "drop", goal: "G2" }).goal("G1").otherChecks).toEqual([]);
});

test("a steer shares the goals that it did not change with the old state", () => {
  const sample = new SamplePlan({ goals: [goal("One"), goal("Two")] });
  const [first, second] = sample.plan.goals;
  sample.steer({ kind: "add", goals: [{ title: "Three" }] });
  expect(sample.goal("G1")).toBe(first);
  expect(sample.goal("G2")).toBe(second);
});

describe("a message", () => {
  test("with no goal named goes to the one under way or, with none, the next", () => {
    expect(say(three().land("G1"), null).entries).toMatchObject([{ kind: "message.sent", goal: "G2" }]);
    expect(say(three().put("G3", { step: WORKING }), null).entries).toMatchObject([{ goal: "G3" }]);
  });

  test("must name its goal when several are under way", () => {
    const sample = three().put("G2", { step: WORKING }).put("G3", { step: WORKING });
    expect(refusal(() => say(sample, null))).toBe(
      "BAD_USAGE: G2, G3 are under way. Say which you mean, as in `--goal G2`.",
    );
    expect(say(sample, "g1").entries).toMatchObject([{ goal: "G1" }]);
  });

  test("is refused when every goal has landed", () => {
    expect(refusal(() => say(new SamplePlan().land("G1"), null))).toBe(
      "WRONG_STATE: Every goal of plan has landed. `steadyhand revise` sends one back.",
    );
  });

  test("has up to 12,000 characters, and up to 20 can wait", () => {
    const sample = say(new SamplePlan(), null, "x".repeat(12_000));
    expect(refusal(() => say(sample, null, "\n"))).toBe(
      "BAD_USAGE: A message has 1 to 12000 characters, and this one has 0.",
    );
    for (let n = 1; n < 20; n++) say(sample, null);
    expect(refusal(() => say(sample, null))).toMatch(/^QUEUE_FULL: G1 has 20 messages waiting/);
  });

  test.each<[Partial<Goal>, Message["delivery"], string, number]>([
    [{ step: { kind: "landing" } }, "steer", "working", 1],
    [{ step: { kind: "reviewing" } }, "queue", "working", 1],
    [{ step: { kind: "reviewing" } }, "inbox", "reviewing", 0],
    [{ step: { kind: "reviewing" }, turn: turnOf("reviewer") }, "queue", "reviewing", 0],
    [{ step: { kind: "checking" } }, "steer", "checking", 0],
  ])("to a goal at %j, sent as %s, leaves it %s", (at, delivery, kind, attempt) => {
    expect(say(new SamplePlan().put("G1", at), "G1", "Wait.", delivery).goal()).toMatchObject({
      step: { kind },
      attempt,
    });
  });
});

test("the user may say that a goal changes no behaviour, and take that back; other words leave it as it is", () => {
  const sample = three();
  const reword = (more) => sample.steer({ kind: "reword", goal: "G1", ...more }).goal().unchanged;
  expect([{ title: "A" }, { unchanged: true }, { title: "B" }, { unchanged: false }].map(reword)).toEqual([
    undefined,
    true,
    true,
    undefined,
  ]);
});

test("a goal that is added after a sync follows the last goal of the brief, and a sync needs no check of its own", () => {
  const sample = new SamplePlan({ checks: ["lint"] }).do({ type: "sync", branch: "main", commit: "m", by: "user" });
  expect(sample.steer({ kind: "add", goals: [goal("Two")] }).order).toBe("G1 G2 G3<G1");
  expect(sample.steer({ ...LINT, remove: true }).plan.settings.checks).toEqual([]);
});

test("a goal that is sent back keeps what it had shown when it landed", () => {
  const keptComparisons = [{ command: "gone", before: "failed" }];
  const sample = three().land("G1").put("G1", { keptComparisons }).steer({ kind: "revise", goal: "G1" });
  expect(sample.goal().keptComparisons).toEqual(keptComparisons);
});

test("a queued message is for the owner alone, and is not held up by one in the inbox", () => {
  const sample = three();
  say(sample, "G1", "Later.", "inbox");
  say(sample, "G1", "Next.", "queue");
  const texts = (role) => messagesFor(sample.goal(), role).map(({ text }) => text);
  expect([texts("owner"), texts("reviewer")]).toEqual([["Later.", "Next."], ["Later."]]);
  expect(midTurnMessagesFor(sample.put("G1", { turn: turnOf("owner") }).goal())).toEqual([]);
});
