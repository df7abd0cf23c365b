// The rules of drafts, steering and messages that need no process, decided in this one.

import { expect, test } from "vitest";
import { parseBrief } from "../../src/brief/parse.ts";
import { renderBrief } from "../../src/brief/render.ts";
import { createPlan } from "../../src/core/plan/create.ts";
import { decide } from "../../src/core/plan/decide.ts";
import { liveGoals } from "../../src/core/plan/find-goals.ts";
import { next } from "../../src/core/plan/next.ts";
import { draftOutline, outlineOf } from "../../src/core/plan/planning.ts";
import { DEFAULT_BUDGET, DEFAULT_LIMITS } from "../../src/core/plan/settings.ts";
import { STEER } from "../../src/core/steering/schema.ts";
import { UNKNOWN_USAGE } from "../../src/core/turn-outcome.ts";

const BASE = "b".repeat(40);
const THREE = ["One", "Two", "Three"].map((name) => `## Goal: ${name}\n\nCheck: \`test -f ${name}\`\n`).join("\n");

/** A plan, and the commands that a user and a worker would give it. A refusal is thrown. */
function planOf(text, { draft = true } = {}) {
  const roles = { planner: ["a"], owner: ["a"], reviewer: [], arbiter: [] };
  const settings = { setup: "", copy: [], checks: [], guard: [], roles, limits: DEFAULT_LIMITS, budget: {} };
  const given = { id: "p", repo: { id: "r", path: "/r" }, base: BASE, branch: "b", budget: DEFAULT_BUDGET };
  const p = {
    ...createPlan({ ...given, settings, text, outline: parseBrief(text, "brief"), draft }, 0),
    do(command) {
      const { plan, entries, refusal } = decide(p.plan, command, 1);
      Object.assign(p, { plan, entries });
      if (refusal) throw refusal;
    },
    steer: (steer) => p.do({ type: "steer", steer: STEER.parse(steer), reason: "Why", by: "user" }),
    say: (goal, text) => p.do({ type: "say", goal, text, delivery: "inbox" }),
    edit: (text) => p.do({ type: "redraft", text, outline: parseBrief(text, "draft") }),
    takeLease(goal) {
      p.do({ type: "takeLease", goal, holder: "w", live: [] });
      return { goal, epoch: p.plan.epoch };
    },
    baseline: () =>
      p.do({ type: "baselined", fence: p.takeLease(null), run: { commit: BASE, failedSetup: null, evidence: [] } }),
    turn(id, call) {
      const fence = p.takeLease(id);
      const { attempt } = p.plan.goals.find((goal) => goal.id === id) ?? p.plan.planning;
      p.do({ type: "turnStarted", fence, attempt, session: "s", agent: "a" });
      p.do({ type: "call", fence, session: "s", call });
      p.do({ type: "turnEnded", fence, attempt, outcome: { kind: "ended" }, usage: UNKNOWN_USAGE });
      return fence;
    },
    propose: (checks) => p.turn("PLAN", { tool: "propose", title: "T", goals: [goal("One")], checks }),
    order: () => liveGoals(p.plan).map(({ id, after }) => `${id}<${after}`),
  };
  return p;
}

function goal(title, after) {
  return { title, objective: "", criteria: [{ text: "So." }], after };
}

test("a proposal names earlier goals by id, title or number, and never by a title that two have", () => {
  const goals = [goal("A", "none"), goal("B", []), goal("C", ["g1", " b "]), goal("D", 3), goal("E")];
  expect(outlineOf({ goals }).map(({ after }) => after)).toEqual([[], [], ["G1", "G2"], ["G3"], null]);
  expect(() => outlineOf({ goals: [goal("A"), goal("A"), goal("B", "A")] })).toThrow("could be G1 or G2");
  expect(() => outlineOf({ goals: [goal("A", "B"), goal("B")] })).toThrow("G1 after G2 after G1");
});

test("the planner can take back its own plan-wide checks, and never one that the user edited in", () => {
  const p = planOf("Do it.");
  p.baseline();
  p.propose(["lint"]);
  p.edit(`Check: \`mine\`\n\n${renderBrief(draftOutline(p.plan))}`);
  for (const checks of [["mine", "types"], []]) {
    p.do({ type: "replan", text: "Again" });
    expect(next(p.plan)).toEqual([{ goal: "PLAN", kind: "turn" }]);
    p.propose(checks);
  }

  expect(p.plan.settings.checks).toEqual(["mine"]);
  expect(next(p.plan)).toEqual([]);
  p.do({ type: "accept" });
  expect(next(p.plan)).toEqual([{ goal: null, kind: "baseline" }]);
});

