// Pieces of work that run when woken, each one at a time and on its own, so that one that fails holds up no other.

import { setTimeout as sleep } from "node:timers/promises";

const RETRY_MS = { first: 1000, longest: 60_000 };

export interface Job {
  /** Runs it again, once any rest or back-off is over. */
  wake(): void;
  /** The same, and cuts a back-off short. */
  hurry(): void;
}

export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => {});
}

export class Jobs {
  readonly #signal: AbortSignal;
  readonly #failed: (error: unknown) => void;
  readonly #running = new Set<Promise<void>>();

  constructor(signal: AbortSignal, failed: (error: unknown) => void) {
    this.#signal = signal;
    this.#failed = (error) => signal.aborted || failed(error);
  }

  /** Work that is not tried again. */
  once(work: Promise<unknown>): void {
    const running = work.then(() => {}, this.#failed).finally(() => this.#running.delete(running));
    this.#running.add(running);
  }

  /** `work` may give the milliseconds to rest after it. If it throws, it is tried again, later each time. */
  add(work: () => Promise<number | undefined>): Job {
    let [wanted, busy, hurried] = [false, false, false];
    let backingOff: AbortController | undefined;
    const endBackOff = (): void => backingOff?.abort();
    const run = async (): Promise<void> => {
      this.#signal.addEventListener("abort", endBackOff);
      for (let retry = RETRY_MS.first; wanted && !this.#signal.aborted; ) {
        wanted = hurried = false;
        try {
          await pause((await work()) ?? 0, this.#signal);
          retry = RETRY_MS.first;
        } catch (error) {
          this.#failed(error);
          wanted = true;
          backingOff = new AbortController();
          if (!hurried && !this.#signal.aborted) await pause(retry, backingOff.signal);
          retry = Math.min(retry * 2, RETRY_MS.longest);
        }
      }
      this.#signal.removeEventListener("abort", endBackOff);
      busy = false;
    };
    const wake = (): void => {
      wanted = true;
      if (busy) return;
      busy = true;
      this.once(run());
    };
    const hurry = (): void => {
      hurried = true;
      endBackOff();
      wake();
    };
    return { wake, hurry };
  }

  /** For after the signal has aborted. */
  async finished(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running);
  }
}
