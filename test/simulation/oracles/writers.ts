// One writer: a live holder is never replaced, a replaced one never writes, and a result counts once.

import assert from "node:assert/strict";
import { hasCode } from "../../../src/core/errors.ts";
import type { Fence } from "../../../src/core/plan/commands.ts";
import type { World } from "../world.ts";
import { accepted, entryIn, everyGoal, goalIn, type Oracle } from "./oracle.ts";

const ONCE = ["turnStarted", "turnEnded", "saved", "checked", "merged", "combined"];

export function writersOracle(world: World): Oracle {
  /** By plan: who drives it, and the last epoch at which it was given the plan and each goal. */
  const plans = new Map<string, { driver: string | null; epochs: Map<string | null, number>; highest: number }>();
  const of = (id: string) => entryIn(plans, id, () => ({ driver: null, epochs: new Map(), highest: 0 }));

  function checkWriter(id: string, holder: string | undefined, fence: Fence): void {
    const { driver, epochs } = of(id);
    assert(holder === driver && epochs.get(fence.goal) === fence.epoch, `${holder} wrote after it was replaced.`);
  }

  return {
    wrote: ({ id, holder, fence }) => checkWriter(id, holder, fence),
    commit(commit): void {
      const { id, holder, command, before, after, error, basis, echo } = commit;
      const rights = of(id);
      if ("fence" in command && command.fence && (commit.receipt || after.revision > before.revision)) {
        checkWriter(id, holder, command.fence);
      }
      assert(!(echo && commit.receipt && ONCE.includes(command.type)), `A repeated ${command.type} counted twice.`);
      if (commit.receipt && "attempt" in command) {
        assert.equal(command.attempt, goalIn(before.plan, command.fence.goal)?.attempt, "A late result counted.");
      }
      // Nothing has changed since this work was owed, so it would be owed and refused again, for ever.
      const late = before.plan.budget.deadline !== null && world.now >= before.plan.budget.deadline.at;
      const spins = hasCode(error, "STALE_RESULT") && basis === before.revision && !late;
      assert(!spins, `Owed work was refused as stale: ${error?.message}`);
      if (hasCode(error, "LEASE_HELD")) assert(world.isLive(rights.driver ?? ""), "A lease is kept for a dead holder.");

      const done = accepted(commit);
      if (done?.type === "takeLease") {
        assert(after.plan.epoch > rights.highest, "An epoch was given twice.");
        if (done.goal === null) {
          assert(!world.isLive(rights.driver ?? ""), `${holder} took the plan from ${rights.driver}, which is alive.`);
          rights.driver = done.holder;
          rights.epochs.clear();
        }
        rights.highest = after.plan.epoch;
        rights.epochs.set(done.goal, after.plan.epoch);
      }
      if (done?.type === "release") rights.epochs.delete(done.fence.goal);
      if (done?.type === "replace" || (done?.type === "release" && done.fence.goal === null)) {
        rights.driver = null;
        rights.epochs.clear();
      }
      for (const goal of everyGoal(after.plan)) {
        assert(!goal.lease || goal.lease.holder === rights.driver, `${goal.id} is held by one that has left.`);
        assert(!goal.turn || goal.lease, `${goal.id} has a turn and no holder.`);
      }
    },
  };
}