test("a message to a draft follows its goal through an edit, or is said to be unread", () => {
  const p = planOf(THREE);
  p.say("G1", "For one");
  p.say("G2", "For two");
  p.edit("## Goal: Two\n\n## Goal: Other\n");

  expect(p.plan.goals.map(({ messages }) => messages)).toMatchObject([[{ text: "For two", state: "waiting" }], []]);
  expect(p.entries).toMatchObject([{ kind: "message.unread", goal: "G1" }, { kind: "plan.edited" }]);
});

test("a draft that was steered keeps its order through the editor", () => {
  const p = planOf(THREE);
  p.steer({ kind: "add", goals: [{ title: "Four" }], after: ["G2"] });
  p.steer({ kind: "drop", goal: "G1" });
  p.edit(renderBrief(draftOutline(p.plan)));
  expect(p.order()).toEqual(["G1<", "G2<G1", "G3<G1"]);
});

test("only a draft can be edited or sent back, and nothing is steered while the planner has it", () => {
  const active = planOf(THREE, { draft: false });
  expect(() => active.edit(THREE)).toThrow("is not a draft");
  expect(() => active.do({ type: "replan", text: "Again" })).toThrow("is not a draft");
  expect(() => planOf(THREE).edit("Only prose.")).toThrow("no goal left");
  expect(() => planOf("Do it.").steer({ kind: "add", goals: [{ title: "More" }] })).toThrow("with the planner");
});

test.each([
  [{ kind: "drop", goal: "G9" }, "no goal G9"],
  [{ kind: "drop", goal: "S1" }, "no open suggestion"],
  [{ kind: "split", goal: "G1", into: [{ title: "Only" }] }, "at least two"],
  [{ kind: "reorder", goals: ["G2", "g2"] }, "twice"],
  [{ kind: "reorder", goals: ["G2"], after: ["G2"] }, "wait for each other"],
  [{ kind: "add", goals: [{ title: "New" }], after: ["G4"] }, "no goal G4"],
  [{ kind: "reword", goal: "G1" }, "Give a new title"],
  [{ kind: "criterion", goal: "G1", id: "C7", text: "So." }, "It has C1"],
  [{ kind: "criterion", goal: "G1", id: "C1", remove: true }, "nothing would tell"],
  [{ kind: "check", command: "lint", remove: true }, "not a plan-wide check"],
  [{ kind: "retry", goal: "G1" }, "has not started"],
  [{ kind: "revise", goal: "G1" }, "has not landed"],
])("%j is refused, with only an entry to show for it", (steer, why) => {
  const p = planOf(THREE);
  const before = p.plan;
  expect(() => p.steer(steer)).toThrow(why);
  expect(p.plan).toBe(before);
  expect(p.entries).toMatchObject([{ kind: "steer.refused", text: expect.stringContaining(why) }]);
});

test("a message needs words, a bounded length and, where several goals are under way, a goal", () => {
  const p = planOf("## Goal: One\n\n## Goal: Two\n\nAfter: none\n", { draft: false });
  p.baseline();
  p.takeLease("G1");
  p.takeLease("G2");
  expect(() => p.say(null, "Hello")).toThrow("--goal G1");
  expect(() => p.say("G1", " ")).toThrow("this one has 0");
  expect(() => p.say("G1", "x".repeat(12_001))).toThrow("this one has 12001");
});

test("suggestions are kept once each, up to a bound, and add no goal", () => {
  const p = planOf(THREE, { draft: false });
  p.baseline();
  const suggestedGoals = ["Same", "Same", ...Array.from({ length: 20 }, (_, n) => `Idea ${n}`)].map((title) => ({
    title,
  }));
  p.turn("G1", { tool: "report", status: "done", summary: "Done.", suggestedGoals });

  expect([p.plan.suggestions.length, p.plan.goals.length]).toEqual([20, 3]);
  expect(p.entries.filter(({ kind }) => kind === "suggestion.refused")).toMatchObject([
    { text: expect.stringContaining("Idea 19") },
  ]);
});

test("with no reviewer, finished work that is reworded goes back to its owner", () => {
  const p = planOf(THREE, { draft: false });
  p.baseline();
  const fence = p.turn("G1", { tool: "report", status: "done", summary: "Done." });
  const snapshot = { commit: "c".repeat(40), tree: "t" };
  p.do({ type: "saved", fence, attempt: p.plan.goals[0].attempt, snapshot, changed: true });
  p.steer({ kind: "reword", goal: "G1", objective: "Use YAML." });
  expect(p.plan.goals[0].step.kind).toBe("working");
});
