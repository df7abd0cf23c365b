// Runs a goal's checks on its base while its owner works, so that the goal need not wait for them afterwards.
//
// It only leaves evidence, which later runs reuse. Whatever it did not finish is run when it is owed.

import { once } from "node:events";
import { baseOf, headOf } from "../../core/goal/commits.ts";
import type { Goal, Plan } from "../../core/plan/state.ts";
import { baseRun, confirmingRun } from "../../core/proof/runs.ts";
import type { Uses } from "../context.ts";
import { type CheckContext, storingCheckTools } from "./check-tools.ts";
import { type CheckTools, performRun } from "./perform-runs.ts";

export class BaseRun {
  readonly #context: CheckContext & Uses<"fence">;
  /** `answered` comes before `ended` where a failure is tried again. */
  #running: { answered: Promise<unknown>; ended: Promise<unknown>; stop: AbortController } | null = null;
  #startedOn: string | null = null;

  constructor(context: CheckContext & Uses<"fence">) {
    this.#context = context;
  }

  /** It waits for `ready`, which never rejects. */
  start(plan: Plan, goal: Goal, ready = Promise.resolve()): void {
    const owed = baseRun(plan, goal);
    if (!owed || this.#running || this.#startedOn === owed.commit) return;
    this.#startedOn = owed.commit;
    const stop = new AbortController();
    const signal = AbortSignal.any([this.#context.signal, stop.signal]);
    const tools = storingCheckTools({ ...this.#context, signal }, plan);
    // A fault that lasts is met again by the goal's own run, which reports it.
    const answered = ready.then(() => (signal.aborted ? null : performRun(tools, owed))).catch(() => null);
    const ended = answered.then((run) => {
      const again = run && confirmingRun(run);
      return again && performRun(tools, again).catch(() => null);
    });
    this.#running = { answered, ended, stop };
  }

  /** Work that changes no test is compared with the base itself, so it waits for the answer. Other work does not. */
  async finish(tools: CheckTools, plan: Plan, goal: Goal, signal: AbortSignal): Promise<void> {
    if (!this.#running) return;
    const { answered } = this.#running;
    const { paths } = await tools.testsOnly(baseOf(plan, goal), headOf(plan, goal));
    if (paths.length === 0 && !signal.aborted) await Promise.race([answered, once(signal, "abort")]);
    await this.stop();
  }

  async stop(): Promise<void> {
    this.#running?.stop.abort();
    await this.#running?.ended;
    this.#running = null;
  }
}
