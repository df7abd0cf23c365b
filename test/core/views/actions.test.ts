// What a plan's status offers the user is what the rules accept, and only from the user.

import fc from "fast-check";
import { expect, test } from "vitest";
import { Failure } from "../../../src/core/errors.ts";
import { decide } from "../../../src/core/plan/decide.ts";
import { mergeablePartOf } from "../../../src/core/plan/mergeable.ts";
import { MAX_GOALS } from "../../../src/core/plan/outline.ts";
import type { Plan } from "../../../src/core/plan/state.ts";
import { GOAL_STEERS } from "../../../src/core/steering/offers.ts";
import type { Steer } from "../../../src/core/steering/schema.ts";
import { ACTIONS, type Action, viewPlan } from "../../../src/core/views/status.ts";
import { Drive, ready, report, SIGN_IN, wait } from "../plan-driver.ts";
import { apart } from "../plans.ts";
import { SamplePlan } from "../sample-plan.ts";

const by = "user";
const MOVES: Record<string, (drive: Drive) => unknown> = {
  accept: (drive) => drive.send({ type: "accept", by }).baseline().publish(),
  pause: (drive) => drive.send({ type: "pause", by }),
  resume: (drive) => drive.send({ type: "resume", by }),
  cancel: (drive) => drive.send({ type: "cancel", by }),
  other: (drive) => drive.on(drive.id === "G1" ? "G2" : "G1"),
  finish: (drive) => drive.finish().publish(),
  final: (drive) => drive.final(),
  block: (drive) => drive.turn(report("blocked")).save(),
  answer: (drive) => drive.answer("So.", drive.id),
  signOut: (drive) => wait(drive, { [drive.id]: SIGN_IN }),
  revise: (drive) => drive.send({ type: "steer", steer: { kind: "revise", goal: drive.id }, reason: "So.", by }),
};

function isAccepted(attempt: () => unknown): boolean {
  try {
    attempt();
    return true;
  } catch (error) {
    if (error instanceof Failure) return false;
    throw error;
  }
}

function canTake(plan: Plan, type: Action): boolean {
  const goals = [undefined, ...plan.goals.map(({ id }) => id)];
  if (type === "merge") return goals.some((through) => isAccepted(() => mergeablePartOf(plan, through)));
  return goals.some((goal = null) => isAccepted(() => decide(plan, { type, goal, text: "So.", accept: false, by }, 1)));
}

test("each listed action is accepted, and a merge or an accept that would be is listed", () => {
  const seen = new Set<Action>();
  const moves = fc.array(fc.constantFrom(...Object.keys(MOVES), "accept", "finish", "finish"), { size: "medium" });
  fc.assert(
    fc.property(moves, fc.boolean(), fc.boolean(), (names, driven, two) => {
      const drive = new Drive({ goals: two ? apart("A", "B") : apart("A"), draft: true, roles: { arbiter: [] } });
      for (const name of names) {
        isAccepted(() => MOVES[name](drive));
        const { actions } = viewPlan({ plan: drive.plan, revision: 1, driven });
        expect(actions.filter((action) => !canTake(drive.plan, action))).toEqual([]);
        for (const action of ["merge", "accept"] as const)
          expect(actions.includes(action)).toBe(canTake(drive.plan, action));
        for (const action of actions) seen.add(action);
      }
    }),
    { numRuns: 200 },
  );
  expect(seen).toEqual(new Set(ACTIONS));
});

const PARTS = ["One", "Two"].map((title) => ({
  title,
  objective: "",
  criteria: [{ text: "So.", check: null }],
  after: null,
}));

/** A steer of this kind whose arguments fit any plan. */
function steerOf(kind: string, goal: string): Steer {
  const parts = { add: { goals: PARTS.slice(1) }, split: { into: PARTS }, reorder: { goals: [goal], after: [] } }[kind];
  return { kind, goal, title: "New", text: "So.", command: "new", fresh: true, ...parts } as Steer;
}

