// Keeps a holder alive in the store.

import type { Holder, Holders } from "../store/holders.ts";

const BEATS_PER_LEASE = 4;
const TICKS_PER_BEAT = 4;
const LONGEST_TICK_MS = 500;
const LONGEST_PAUSE_MS = 60_000;

/**
 * Resolves after the first beat, with the function that ends them. `onLapse` is called once, when the last beat that
 * got through is so old that the holder's leases must have run out.
 */
export async function startHeartbeat(
  holders: Holders,
  holder: Holder,
  seconds: number,
  onLapse?: () => void,
): Promise<() => Promise<void>> {
  const pause = Math.min((seconds * 1000) / BEATS_PER_LEASE, LONGEST_PAUSE_MS);
  let sent = Date.now();
  let beating: Promise<void> | null = null;
  let answered = 0;
  const beat = async (): Promise<void> => {
    await holders.beat(holder, seconds);
    answered = Date.now();
  };
  await beat();
  let lapse = onLapse;
  const tick = (): void => {
    if (Date.now() - answered > seconds * 1000) {
      lapse?.();
      lapse = undefined;
    }
    if (beating || Math.abs(Date.now() - sent) < pause) return;
    sent = Date.now();
    // A beat that fails needs no answer of its own: the lease runs out, and the fence does the rest.
    beating = beat()
      .catch(() => {})
      .finally(() => {
        beating = null;
      });
  };
  // Leases run on the wall clock and timers do not, so a timer alone would be late after a sleep or a change of the clock.
  const timer = setInterval(tick, Math.min(pause / TICKS_PER_BEAT, LONGEST_TICK_MS));
  return async () => {
    clearInterval(timer);
    await beating;
  };
}
