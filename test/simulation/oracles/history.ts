// Nothing acknowledged is lost: revisions have no gap, a refusal changes nothing, and a key repeats safely.

import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { hasCode } from "../../../src/core/errors.ts";
import type { Plan } from "../../../src/core/plan/state.ts";
import { Crash, Process } from "../process.ts";
import type { World } from "../world.ts";
import { type Commit, entryIn, type Oracle } from "./oracle.ts";

/** As JSON, which is how state is stored. */
function isSame(one: unknown, other: unknown): boolean {
  const stored = (value: unknown): unknown => JSON.parse(JSON.stringify(value));
  return one === other || isDeepStrictEqual(stored(one), stored(other));
}

function assertSame(one: unknown, other: unknown, message: string): void {
  assert(isSame(one, other), message);
}

/** A refused call is counted against its turn. */
function withoutTurns(plan: Plan): unknown {
  return [plan.planning, ...plan.goals]
    .map((goal): unknown => ({ ...goal, turn: goal?.turn && { ...goal.turn, refusedCalls: 0, stop: null } }))
    .concat({ ...plan, goals: null, planning: null, phase: null });
}

/** Or a command's cost would grow with the plan. A goal that the command names may be written anyway. */
function assertOnlyChangesWritten({ command, before, after, written }: Commit): void {
  const named = JSON.stringify(command).toUpperCase();
  for (const position of written) {
    const [was, goal] = [before.plan.goals[position], after.plan.goals[position]];
    if (!was || named.includes(`"${goal?.id}"`)) continue;
    assert(!isSame(goal, was), `${command.type} wrote ${goal?.id} again, with no change.`);
  }
}

export function historyOracle(world: World): Oracle {
  const ledgers = new Map<string, string[]>();
  const acknowledged = new Map<string, Plan>();
  const keys = new Map<string, { command: string; revision: number }>();
  return {
    commit(commit): void {
      const { id, command, key, before, after, receipt, error, entries } = commit;
      assertOnlyChangesWritten(commit);
      const made = after.revision - before.revision;
      assert.equal(made, Number(entries.length > 0), "A command makes one revision if it has entries, and else none.");
      entryIn(ledgers, id, () => []).push(...entries.map(({ kind, text }) => `${after.revision} ${kind} ${text}`));

      if (receipt) {
        acknowledged.set(id, receipt.plan);
        if (!receipt.repeated) assert.equal(receipt.revision, after.revision, "The receipt names another revision.");
        assertSame(after.plan, receipt.plan, "What was stored is not what was acknowledged.");
      } else if (made > 0) {
        assert(!(error instanceof Crash), "A command that was cut short left a revision.");
        assert.match(entries[0]?.kind ?? "", /^(steer|call)\.refused$/, "A refusal left a revision.");
        const [now, then] = [after.plan, before.plan].map((plan) =>
          command.type === "steer" ? plan : withoutTurns(plan),
        );
        assertSame(now, then, "A refusal changed the plan.");
        acknowledged.set(id, after.plan);
      }

      if (key === undefined || error instanceof Crash) return;
      const first = keys.get(key);
      if (!first) {
        assert(!receipt?.repeated && !hasCode(error, "KEY_REUSED"), "A key was bound by a command that failed.");
        if (receipt) keys.set(key, { command: JSON.stringify(command), revision: receipt.revision });
      } else if (first.command === JSON.stringify(command)) {
        assert(made === 0 && receipt?.revision === first.revision, "A repeated key did not give the first result.");
        world.note("key repeated");
      } else {
        const refusal = "by" in command && command.by === "agent" ? "USER_ONLY" : "KEY_REUSED";
        assert(hasCode(error, refusal), "A key was taken for another command.");
      }
    },

    async end(): Promise<void> {
      const { plans, ledger } = new Process(world).store;
      for (const [id, expected] of ledgers) {
        const { plan, revision } = await plans.read(id);
        assertSame(plan, acknowledged.get(id), "What was stored is not what was acknowledged.");
        const found: string[] = [];
        for await (const entry of ledger.entries(id, 1, revision))
          found.push(`${entry.revision} ${entry.kind} ${entry.text}`);
        assertSame(found, expected, "The ledger is not what was acknowledged.");
      }
    },
  };
}
