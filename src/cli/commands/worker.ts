// worker: stays, and drives every plan that needs it.

import { currentContext } from "../../app/process/context.ts";
import { keepDelivering } from "../../notify/deliver.ts";
import { databaseUrl } from "../../system/shared-store.ts";
import { runUntilStopped } from "../long-running.ts";

export function worker({ clone }: { clone?: string[] }): Promise<void> {
  const context = currentContext();
  // Alone, the files of a turn that is cut short are there when it starts again. Among others, its work would move.
  const drainsOn: NodeJS.Signals[] = databaseUrl() ? ["SIGTERM", "SIGUSR2"] : ["SIGUSR2"];
  return runUntilStopped(context, { drainsOn, chats: false, clone, output: process.stdout }, async (runtime) => {
    const { progress: notice, freeSlots, store } = runtime.host();
    notice(`Standing by${store.shared ? ` on ${store.shared}` : ""}, for up to ${freeSlots.goals} goals at once.`);
    return [keepDelivering({ ...runtime, notice })];
  });
}
