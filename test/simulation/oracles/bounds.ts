// Every loop ends, and no token is spent without a reason: limits, budgets, and no turn while paused.

import assert from "node:assert/strict";
import type { Goal } from "../../../src/core/plan/state.ts";
import type { World } from "../world.ts";
import { accepted, type Commit, entryIn, everyGoal, goalIn, keyOf, type Oracle, sentBack } from "./oracle.ts";

const fresh = () => ({ turns: 0, arbitrations: 0, rounds: 0, failedChecks: 0 });
const failuresOf = (goal: Goal): number => Object.values(goal.roles).reduce((sum, seat) => sum + seat.failures, 0);

export function boundsOracle(world: World): Oracle {
  const allowances = new Map<string, ReturnType<typeof fresh>>();
  const spending = new Map<string, { tokens: number; cost: number; repairs: number }>();

  function checkGoal(commit: Commit, was: Goal, goal: Goal): void {
    const { plan } = commit.after;
    const { limits } = plan.settings;
    const command = accepted(commit);
    const key = keyOf(plan, goal.id);
    if (sentBack(commit, goal.id)) allowances.delete(key);
    const used = entryIn(allowances, key, fresh);
    const own = command && "fence" in command && command.fence?.goal === goal.id ? command : null;

    if (own?.type === "turnStarted") assert(++used.turns <= limits.turns, `${goal.id} got a turn past its bound.`);
    if (command?.type === "takeLease" && command.goal === null && was.lease) {
      if (!was.turn) used.turns++;
      if (!was.turn?.stop) assert(failuresOf(goal) <= failuresOf(was), `A crash counted as a failure of ${goal.id}.`);
    }
    if (command?.type === "takeLease" && command.goal === goal.id) {
      assert(used.turns <= limits.turns, `${goal.id} goes on after its crashes used up its turns.`);
    }
    const refused = own?.type === "turnEnded" && own.outcome.kind === "failed" && own.outcome.reason;
    if ((refused === "limited" || refused === "signed_out") && !was.turn?.call && was.turn?.stop?.kind !== "failed") {
      used.turns = Math.max(0, used.turns - 1);
      const untouched = [{ ...was.counters, turns: Math.max(0, was.counters.turns - 1) }, was.roles];
      assert.deepEqual([goal.counters, goal.roles], untouched, `A limit spent a counter of ${goal.id}.`);
    }
    const role = was.turn?.role;
    const mostBackoffs = role && limits.backoffs * plan.settings.roles[role].length;
    if (refused === "overloaded" && !was.turn?.call && !was.turn?.stop && was.roles[role].backoffs < mostBackoffs) {
      used.turns = Math.max(0, used.turns - 1);
      assert.equal(failuresOf(goal), failuresOf(was), `An outage counted as a failure of ${goal.id}.`);
      assert.equal(goal.roles[role].backoffs, was.roles[role].backoffs + 1, `An outage of ${goal.id} was not counted.`);
    }
    if (own?.type === "saved" && was.step.kind === "saving" && was.step.end.kind === "interrupted") {
      assert(goal.counters.idleTurns <= was.counters.idleTurns, `An interrupted turn of ${goal.id} counted as idle.`);
    }

    for (const { kind, data } of commit.entries.filter((entry) => entry.goal === goal.id)) {
      if (kind === "goal.reviewed" && data.verdict === "revise") used.rounds++;
      if (kind === "checks.failed" || (kind === "goal.conflicted" && own?.type === "merged")) used.failedChecks++;
      if (kind === "checks.passed") used.failedChecks = 0;
      if (kind === "goal.ruled")
        Object.assign(used, { arbitrations: used.arbitrations + 1, rounds: 0, failedChecks: 0 });
    }
    for (const counter of ["rounds", "failedChecks", "arbitrations"] as const) {
      assert(used[counter] <= limits[counter], `${goal.id} passed its bound on ${counter}.`);
    }
  }

  return {
    commit(commit): void {
      const { plan: before } = commit.before;
      const { plan } = commit.after;
      const command = accepted(commit);
      if (!command || plan.edition !== before.edition) return;
      for (const goal of everyGoal(plan)) checkGoal(commit, goalIn(before, goal.id) ?? goal, goal);

      const spent = entryIn(spending, keyOf(plan), () => ({ tokens: 0, cost: 0, repairs: 0 }));
      if (command.type === "turnEnded") {
        spent.tokens += command.usage.tokens ?? 0;
        spent.cost += command.usage.cost ?? 0;
      }
      if (command.type === "finished") spent.repairs += plan.goals.length - before.goals.length;
      assert(spent.repairs <= 1, "A second repair goal was added without the user.");
      if (command.type !== "turnStarted") return;
      const { tokens, cost, deadline } = before.budget;
      assert.equal(before.phase.kind, "active", `A turn started while the plan was ${before.phase.kind}.`);
      assert(spent.tokens < (tokens ?? Infinity) && spent.cost < (cost ?? Infinity), "A turn started over budget.");
      assert(world.now < (deadline?.at ?? Infinity), "A turn started after the plan's time was up.");
    },
  };
}
