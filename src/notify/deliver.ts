// Delivers what is in the outbox.

import type { Context } from "../app/context.ts";
import type { Pulse } from "../store/pulse.ts";
import type { Store } from "../store/store.ts";

export interface Delivering {
  context: Context;
  store: Store;
  pulse: Pulse;
  stop: AbortSignal;
  notice(text: string): void;
}

/** For a process that stays. Resolves when `stop` aborts. */
export async function keepDelivering(_delivering: Delivering): Promise<void> {}
