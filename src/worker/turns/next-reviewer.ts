// Fills the reviewer's checkout and starts its program while a goal's checks run.
//
// The program is told nothing unless the checks pass, so it costs no token. Nothing rests on it: a fault is met again,
// and reported, by the reviewer's turn.

import { once } from "node:events";
import type { Checkout } from "../../checkouts/held-checkout.ts";
import { onlyInstallsPackages } from "../../checkouts/setup-conditions.ts";
import { headOf } from "../../core/goal/commits.ts";
import { goalsUnderWay } from "../../core/plan/find-goals.ts";
import type { Goal, Plan } from "../../core/plan/state.ts";
import { type CheckoutContext, type CommandContext, prepareForAgent, takeSharedCheckout } from "../checkouts.ts";
import { agentChooser } from "../logins/choose-agent.ts";
import { type StartContext, type StartedProgram, startProgram } from "./role-session.ts";

type ReviewerContext = CheckoutContext & CommandContext & StartContext;

export interface ReadyReviewer {
  checkout: Checkout;
  commit: string;
  agent: string;
  program: StartedProgram;
}

/** That of one goal. */
export class NextReviewer {
  readonly #context: ReviewerContext;
  #preparing: { ready: Promise<ReadyReviewer | null>; stop: AbortController } | null = null;

  constructor(context: ReviewerContext) {
    this.#context = context;
  }

  /** It waits for `free`, which never rejects. `owners` is the owner's checkout. */
  start(plan: Plan, goal: Goal, owners: Checkout, free: Promise<void>): void {
    // Goals that wait their turn at the checks would each take a checkout, and a setup that does more could disturb them.
    if (this.#preparing || goalsUnderWay(plan).length > 1 || !onlyInstallsPackages(plan.settings.setup)) return;
    const stop = new AbortController();
    const context = { ...this.#context, signal: AbortSignal.any([this.#context.signal, stop.signal]) };
    const ready = Promise.race([free, once(context.signal, "abort")]).then(() => prepare(context, plan, goal, owners));
    this.#preparing = { ready: ready.catch(() => null), stop };
  }

  /** Null unless one is ready for just this turn. The caller must open its program and release its checkout. */
  async take(commit: string, agent: string): Promise<ReadyReviewer | null> {
    const ready = await this.#preparing?.ready;
    if (ready?.commit !== commit || ready.agent !== agent || !ready.program.isUsable()) {
      await this.end();
      return null;
    }
    this.#preparing = null;
    return ready;
  }

  /** Never rejects. */
  async end(): Promise<void> {
    const preparing = this.#preparing;
    this.#preparing = null;
    preparing?.stop.abort();
    const ready = await preparing?.ready;
    await ready?.program.cancel();
    // Its locks are let go even if its record cannot be written, and the caller may have an owner still to end.
    await ready?.checkout.release({ unreserve: true }).catch(() => {});
  }
}

async function prepare(
  context: ReviewerContext,
  plan: Plan,
  goal: Goal,
  owners: Checkout,
): Promise<ReadyReviewer | null> {
  const choice = await agentChooser(context, plan)(goal, "reviewer");
  if ("wait" in choice || !(await owners.doesSetupLast()) || context.signal.aborted) return null;
  const [commit, { agent }] = [headOf(plan, goal), choice];
  const checkout = await takeSharedCheckout(context, plan, { purpose: "review" });
  try {
    await prepareForAgent(context, plan, checkout, { head: commit });
    context.signal.throwIfAborted();
    const program = await startProgram(context, plan, goal.id, { role: "reviewer", agent, checkout, resume: null });
    return { checkout, commit, agent, program };
  } catch (error) {
    await checkout.release({ unreserve: true });
    throw error;
  }
}
