// Removes the checkout of a deleted chat. It takes the chat's lease first, so no holder can be making one meanwhile.

import { setTimeout as sleep } from "node:timers/promises";
import { erasePool } from "../../checkouts/pool.ts";
import type { Session } from "../../core/chat/state.ts";
import { messageOf } from "../../core/errors.ts";
import { asHolder } from "../holder.ts";
import type { Host } from "../host.ts";

/** The pause between two tries doubles. */
const RETRY_MS = { first: 250, longest: 10 * 60_000 };

/** Tries until it is done, or `stop` aborts. Rejects with LEASE_HELD if a live worker has the chat. */
export function eraseChat(host: Host, { id, settings }: Session, stop: AbortSignal): Promise<void> {
  const { sessions } = host.store;
  return asHolder(host, settings.limits.leaseSeconds, async ({ holder }) => {
    const { epoch } = (await sessions.commit(id, { type: "takeLease", holder })).session;
    for (let pause = RETRY_MS.first; !stop.aborted; pause = Math.min(pause * 2, RETRY_MS.longest)) {
      const problem = await erasePool(host.home, id).then((gone) => (gone ? null : "It is in use."), messageOf);
      if (problem === null) {
        await sessions.commit(id, { type: "erased", epoch });
        break;
      }
      host.progress(`The checkout of the deleted ${id} could not be removed yet. ${problem}`);
      await sleep(pause, undefined, { signal: stop }).catch(() => {});
    }
    await sessions.commit(id, { type: "release", epoch });
  });
}
