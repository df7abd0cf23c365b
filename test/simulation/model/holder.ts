// A holder of one plan, and how it sends its results.

import { Failure } from "../../../src/core/errors.ts";
import type { Command, Fence } from "../../../src/core/plan/commands.ts";
import type { Plan } from "../../../src/core/plan/state.ts";
import type { Process } from "../process.ts";
import type { Script, World } from "../world.ts";

export interface Holder {
  world: World;
  process: Process;
  id: string;
  holder: string;
}

export interface Task extends Holder {
  fence: Fence;
  stop: { asked: boolean };
}

/** `basis` is the revision from which the work was owed. Now and then, the result comes again later. */
export async function send(sender: Holder, command: Command, basis?: number): Promise<Plan> {
  const { world, process, id, holder } = sender;
  const { plan } = await process.send(id, command, { holder, basis });
  if (command.type !== "takeLease" && world.fault(0.04)) world.spawn(process, echo(sender, command));
  return plan;
}

async function* echo({ world, process, id, holder }: Holder, command: Command): Script {
  yield world.moment() * world.random.pick([0, 1, 5]);
  await unlessRefused(process.send(id, command, { holder, echo: true }));
}

export function unlessRefused<T>(work: Promise<T>): Promise<T | null> {
  return work.catch((error: unknown) => (error instanceof Failure ? null : Promise.reject(error)));
}
