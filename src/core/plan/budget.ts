// What a plan may spend. At a limit it pauses, and only a new budget sets it going again.

import { current } from "immer";
import { atLeast, dollars, thousands } from "../words.ts";
import type { PlanChange } from "./change.ts";
import { goalsAndPlanning } from "./find-goals.ts";
import { next } from "./next.ts";
import type { Budget } from "./settings.ts";
import type { Plan, Spent } from "./state.ts";

export type Totals = Omit<Spent, "role" | "agent">;

/** Tokens and cost are null if no row knows them, and are marked `atLeast` if only some do. */
export function totalOf(rows: readonly Totals[]): Totals {
  const sum = (key: Exclude<keyof Totals, "atLeast">): number | null =>
    rows.some((row) => row[key] !== null) ? rows.reduce((total, row) => total + (row[key] ?? 0), 0) : null;
  const atLeast = (["tokens", "cost"] as const).filter(
    (key) => sum(key) !== null && rows.some((row) => row[key] === null || row.atLeast?.includes(key)),
  );
  return {
    turns: sum("turns") ?? 0,
    durationMs: sum("durationMs") ?? 0,
    tokens: sum("tokens"),
    cost: sum("cost"),
    ...(atLeast.length > 0 && { atLeast }),
  };
}

export function spentBy(plan: Plan): Totals {
  return totalOf(goalsAndPlanning(plan).flatMap(({ spent }) => spent));
}

/** False while no limit can have been reached, whatever was spent. */
function mayBeOver({ tokens, cost, deadline }: Budget, now: number): boolean {
  return tokens !== null || cost !== null || (deadline !== null && now >= deadline.at);
}

/** Why the plan may not go on. Checks cost no tokens, so work that needs no more turns may finish. */
export function overBudget(plan: Plan, now: number): string | null {
  if (!mayBeOver(plan.budget, now)) return null;
  const { tokens, cost, deadline } = plan.budget;
  const late = deadline !== null && now >= deadline.at;
  const owed = next({ ...plan, phase: { kind: "active" } }).filter(({ kind }) => kind !== "save" && kind !== "publish");
  const reason = (what: string, flag: string): string =>
    `${what} \`steadyhand resume ${plan.id} ${flag}\` gives it more, and \`--no-budget\` lifts every limit.`;
  if (late && owed.length > 0) return reason(`The plan's time budget is used up (${deadline.asked}).`, "--max-time 1h");
  if (!owed.some(({ kind }) => kind === "turn" || kind === "start")) return null;

  const spent = spentBy(plan);
  if (tokens !== null && spent.tokens !== null && spent.tokens >= tokens) {
    const used = `The plan has used ${atLeast(spent, "tokens")}${thousands(spent.tokens)} tokens, and its budget is ${thousands(tokens)}.`;
    return reason(used, `--max-tokens ${spent.tokens + tokens}`);
  }
  if (cost !== null && spent.cost !== null && spent.cost >= cost) {
    const used = `The plan has cost ${atLeast(spent, "cost")}${dollars(spent.cost)}, and its budget is ${dollars(cost)}.`;
    return reason(used, `--max-cost ${Math.ceil(spent.cost + cost)}`);
  }
  return null;
}

export function pauseIfOverBudget(change: PlanChange): void {
  if (change.plan.phase.kind !== "active" || !mayBeOver(change.plan.budget, change.now)) return;
  // Reading the draft itself would make a draft of every goal.
  const message = overBudget(current(change.plan), change.now);
  if (message === null) return;
  change.plan.phase = { kind: "paused", cause: { code: null, message } };
  change.log("budget.reached", null, message);
}

/** False if that is the budget already. */
export function setBudget(change: PlanChange, changes: Partial<Budget> = {}): boolean {
  const budget = { ...change.plan.budget, ...changes };
  if (JSON.stringify(budget) === JSON.stringify(change.plan.budget)) return false;
  change.plan.budget = budget;
  change.log("budget.set", null, describeBudget(budget), { ...budget });
  return true;
}

export function describeBudget({ tokens, cost, deadline, reserve }: Budget): string {
  const limits = [tokens !== null && `${thousands(tokens)} tokens`, cost !== null && dollars(cost), deadline?.asked];
  const kept =
    reserve > 0
      ? `no turn starts on a login with under ${reserve}% of its weekly window left.`
      : "none, so a login's whole weekly window may be used.";
  return `Budget: ${limits.filter(Boolean).join(", ") || "none"}. Reserve: ${kept}`;
}
