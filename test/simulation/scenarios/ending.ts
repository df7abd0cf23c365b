// How every scenario ends: once faults stop each plan ends or asks, and with good agents it is finished.

import assert from "node:assert/strict";
import { isFinished } from "../../../src/core/plan/find-goals.ts";
import { hasWork } from "../../../src/core/plan/next.ts";
import { viewPlan } from "../../../src/core/views/status.ts";
import { oblige } from "../model/user.ts";
import { Process } from "../process.ts";
import type { World } from "../world.ts";

const MOST_ANSWERS = 25;

async function settle(world: World, mostSteps: number): Promise<void> {
  const idle = (): boolean =>
    world.workers.every(({ dead, driving }) => dead || driving.size === 0) &&
    [...world.plans.values()].every(({ plan }) => !hasWork(plan));
  await world.runUntil("every plan has ended or asks", idle, mostSteps);
  for (const id of world.plans.keys()) {
    const { plan, revision, driven } = await world.inspect(id);
    const { status } = viewPlan({ plan, revision, driven });
    assert(["done", "cancelled", "needs_you", "paused", "draft"].includes(status), `${id} was left ${status}.`);
  }
}

export async function finish(world: World, mostSteps: number): Promise<void> {
  world.faults = false;
  for (const worker of world.workers) worker.doom = null;
  world.note("faults stop");
  await settle(world, mostSteps);

  world.mischief = 0;
  world.note("agents behave");
  const open = (): string[] => [...world.plans].flatMap(([id, { plan }]) => (isFinished(plan) ? [] : id));
  for (let answers = 0; open().length > 0; answers++) {
    assert(answers < MOST_ANSWERS, `${open()} is not done, with good agents and ${MOST_ANSWERS} rounds of answers.`);
    await world.logins?.mend(new Process(world));
    for (const id of open()) await oblige(world, id);
    const noticed = world.now + 2 * world.pace.look;
    await world.runUntil("the workers have looked", () => world.now >= noticed, mostSteps);
    await settle(world, mostSteps);
  }
  for (const { plan } of world.plans.values()) {
    if (plan.phase.kind !== "done") continue;
    assert.equal(world.repo.branches.get(plan.branch.name), plan.tip, `${plan.id} is done, and its branch is behind.`);
  }
  for (const oracle of world.oracles) await oracle.end?.();
}
