// What a plan's status offers the user is what the rules accept, and only from the user.

import fc from "fast-check";
import { expect, test } from "vitest";
import { Failure } from "../../../src/core/errors.ts";
import { decide } from "../../../src/core/plan/decide.ts";
import { mergeablePartOf } from "../../../src/core/plan/mergeable.ts";
import type { Plan } from "../../../src/core/plan/state.ts";
import { ACTIONS, type Action, viewPlan } from "../../../src/core/views/status.ts";
import { Drive, ready, report, SIGN_IN, wait } from "../plan-driver.ts";
import { apart } from "../plans.ts";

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
