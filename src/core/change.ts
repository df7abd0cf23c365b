// One decision in the making: the plan being changed, the time, and the ledger entries written so far.

import { Failure } from "./errors.ts";
import type { Goal, Plan } from "./plan.ts";

export interface Entry {
  kind: string;
  goal: string | null;
  /** What happened, for a person. */
  text: string;
  /** The same, for a program. */
  data: Record<string, unknown>;
}

export interface Change {
  /** A draft: rules assign to it, and the state that they were given stays as it was. */
  plan: Plan;
  now: number;
  log(kind: string, goal: Goal | null, text: string, data?: Record<string, unknown>): void;
}

export function stale(what: string): Failure {
  return new Failure("STALE_RESULT", `${what} no longer applies: the plan has moved on.`);
}
