// Time limits that count only the time this process was awake, so that sleep, a freeze or a changed clock never
// looks like an agent's silence or a slow check.

const TICK_MS = 100;
/** A tick that comes later than this was held up by a sleep or a freeze, and counts for no more. */
const LONGEST_TICK_MS = 1000;

export interface Countdown {
  /** Starts again from the full time. */
  restart(): void;
  stop(): void;
}

/** Calls `expire` once, after `seconds` of time awake. */
export function countdown(seconds: number, expire: () => void): Countdown {
  let spent = 0;
  let last = performance.now();
  const timer = setInterval(() => {
    const now = performance.now();
    spent += Math.min(now - last, LONGEST_TICK_MS);
    last = now;
    if (spent < seconds * 1000) return;
    clearInterval(timer);
    expire();
  }, TICK_MS);
  return {
    restart(): void {
      spent = 0;
      last = performance.now();
    },
    stop: () => clearInterval(timer),
  };
}
