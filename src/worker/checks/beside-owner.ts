// What a worker does while a goal's owner works: it gets the checkouts of the checks and the reviewer ready, and runs
// the goal's checks on its base.

import type { Checkout } from "../../checkouts/held-checkout.ts";
import { baseOf } from "../../core/goal/commits.ts";
import type { Goal, Plan } from "../../core/plan/state.ts";
import type { Uses } from "../context.ts";
import { BaseRun } from "./base-run.ts";
import type { CheckContext } from "./check-tools.ts";
import { prepareAhead } from "./prepare-ahead.ts";

export class BesideOwner {
  readonly baseRun: BaseRun;
  readonly #context: CheckContext;
  readonly #stop = new AbortController();
  /** Each settles once that checkout is ready and free, or will not be. */
  #forChecks: Promise<void> | undefined;
  #forReview: Promise<void> | undefined;

  constructor(context: CheckContext & Uses<"fence">) {
    this.#context = { ...context, signal: AbortSignal.any([context.signal, this.#stop.signal]) };
    this.baseRun = new BaseRun(context);
  }

  /** `owners` is the owner's checkout, once that is set up. */
  async start(plan: Plan, goal: Goal, owners: Checkout): Promise<void> {
    const base = baseOf(plan, goal);
    // An install that depends on the source would be made again for the owner's commit.
    const lasts = await owners.doesSetupLast();
    this.#forChecks ??= lasts ? prepareAhead(this.#context, plan, "check", base) : undefined;
    this.baseRun.start(plan, goal, this.#forChecks);
    if (lasts && plan.settings.roles.reviewer.length > 0)
      this.#forReview ??= this.#forChecks?.then(() => prepareAhead(this.#context, plan, "review", base));
  }

  async untilChecksCanStart(): Promise<void> {
    await this.#forChecks;
  }

  async untilReviewCanStart(): Promise<void> {
    await this.#forReview;
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    await Promise.all([this.baseRun.stop(), this.#forChecks, this.#forReview]);
  }
}
