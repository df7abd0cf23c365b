// Time limits.

const TICK_MS = 100;
/** A tick that comes later than this was held up by a sleep or a freeze, and counts for no more. */
const LONGEST_TICK_MS = 1000;

export interface Countdown {
  /** Starts again from the full time. */
  restart(): void;
  stop(): void;
}

/**
 * Calls `expire` once, after `seconds` in which this process was awake, so that sleep, a freeze or a changed clock
 * never looks like an agent's silence or a slow check.
 */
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

/**
 * Gives `work` a signal that aborts with `stop`, or after `seconds` by the clock. `AbortSignal.timeout` will not do:
 * when only `AbortSignal.any` holds it, Node 20 may collect it, and then it never fires.
 */
export async function withTimeLimit<T>(
  seconds: number,
  stop: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const late = new AbortController();
  const expire = (): void => late.abort(new DOMException(`it took longer than ${seconds} s`, "TimeoutError"));
  const timer = setTimeout(expire, seconds * 1000);
  try {
    return await work(stop ? AbortSignal.any([stop, late.signal]) : late.signal);
  } finally {
    clearTimeout(timer);
  }
}
