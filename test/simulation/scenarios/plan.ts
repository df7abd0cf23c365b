// One small plan under fire: faulty agents, workers that crash and freeze, and a user who does anything at any step.

import { keepWorkers, strikeOften } from "../model/faults.ts";
import { Logins } from "../model/logins.ts";
import { addPlan } from "../model/outlines.ts";
import { meddle } from "../model/user.ts";
import { afterChanges, type Script, type World } from "../world.ts";
import { finish } from "./ending.ts";

export const pace = { effect: 2000, look: 2000, lease: 12_000 };

export async function run(world: World): Promise<void> {
  const { random } = world;
  world.mischief = random.pick([0.05, 0.2, 0.4, 0.8]);
  if (random.chance(0.15)) world.poison = random.pick(["save", "check", "merge", "merge"]);
  if (random.chance(0.1)) world.logins = new Logins(world, null, 0);
  const id = await addPlan(world, 0.04);
  world.spawn(null, keepWorkers(world, random.int(1, 3)));

  const scripts = [meddle(world, id, random.int(0, 12)), strikeOften(world, random.int(0, 5)), troubleLogins(world)];
  let left = scripts.length;
  const counted = async function* (script: Script): Script {
    yield* script;
    left--;
  };
  for (const script of scripts) world.spawn(null, counted(script));
  await world.runUntil("the faults are over", () => left === 0, 20_000);
  await finish(world, 20_000);
}

async function* troubleLogins(world: World): Script {
  for (let left = world.logins ? 3 : 0; left > 0; left--) {
    yield* afterChanges(world, 15);
    world.logins?.trouble(20_000);
  }
}
