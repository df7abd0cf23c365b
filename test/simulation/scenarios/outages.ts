// A week of good agents under the default limits, whose providers go down and set limits, and whose sessions fill up.
// None of that may become a question.

import assert from "node:assert/strict";
import { DEFAULT_LIMITS } from "../../../src/core/plan/settings.ts";
import { HOUR, MINUTE, SECOND } from "../../../src/core/time.ts";
import { keepWorkers } from "../model/faults.ts";
import { Logins, WEEK } from "../model/logins.ts";
import { addPlan } from "../model/outlines.ts";
import { oblige } from "../model/user.ts";
import type { Script, World } from "../world.ts";
import { finish } from "./ending.ts";

export const pace = { effect: 10 * SECOND, look: MINUTE, lease: 6 * HOUR };

const SETTLED_BY_A_RETRY = /failed \d+ turns? in a row|used all of its/;

export async function run(world: World): Promise<void> {
  const { random } = world;
  const logins = new Logins(world, null, 0);
  const vendors = [...logins.vendors.values()];
  world.logins = logins;
  world.faults = false;
  const filled = new Set<string>();
  world.oracles.push({
    commit({ entries, after: { plan } }): void {
      for (const { kind, goal, text, data } of entries) {
        if (kind === "question.asked" || kind === "goal.disputed") assert.doesNotMatch(text, SETTLED_BY_A_RETRY);
        // Once for each goal: a session that is full from its start is a fault that no retry mends.
        if (kind !== "session.opened" || filled.has(`${plan.id} ${goal}`) || !random.chance(0.4)) continue;
        filled.add(`${plan.id} ${goal}`);
        world.fullSessions.add(data.id);
      }
    },
  });

  const end = world.now + WEEK;
  const nights = async function* (): Script {
    while (world.now < end) {
      const id = await addPlan(world, 0, DEFAULT_LIMITS);
      await oblige(world, id);
      yield random.int(1, 2 * MINUTE);
      for (const vendor of random.pick([vendors, [random.pick(vendors)]])) {
        if (random.chance(0.7)) vendor.downUntil = world.now + random.pick([2 * MINUTE, 30 * MINUTE]);
        else vendor.limitedUntil = world.now + random.int(MINUTE, 5 * HOUR);
      }
      yield random.int(7 * HOUR, 12 * HOUR);
    }
  };
  world.spawn(null, keepWorkers(world, 1));
  world.spawn(null, nights());
  await world.runUntil("the week is over", () => world.now >= end, 200_000);
  await finish(world, 200_000);
}
