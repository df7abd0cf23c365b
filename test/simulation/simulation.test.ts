// Runs the simulation's first seeds, and sees that they reach what they are meant to test.

import { join } from "node:path";
import { execaNode } from "execa";
import { expect, test } from "vitest";

const LONG = 30 * 60_000;

const simulate = (...args: string[]) => execaNode(join(import.meta.dirname, "run.mjs"), args);

async function expectToReach(kinds: string, ...args: string[]): Promise<void> {
  const tally = JSON.parse((await simulate(...args, "--json")).stdout);
  expect(kinds.split(/,\s*/).filter((kind) => !tally[kind])).toEqual([]);
}

test("2,000 plans keep every promise through crashes, freezes, faulty agents and steering", { timeout: LONG }, () =>
  expectToReach(
    `plan.done, plan.proposed, plan.edited, plan.questioned, plan.replaced, plan.halted, plan.cancelled, budget.reached,
    steer.add, steer.adopt, steer.split, steer.reorder, steer.reword, steer.criterion, steer.check, steer.drop,
    steer.retry, steer.revise, steer.refused, message.arrived, message.unread, goal.merged, goal.conflicted,
    goal.ruled, goal.reset, role.passed, baseline.red, final.failed, lease.takeover, crash before commit,
    crash after commit, worker freeze, key repeated, LEASE_LOST, LEASE_HELD, STALE_RESULT, BAD_CALL, run on base,
    failed without the change, passed without the change, test lost, hint, changes landed, main synced cleanly,
    main synced by an owner, own branch synced cleanly, own branch synced by an owner`,
    ...["--seeds", "2000"],
  ),
);

test("weeks with limits, holds and both clock changes keep every promise", { timeout: LONG }, () =>
  expectToReach(
    `heard limited, heard signed_out, heard overloaded, login tried, login busy, login overdue, goal.waiting,
    budget.reached, slot taken, slot lost, lease.takeover, plan.done`,
    ...["--scenario", "week", "--seeds", "16"],
  ),
);

test(
  "weeks of outages, limits and full sessions end with no question that a retry would settle",
  { timeout: LONG },
  () =>
    expectToReach("heard overloaded, heard limited, session full, plan.done", "--scenario", "outages", "--seeds", "4"),
);

test("work items keep every promise with two workers, through kills, freezes and lost writes", { timeout: LONG }, () =>
  expectToReach(
    `issue taken, item opened, item chase, item address, item sync, item stopped, item refused, item merged, item closed,
    item gives answer, item gives resume, item gives followUp at the bound, item worker killed, item worker frozen,
    item taken over, item LEASE_LOST, write lost, write unanswered`,
    ...["--scenario", "items", "--seeds", "200"],
  ),
);

test("a seed repeats its run exactly, and another seed does not", async () => {
  const [first, again, other] = await Promise.all(["7", "7", "8"].map((seed) => simulate("--seed", seed)));
  expect(first?.stdout).toContain("turn.started");
  expect(again?.stdout).toBe(first?.stdout);
  expect(other?.stdout).not.toBe(first?.stdout);
});
