// Runs a goal's checks on its base while its owner works, so that the goal need not wait for them afterwards.
//
// It only leaves evidence, which later runs reuse. Whatever it did not finish is run when it is owed.

import { baseOf, headOf } from "../../core/goal/commits.ts";
import type { Goal, Plan } from "../../core/plan/state.ts";
import { baseRun } from "../../core/proof/runs.ts";
import type { Uses } from "../context.ts";
import { type CheckContext, storingCheckTools } from "./check-tools.ts";
import { type CheckTools, performRun } from "./perform-runs.ts";

export class BaseRun {
  readonly #context: CheckContext & Uses<"fence">;
  #running: { ended: Promise<unknown>; stop: AbortController } | null = null;

  constructor(context: CheckContext & Uses<"fence">) {
    this.#context = context;
  }

  start(plan: Plan, goal: Goal): void {
    const owed = this.#running ? null : baseRun(plan, goal);
    if (!owed) return;
    const stop = new AbortController();
    const context = { ...this.#context, signal: AbortSignal.any([this.#context.signal, stop.signal]) };
    const ended = performRun(storingCheckTools(context, plan), owed)
      .catch(() => {}) // a fault that lasts is met again by the goal's own run, which reports it
      .finally(() => {
        this.#running = null;
      });
    this.#running = { ended, stop };
  }

  /** Work that changes no test is compared with the base itself. Any other work does not wait for this run. */
  async finishIfNeeded(tools: CheckTools, plan: Plan, goal: Goal, signal: AbortSignal): Promise<void> {
    if (!this.#running) return;
    const { ended, stop } = this.#running;
    const { paths } = await tools.testsOnly(baseOf(plan, goal), headOf(plan, goal));
    const abort = (): void => stop.abort();
    if (paths.length > 0 || signal.aborted) abort();
    signal.addEventListener("abort", abort);
    await ended;
    signal.removeEventListener("abort", abort);
  }

  async stop(): Promise<void> {
    this.#running?.stop.abort();
    await this.#running?.ended;
  }
}
