// What a plan asks in its thread, and which command a reply stands for.

import { describe, expect, test } from "vitest";
import type { Wait } from "../../../src/core/plan/state.ts";
import { type Ask, asksOf, commandFor, isAskedBy, type Reply } from "../../../src/discord/rules/replies.ts";
import { ready, report, SIGN_IN, wait } from "../../core/plan-driver.ts";
import { apart, refusal } from "../../core/plans.ts";
import { SamplePlan, stuck, WORKING } from "../../core/sample-plan.ts";

const SIGNED_OUT: Wait = { kind: "user", agents: ["olly"], text: "Signed out." };
const three = (draft = false): SamplePlan => new SamplePlan({ goals: apart("One", "Two", "Three"), draft });
const asking = (...ids: string[]): SamplePlan => ids.reduce((sample, id) => sample.put(id, { step: stuck() }), three());
const reply = ({ plan }: SamplePlan, text: string, to: Partial<Reply["to"]> = {}) =>
  commandFor(plan, { text, seen: asksOf(plan), to: { ask: null, goal: null, ...to } });
const answer = (goal: string | null, text: string) => ({ type: "answer", goal, text, accept: false });
const say = (goal: string | null, text: string) => ({ type: "say", goal, text, delivery: "steer" });

describe("a plan asks", () => {
  test("its own question, what its agents need, and its goals' questions, until it is cancelled", () => {
    const sample = asking("G3").set({ question: "Well?" }).put("G2", { wait: SIGNED_OUT });
    expect(asksOf(sample.plan)).toMatchObject([
      { kind: "question", goal: null, answerTo: null, text: "Well?" },
      { kind: "question", goal: null, answerTo: "G2", text: "Signed out." },
      { kind: "question", goal: "G3", answerTo: "G3", text: "Stuck." },
    ]);
    expect(asksOf(sample.set({ phase: { kind: "cancelled", at: 1 } }).plan)).toEqual([]);
  });

  test("the planner's question as its own, and about a draft as a whole", () => {
    const planner = new SamplePlan({ goals: [] }).put("PLAN", { step: stuck() });
    expect(asksOf(planner.plan)).toMatchObject([{ goal: null, answerTo: "PLAN" }]);
    expect(asksOf(three(true).plan)).toMatchObject([{ kind: "draft", goal: null, answerTo: null, text: "" }]);
  });

  test("anew when the same words come again, or the draft has changed", () => {
    const desks = [
      asking("G1"),
      asking("G1").put("G1", { attempt: 1 }),
      asking("G1").set({ edition: 2 }),
      three(true),
      three(true).steer({ kind: "drop", goal: "G1" }),
    ];
    expect(new Set(desks.map(({ plan }) => asksOf(plan)[0]?.identity)).size).toBe(5);
  });

  test("only once when the words of an open question change", () => {
    const waiting = (text: string) => asksOf(three().put("G2", { wait: { ...SIGNED_OUT, text } }).plan)[0]?.identity;
    expect(waiting("Limited for too long.")).toBe(waiting("Signed out."));
  });
});

describe("a ledger entry", () => {
  const asked = (drive) => drive.entries.filter(({ kind }) => kind === "question.asked");

  test("asks the open question whose words have changed since", () => {
    const drive = wait(ready(), { G1: SIGN_IN });
    const [entry] = asked(drive);
    const [open] = asksOf(wait(drive, { G1: { ...SIGN_IN, text: "Other words." } }).plan);
    expect([open.text, isAskedBy(entry, open)]).toEqual(["Other words.", true]);
  });

  test("does not ask a later question in the same words, unless it has only words to go by", () => {
    const drive = ready({ roles: { arbiter: [] } })
      .turn(report("blocked"))
      .save();
    const [entry] = asked(drive);
    const [later] = asksOf(drive.answer("So.", "G1").turn(report("blocked")).save().plan);
    expect(isAskedBy({ ...entry, text: later.text }, later)).toBe(false);
    expect(isAskedBy({ ...entry, text: later.text, data: {} }, later)).toBe(true);
  });
});

describe("a reply", () => {
  test("answers the only question, or the one that it replies to, or that of the goal which it names", () => {
    const sample = asking("G1", "G2");
    const [first] = asksOf(sample.plan) as [Ask];
    expect(reply(asking("G2"), "Go on.")).toEqual(answer("G2", "Go on."));
    expect(reply(sample, "Go on.", { ask: first })).toEqual(answer("G1", "Go on."));
    expect(reply(sample, "g2 :  Go on.", { ask: first, goal: "G1" })).toEqual(answer("G2", "Go on."));
    expect(refusal(() => reply(sample, "Go on."))).toBe(
      "BAD_USAGE: Several questions are open. Use Reply on the one that you answer.",
    );
  });

  test("to what is settled does nothing", () => {
    expect(refusal(() => reply(asking("G1"), "Yes", { ask: "closed" }))).toBe(
      "NO_QUESTION: What you replied to is settled, so nothing was done. Reply to a newer message.",
    );
  });

  test("accepts a draft only with a plain yes, and otherwise goes whole to the planner", () => {
    expect(reply(three(true), "Yes")).toEqual({ type: "accept" });
    expect(reply(three(true), "G1: yes")).toEqual({ type: "replan", text: "G1: yes" });
  });

  test.each([
    ["G12:Hello.", say("G12", "Hello.")],
    ["G1:", answer(null, "G1:")],
    ["See G1: no.", answer(null, "See G1: no.")],
  ])("%s answers the plan's question only if it is for no one goal", (text, command) => {
    expect(reply(three().set({ question: "Well?" }), text)).toEqual(command);
  });

  test("with no question open is a message, which needs a goal if several are under way", () => {
    const sample = three().land("G1").put("G2", { step: WORKING });
    expect(reply(sample, "Hello.")).toEqual(say(null, "Hello."));
    sample.put("G3", { step: WORKING });
    expect(reply(sample, "Hello.", { goal: "G3" })).toEqual(say("G3", "Hello."));
    expect(refusal(() => reply(sample, "Hello."))).toBe(
      "BAD_USAGE: G2, G3 are under way. Start with the one you mean: `G2: …`",
    );
  });
});
