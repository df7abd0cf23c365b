// Every worker races for each of the primer's slots, as in src/worker/logins/primer.ts. The primer's own turn is left out.

import { HOLD_AFTER } from "../../../src/worker/logins/primer-schedule.ts";
import type { Process } from "../process.ts";
import type { Script } from "../world.ts";
import type { Logins } from "./logins.ts";

export async function* firePrimer({ world, store }: Process, { schedule, primed }: Logins): Script {
  for (let from = world.now - HOLD_AFTER; ; yield world.random.int(1, 4 * world.pace.look)) {
    const slots = schedule?.slots(from, world.now) ?? [];
    from = world.now;
    for (const slot of slots) {
      for (const login of primed) {
        const taken = await store.logins.takeSlot(login, slot.name);
        world.note(taken ? "slot taken" : "slot lost", `${login} ${slot.name}`);
        if (taken) for (const oracle of world.oracles) oracle.primed?.(login, slot);
      }
    }
  }
}
