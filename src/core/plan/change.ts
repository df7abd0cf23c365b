// One decision in the making: the plan being changed, the time, and the ledger entries written so far.

import { Failure } from "../errors.ts";
import type { DataOf, EventKind, PlanEvent } from "../events.ts";
import type { Assignment, Plan } from "./state.ts";

export interface Decision {
  /** Shares with the old state every part that did not change. */
  plan: Plan;
  /** Empty if the command asked for what was so already. */
  entries: PlanEvent[];
  /** Set for a refusal that is itself part of the history: the caller stores the decision, and then throws this. */
  refusal?: Failure;
}

export interface PlanChange {
  /** A draft: rules assign to it, and the state that they were given stays as it was. */
  plan: Plan;
  now: number;
  /** `data` may be left out for a kind that has none. */
  log<Kind extends EventKind>(
    kind: Kind,
    goal: Assignment | null,
    text: string,
    ...data: object extends DataOf<Kind> ? [DataOf<Kind>?] : [DataOf<Kind>]
  ): void;
}

/** The plan has more to do. Its last final run, and any question about that, no longer count. */
export function reopenPlan({ plan }: PlanChange): void {
  plan.final = plan.question = null;
  if (plan.phase.kind === "done") plan.phase = { kind: "active" };
}

export function staleResult(what: string): Failure {
  return new Failure("STALE_RESULT", `${what} no longer applies: the plan has moved on.`);
}
