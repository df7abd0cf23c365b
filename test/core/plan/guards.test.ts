// Edges of who holds a goal, of what only the user may do, and of what can be merged.

import { expect, test } from "vitest";
import { pausedFor } from "../../../src/core/plan/control.ts";
import { createPlan } from "../../../src/core/plan/create.ts";
import { mergeableOf } from "../../../src/core/plan/mergeable.ts";
import { goalAfter, next } from "../../../src/core/plan/next.ts";
import { requireUser } from "../../../src/core/plan/user-only.ts";
import { UNKNOWN_USAGE } from "../../../src/core/turn-outcome.ts";
import { questionsOf } from "../../../src/core/views/status.ts";
import { Drive, failed, ready, report, stuck } from "../plan-driver.ts";
import { apart, goal, newPlan, refusal, stale } from "../plans.ts";

const by = "user";
const owed = ({ plan }) => next(plan).map(({ goal, kind }) => `${kind} ${goal}`);

test("a turn that was not saved before its goal moved to another machine is a notice, beside the others", () => {
  const earlier = { kind: "filter", goal: null, paths: [], text: "No filter." };
  const move = (machine, notices) => {
    const drive = ready().turn(report("done"));
    drive.given((goal, plan) => [Object.assign(goal, { machine, lease: null }), Object.assign(plan, { notices })]);
    return drive.takeLease({ fence: drive.planFence, sharing: { machine: "there", open: true } }).plan.notices;
  };
  const text = "Its owner's last turn in here was not saved. Any files from that turn stay in its checkout there.";
  const notice = { kind: "left_out", goal: "G1", paths: [], text };
  expect([move("here", [earlier]), move("here", undefined), move(undefined, [earlier])]).toEqual([
    [earlier, notice],
    [notice],
    [earlier],
  ]);
});

test("the planning moves to another machine with no checkout to leave", () => {
  const drive = new Drive({ goals: [] }).baseline();
  const { goal } = drive.takeLease({ fence: drive.planFence, sharing: { machine: "there", open: true } });
  expect([goal.machine, "checkoutId" in goal]).toEqual(["there", false]);
});

test("in a plan that is left to the user's sessions, a worker still takes a sync and the changes that were handed in", () => {
  const attended = () => ready().given((_, plan) => Object.assign(plan, { attended: true }));
  expect(owed(attended())).toEqual([]);
  expect(owed(attended().send({ type: "sync", branch: "main", commit: "m", by }))).toEqual(["start G2"]);
  expect(owed(attended().send({ type: "submit", goal: "G1", commit: "h", from: "f", paths: [], by }))).toEqual([
    "start G1",
  ]);
});

test("a sync holds up no check and no review", () => {
  const drive = ready({ goals: apart("A", "B") })
    .work()
    .on("G2")
    .work()
    .check();
  expect(owed(drive.send({ type: "sync", branch: "main", commit: "m", by }))).toEqual([
    "check G1",
    "turn G2",
    "start G3",
  ]);
});

test.each([
  ["handOver", "hand a plan over"],
  ["budget", "change a budget"],
  ["redraft", "change a plan"],
  ["replace", "change a plan"],
  ["sync", "sync a plan"],
  ["followUp", "follow a pull request"],
  ["submit", "hand in changes"],
  ["merge", "merge a plan"],
  ["accept", "accept a draft"],
])("an agent's %s is refused, and named", (type, what) => {
  expect(refusal(() => requireUser({ type, by: "agent", budget: { tokens: 1 } }))).toContain(
    `USER_ONLY: Only the user can ${what}.`,
  );
});

test("a budget that is used up says so if some turns told no figure", () => {
  const pausedFor = (budget) => {
    const drive = ready({ budget }).turn(report("progress")).save();
    return drive.turn(report("progress"), { ...UNKNOWN_USAGE, tokens: 10, cost: 2 }).save().plan.phase.cause.message;
  };
  expect([pausedFor({ tokens: 5 }), pausedFor({ cost: 1 })]).toEqual([
    expect.stringContaining("has used at least 10 tokens"),
    expect.stringContaining("has cost at least $2.00"),
  ]);
});

