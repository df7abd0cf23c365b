// Deletes a chat. What was said goes at once; a worker stops its agent and removes its checkout, also after a crash.

import { Wakeup } from "../../store/watch.ts";
import { isChatOf } from "../../worker/scheduling/find-work.ts";
import type { LongRunning } from "../process/long-running.ts";

const WAIT_MS = 20_000;

/** False if the checkout is still there: on another machine, or held by a process that has not ended yet. */
export async function deleteChat({ context, store, worker, changes, stop }: LongRunning, id: string): Promise<boolean> {
  let { session } = await store.sessions.commit(id, { type: "delete" });
  if (session.deleted === "erased" || !isChatOf(context.home, session)) return session.deleted === "erased";
  worker.chat(id, changes);
  const wakeup = new Wakeup();
  const unlisten = changes.listen(wakeup.wake);
  try {
    for (const end = performance.now() + WAIT_MS; performance.now() < end && !stop.aborted; await wakeup.wait(1000)) {
      ({ session } = await store.sessions.read(id));
      if (session.deleted === "erased") return true;
    }
    return false;
  } finally {
    unlisten();
  }
}
