// What happens to workers: they die at once or around a commit, freeze, or are told to stop. Each is started again.

import { afterChanges, type Script, type World } from "../world.ts";
import { startWorker } from "./worker.ts";

export async function strike(world: World): Promise<void> {
  const { random, workers, pace } = world;
  const busy = workers.filter(({ driving, dead }) => driving.size > 0 && !dead);
  const process = random.pick(busy.length > 0 ? busy : workers);
  const fault = random.weighted({ kill: 3, doom: 3, freeze: 3, stop: 1 });
  world.note(`worker ${fault}`, `#${workers.indexOf(process)}`);
  if (fault === "kill") process.dead = true;
  if (fault === "doom") process.doom = random.pick(["before commit", "after commit"]);
  if (fault === "freeze") process.frozenUntil = world.now + random.int(pace.lease / 2, pace.lease * 2);
  if (fault === "stop") process.stopping = true;
  for (const id of process.driving) await world.inspect(id);
}

export async function* strikeOften(world: World, strikes: number): Script {
  for (let left = strikes; left > 0; left--) {
    yield* afterChanges(world, world.random.pick([4, 20]));
    await strike(world);
  }
}

export async function* keepWorkers(world: World, count: number): Script {
  for (; ; yield world.pace.look) {
    for (let index = 0; index < count; index++) {
      if (world.workers[index]?.dead !== false) world.workers[index] = startWorker(world);
    }
  }
}