/** Gives all that is offered. */
function expectOffersToBeWhatIsAccepted(plan: Plan): string[] {
  const takes = (kind: string, goal: string): boolean =>
    !decide(plan, { type: "steer", steer: steerOf(kind, goal), reason: "So.", by }, 1).refusal;
  const { steers, mergeable, goals } = viewPlan({ plan, revision: 1, driven: true });
  expect(steers).toEqual(["add", "check"].filter((kind) => takes(kind, "")));
  expect(mergeable.whole).toBe(isAccepted(() => mergeablePartOf(plan, undefined)));
  for (const { id, steers, takesMessages } of goals.slice(0, 6)) {
    expect(steers).toEqual(GOAL_STEERS.filter((kind) => takes(kind, id)));
    const say = { type: "say", goal: id, text: "So.", delivery: "queue", by } as const;
    expect(takesMessages).toBe(isAccepted(() => decide(plan, say, 1)));
    expect(mergeable.through.includes(id)).toBe(isAccepted(() => mergeablePartOf(plan, id)));
  }
  return [...steers, ...goals.flatMap((goal) => goal.steers), ...(mergeable.whole ? ["whole"] : [])];
}

test("the steers, messages and merges that are offered are just those that are accepted", () => {
  const seen = new Set<string>();
  const steering = ["drop", "split", "retry"].map(
    (kind) => (drive: Drive) => drive.send({ type: "steer", steer: steerOf(kind, drive.id), reason: "So.", by }),
  );
  const move = fc.constantFrom(...Object.values(MOVES), ...steering, MOVES.accept, MOVES.finish, MOVES.finish);
  const toTheEnd = [MOVES.accept, MOVES.finish, MOVES.final];
  fc.assert(
    fc.property(fc.array(move, { maxLength: 20 }), fc.boolean(), (moves, two) => {
      const drive = new Drive({ goals: two ? apart("A", "B") : apart("A"), draft: true, roles: { arbiter: [] } });
      for (const move of moves) {
        isAccepted(() => move(drive));
        for (const offer of expectOffersToBeWhatIsAccepted(drive.plan)) seen.add(offer);
      }
    }),
    { numRuns: 100, examples: [[toTheEnd, false]] },
  );
  expect(seen).toEqual(new Set([...GOAL_STEERS, "add", "check", "whole"]));
});

test.each([
  ["is with the planner", 0, "check"],
  ["has room for one more goal", MAX_GOALS - 1, "split"],
  ["is full", MAX_GOALS, "add"],
])("a plan that %s offers no steer that it would refuse", (_, length, refused) => {
  const { plan } = new SamplePlan({ goals: apart(...Array.from({ length }, (_, n) => `Goal ${n}`)) });
  expect(expectOffersToBeWhatIsAccepted(plan)).not.toContain(refused);
});

test("the goals to merge through are in the order they last landed", () => {
  const { plan } = new SamplePlan({ goals: apart("A", "B") }).land("G1").land("G2").land("G1");
  expect(viewPlan({ plan, revision: 1, driven: true }).mergeable).toEqual({ whole: false, through: ["G2", "G1"] });
});

test.each([
  [{ type: "accept" }, "accept a draft"],
  [{ type: "resume", budget: {} }, "resume a plan"],
  [{ type: "resume", budget: { cost: 9 } }, "change a budget"],
  [{ type: "pause" }, "pause a plan"],
  [{ type: "cancel" }, "cancel a plan"],
  [{ type: "replan", text: "So." }, "change a plan"],
  [{ type: "say", goal: "G1", text: "So.", delivery: "inbox" }, "talk to a goal"],
  [{ type: "note", text: "So." }, "write in the ledger"],
  [{ type: "answer", goal: null, text: "yes", accept: true }, "answer a question"],
  [{ type: "releaseClaims", goal: null }, "release a claim"],
] as const)("an agent's %j is refused", (command, what) => {
  const message = `Only the user can ${what}. If you are blocked, say so with your steadyhand tool.`;
  expect(() => ready().send({ ...command, by: "agent" })).toThrow(
    expect.objectContaining({ code: "USER_ONLY", message }),
  );
});
