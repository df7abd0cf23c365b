// Follows a plan as it changes, whichever process changes it.

import { goalsAndPlanning, isFinished } from "../core/plan/find-goals.ts";
import type { PlanReading, Plans } from "./plans.ts";

const POLL_MS = 100;
/** For a plan that only waits, which it may do for days, and behind a database that tells of each commit. */
const SLOW_POLL_MS = 1000;

/** Wakes a watcher early. A call of `wake` while nobody waits is kept for the next wait. */
export class Wakeup {
  #pending = false;
  #wake = (): void => {};

  readonly wake = (): void => {
    this.#pending = true;
    this.#wake();
  };

  async wait(ms: number): Promise<void> {
    await new Promise<void>((resolve) => {
      // Even a wait that is over at once lets timers and signals in.
      const timer = setTimeout(resolve, ms);
      this.#wake = () => {
        clearTimeout(timer);
        setImmediate(resolve);
      };
      if (this.#pending) this.#wake();
    });
    this.#pending = false;
  }
}

/** Yields the plan now, after each commit that it hears of, when `wakeup` is woken, and each time it polls. */
export async function* watchPlan(plans: Plans, id: string, wakeup: Wakeup = new Wakeup()): AsyncGenerator<PlanReading> {
  const stop = plans.onCommit((changed) => (changed ?? id) === id && wakeup.wake());
  try {
    for (;;) {
      const reading = await plans.read(id);
      yield reading;
      await wakeup.wait(plans.pushes || onlyWaits(reading) ? SLOW_POLL_MS : POLL_MS);
    }
  } finally {
    stop();
  }
}

/** Shows each reading until the plan is over for good, or `show` says that nobody is looking. */
export async function observePlan(
  plans: Plans,
  id: string,
  signal: AbortSignal,
  show: (reading: PlanReading) => Promise<boolean>,
): Promise<void> {
  for await (const reading of watchPlan(plans, id)) {
    signal.throwIfAborted();
    const over = isFinished(reading.plan) && !reading.driven;
    if (!(await show(reading)) || over) return;
  }
}

function onlyWaits({ plan, driven }: PlanReading): boolean {
  const goals = goalsAndPlanning(plan);
  return driven && plan.phase.kind === "active" && goals.some(({ wait }) => wait) && !goals.some(({ lease }) => lease);
}
