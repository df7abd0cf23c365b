// What a process that stays gives each of the parts that run in it.

import type { ChangeSignal } from "../../store/change-signal.ts";
import type { Store } from "../../store/store.ts";
import type { Host } from "../../worker/host.ts";
import type { BackgroundWorker } from "../../worker/scheduling/background-worker.ts";
import type { Context } from "./context.ts";

export interface LongRunning {
  context: Context;
  store: Store;
  /** As the config is now. */
  host(): Host;
  worker: BackgroundWorker;
  changes: ChangeSignal;
  stop: AbortSignal;
}
