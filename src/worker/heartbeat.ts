// Keeps a holder alive in the store.

import type { Holder, Holders } from "../store/holders.ts";

const TICK_MS = 125;
const LONGEST_PAUSE_MS = 60_000;

/** Resolves after the first beat, with the function that ends them. */
export async function startHeartbeat(holders: Holders, holder: Holder, seconds: number): Promise<() => Promise<void>> {
  let last = Date.now();
  let beating: Promise<void> | null = null;
  await holders.beat(holder, seconds);
  // Leases run on the wall clock and timers do not, so a timer alone would be late after a sleep or a change of the clock.
  const timer = setInterval(() => {
    if (beating || Math.abs(Date.now() - last) < Math.min(seconds * 250, LONGEST_PAUSE_MS)) return;
    last = Date.now();
    // A beat that fails needs no answer of its own: the lease runs out, and the fence does the rest.
    beating = holders
      .beat(holder, seconds)
      .catch(() => {})
      .finally(() => {
        beating = null;
      });
  }, TICK_MS);
  return async () => {
    clearInterval(timer);
    await beating;
  };
}
