// A week of plans on two logins, with limits, sign-outs, a reserve and holds, across a change of daylight saving time.

import type { PrimerConfig } from "../../../src/config/schema.ts";
import { HOUR, MINUTE } from "../../../src/core/time.ts";
import { PrimerSchedule } from "../../../src/worker/logins/primer-schedule.ts";
import { keepWorkers, strike } from "../model/faults.ts";
import { Logins, WEEK } from "../model/logins.ts";
import { addPlan } from "../model/outlines.ts";
import { firePrimer } from "../model/primer.ts";
import { oblige } from "../model/user.ts";
import { holdsOracle } from "../oracles/holds.ts";
import { Process } from "../process.ts";
import type { Script, World } from "../world.ts";
import { finish } from "./ending.ts";

export const pace = { effect: 20 * MINUTE, look: 90 * MINUTE, lease: 6 * HOUR };

/** The day on which the clocks change, and a local time that they skip or show twice. */
const CHANGES = [
  { timeZone: "Europe/Prague", day: "2026-03-29", odd: "02:30" },
  { timeZone: "Europe/Prague", day: "2026-10-25", odd: "02:30" },
  { timeZone: "America/New_York", day: "2026-03-08", odd: "02:30" },
  { timeZone: "America/New_York", day: "2026-11-01", odd: "01:30" },
];

export async function run(world: World, seed: number): Promise<void> {
  const { random } = world;
  const { timeZone, day, odd } = CHANGES[seed % CHANGES.length] as (typeof CHANGES)[number];
  world.now = Date.parse(day) - random.int(36, 96) * HOUR;
  const primer: PrimerConfig = {
    agents: random.pick([["a"], ["a", "b"]]),
    timeZone,
    times: [odd, ...random.some(["00:01", "06:00", "11:00", "16:00", "23:58"], 0.6)],
    quiet: random.pick([[], ["04:00-08:00"], ["23:00-05:00"], ["00:30-06:00", "12:00-13:00"]]),
  };
  world.report.trace?.(JSON.stringify(primer));
  const logins = new Logins(world, new PrimerSchedule(primer), random.pick([0.002, 0.03]));
  world.logins = logins;
  world.oracles.push(holdsOracle(world, primer));
  world.mischief = random.pick([0.1, 0.3]);
  // One limit outlasts the login's longest window, so that only a question can end the wait.
  if (random.chance(0.15) || seed % 7 === 0) logins.vendor("second").limitedUntil = Number.MAX_SAFE_INTEGER;

  const often = async function* (most: number, act: () => unknown): Script {
    for (yield random.int(1, most); world.faults; yield random.int(1, most)) await act();
  };
  const lookIn = async (): Promise<void> => {
    await logins.mend(new Process(world));
    for (const id of world.plans.keys()) await oblige(world, id);
  };
  const addPlans = async (): Promise<void> => {
    for (let left = random.int(1, 2); left > 0; left--) await addPlan(world, 0.2);
  };
  world.spawn(null, keepWorkers(world, random.int(2, 3)));
  // With one process that never fails, no slot may be missed.
  world.spawn(null, firePrimer(new Process(world), logins));
  world.spawn(null, often(40 * HOUR, addPlans));
  world.spawn(
    null,
    often(16 * HOUR, () => logins.trouble(5 * HOUR)),
  );
  world.spawn(
    null,
    often(24 * HOUR, () => strike(world)),
  );
  world.spawn(null, often(36 * HOUR, lookIn));

  const end = world.now + WEEK;
  await world.runUntil("the week is over", () => world.now >= end, 200_000);
  await finish(world, 200_000);
}
