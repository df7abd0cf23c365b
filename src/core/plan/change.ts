// One decision in the making: the plan being changed, the time, and the ledger entries written so far.

import { Failure } from "../errors.ts";
import type { Goal, Plan } from "./state.ts";

export interface Entry {
  kind: string;
  goal: string | null;
  /** What happened, for a person. */
  text: string;
  /** The same, for a program. */
  data: Record<string, unknown>;
}

export interface Decision {
  /** Shares with the old state every part that did not change. */
  plan: Plan;
  /** Empty if the command asked for what was so already. */
  entries: Entry[];
  /** Set for a refusal that is itself part of the history: the caller stores the decision, and then throws this. */
  refusal?: Failure;
}

export interface PlanChange {
  /** A draft: rules assign to it, and the state that they were given stays as it was. */
  plan: Plan;
  now: number;
  log(kind: string, goal: Goal | null, text: string, data?: Record<string, unknown>): void;
}

export function staleResult(what: string): Failure {
  return new Failure("STALE_RESULT", `${what} no longer applies: the plan has moved on.`);
}