test("goals can be merged through in the order that they last landed", () => {
  const goals = ["G1", "G2"].map((id) => ({ id, step: { kind: "done" } }));
  const through = (...ids) => mergeableOf({ phase: {}, goals, landed: ids.map((goal) => ({ goal })) }).through;
  expect([through("G1", "G2"), through("G1", "G2", "G1")]).toEqual([
    ["G1", "G2"],
    ["G2", "G1"],
  ]);
});

test("an answer that names both its question and its goal is taken, in any letter case, only if they agree", () => {
  const drive = stuck({ goals: apart("A", "B") });
  const [{ id: questionId }] = questionsOf(drive.plan);
  const answer = (goal) => drive.send({ type: "answer", goal, text: "So.", accept: false, questionId });
  expect(refusal(() => answer("G2"))).toContain("NO_QUESTION: That question is no longer open");
  expect(answer("g1").step).toBe("working");
});

test("the entry of a question says which one it is, while another is open", () => {
  const drive = stuck({ goals: apart("A", "B") })
    .on("G2")
    .turn(report("blocked"))
    .save();
  expect(drive.data("question.asked").about).toEqual(["G2", drive.goal.attempt]);
});

test("a result that only a goal can have is refused for the planning", () => {
  const drive = new Drive({ goals: [] }).baseline().begin();
  expect(refusal(() => drive.open())).toBe(stale("A result that only a goal can have"));
});

test("a planner that fails is tried again up to its bound, and then the user is asked", () => {
  const drive = new Drive({ goals: [], limits: { failures: 2 } }).baseline();
  expect([drive.begin().end(failed()).step, drive.begin().end(failed()).step]).toEqual(["planning", "needs_you"]);
});

test("a plan tells whether a fault or its budget paused it", () => {
  const halted = ready().tell({ type: "halted", code: "GIT_FAILED", message: "No git." });
  const late = ready({ budget: { deadline: { at: 0, asked: "1h" } } });
  const drives = [halted, late, ready().send({ type: "pause", by }), ready()];
  expect(drives.map(({ plan }) => pausedFor(plan))).toEqual(["fault", "budget", null, null]);
});

test("a plan at work can be given a budget, and one that is over its own goes on under any new one", () => {
  expect(ready().send({ type: "budget", budget: { cost: 2 }, by }).plan.budget.cost).toBe(2);
  const late = ready().send({ type: "resume", budget: { deadline: { at: 0, asked: "1h" } }, by });
  expect(late.send({ type: "resume", budget: { cost: 2 }, by }).kinds).toEqual([
    "budget.set",
    "plan.resumed",
    "budget.reached",
  ]);
});

test("a draft that is sent back twice keeps what was asked the first time", () => {
  const drive = new Drive({ draft: true }).send({ type: "replan", text: "First.", by });
  drive
    .given((_, plan) => Object.assign(plan, { phase: { kind: "draft" } }))
    .send({ type: "replan", text: "Second.", by });
  expect(drive.plan.planning.guidance.map(({ text }) => text)).toEqual(["First.", "Second."]);
});

test("how a brief was read is kept with its plan", () => {
  const notices = [{ kind: "ticked", text: "One was done." }];
  const given = newPlan();
  expect(createPlan({ ...given, outline: { ...given.outline, notices } }, 0).plan.briefNotices).toEqual(notices);
});

test("a path that the unconfined planner named takes no other notice's place", () => {
  const drive = new Drive({ goals: [] }).baseline().takeLease({ confinement: { name: "none", problem: "No bwrap." } });
  const { unconfined } = drive.result({ type: "reachedOutside", paths: ["a"] }).plan;
  expect(unconfined.map(({ kind }) => kind)).toEqual(["unconfined", "outside"]);
});

test("the goal that is likely to start next is the first that waits only for this one, and never a sync", () => {
  const goals = [goal("A"), goal("B", { after: ["G3"] }), goal("C", { after: ["G1"] })];
  const after = (drive) => goalAfter(drive.plan, drive.goal)?.id;
  const syncing = ready().takeLease().send({ type: "sync", branch: "main", commit: "m", by });
  expect([ready({ goals }).takeLease(), syncing].map(after)).toEqual(["G3", undefined]);
});
