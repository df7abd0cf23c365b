// Edges of who holds a goal, of what only the user may do, and of what can be merged.

import { expect, test } from "vitest";
import { mergeableOf } from "../../../src/core/plan/mergeable.ts";
import { next } from "../../../src/core/plan/next.ts";
import { requireUser } from "../../../src/core/plan/user-only.ts";
import { UNKNOWN_USAGE } from "../../../src/core/turn-outcome.ts";
import { Drive, ready, report } from "../plan-driver.ts";
import { apart, refusal } from "../plans.ts";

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
