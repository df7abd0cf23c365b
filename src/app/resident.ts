// What a process that stays gives each of the parts that run in it.

import type { Pulse } from "../store/pulse.ts";
import type { Store } from "../store/store.ts";
import type { Host } from "../worker/shift.ts";
import type { StandingWorker } from "../worker/standing.ts";
import type { Context } from "./context.ts";

export interface Resident {
  context: Context;
  store: Store;
  /** As the config is now. */
  host(): Host;
  worker: StandingWorker;
  pulse: Pulse;
  stop: AbortSignal;
}
