// What an oracle is told. Oracles keep their own accounts, and use none of the core's helpers to judge the core.

import type { LoginSignal } from "../../../src/core/capacity/login.ts";
import type { PlanEvent } from "../../../src/core/events.ts";
import type { Command, Fence } from "../../../src/core/plan/commands.ts";
import type { Goal, Plan } from "../../../src/core/plan/state.ts";
import type { PlanReading, Receipt } from "../../../src/store/plans.ts";
import type { PrimerSlot } from "../../../src/worker/logins/primer-schedule.ts";

export interface Commit {
  id: string;
  command: Command;
  /** Unset for the user. */
  holder?: string;
  key?: string;
  /** The revision from which the work was owed. */
  basis?: number;
  /** The same result was accepted before. */
  echo?: boolean;
  before: PlanReading;
  after: PlanReading;
  /** One of these two is set. */
  receipt: Receipt | null;
  error: Error | null;
  entries: PlanEvent[];
  /** The positions of the goals whose rows it wrote. */
  written: number[];
}

/** A turn, as its login sees it. */
export interface Attempt {
  login: string;
  holder: string;
  startedAt: number;
  reserve: number;
}

/** Each hook throws if a promise is broken. */
export interface Oracle {
  commit?(commit: Commit): void;
  /** After each command, and each fault. */
  read?(reading: PlanReading): void;
  /** A write beside the ledger was accepted. */
  wrote?(by: { id: string; holder: string; fence: Fence }): void;
  prompted?(attempt: Attempt): void;
  /** The vendor has answered the attempt, or it was given up. */
  answered?(attempt: Attempt): void;
  heard?(login: string, signal: LoginSignal): void;
  primed?(login: string, slot: PrimerSlot): void;
  end?(): Promise<void> | void;
}

export function keyOf(plan: Plan, goal: string | null = null): string {
  return `${plan.id}.${plan.edition}.${goal ?? "PLAN"}`;
}

export function everyGoal(plan: Plan): Goal[] {
  return plan.planning ? [plan.planning, ...plan.goals] : plan.goals;
}

export function goalIn(plan: Plan, id: string | null): Goal | undefined {
  return everyGoal(plan).find((goal) => goal.id === id);
}

/** The command, if it took effect just now. */
export function accepted({ command, receipt }: Commit): Command | null {
  return receipt && !receipt.repeated ? command : null;
}

/** Whether the user's command gave this goal back to the agents, from a question or from being over. */
export function sentBack(commit: Commit, id: string): boolean {
  const command = accepted(commit);
  const was = goalIn(commit.before.plan, id);
  if (command?.type === "submit") return command.goal === id && !(was?.sync && was.step.kind === "done");
  if (command?.type === "replan") return id === "PLAN";
  if (command?.type === "answer") return was?.step.kind === "needs_you" && (command.goal ?? id) === id;
  if (command?.type !== "steer" || !("goal" in command.steer) || command.steer.goal !== id) return false;
  const { steer } = command;
  return steer.kind === "criterion"
    ? was?.step.kind === "done" && !steer.remove
    : ["retry", "revise"].includes(steer.kind);
}

export function entryIn<Value>(map: Map<string, Value>, key: string, make: () => Value): Value {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as Value;
}
