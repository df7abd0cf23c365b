// Turns what a config file or flags ask for into a plan's budget, and says what the agents cannot measure.

import type { Agent } from "../../agents/catalog.ts";
import { type Budget, type BudgetRequest, DEFAULT_BUDGET } from "../../core/plan/settings.ts";
import type { Plan } from "../../core/plan/state.ts";
import { durationMs, nextLocal } from "../../system/time-formats.ts";

/** Only what is asked for is set. Times count from `now`, and of two the earlier holds. */
export function budgetFrom(
  { maxTokens, maxCost, maxTime, until, reserve }: BudgetRequest,
  now: number,
): Partial<Budget> {
  const [deadline] = [
    ...(maxTime ? [{ at: now + durationMs(maxTime), asked: `at most ${maxTime}` }] : []),
    ...(until ? [{ at: nextLocal(until, now), asked: `until ${until}` }] : []),
  ].sort((a, b) => a.at - b.at);
  return {
    ...(maxTokens !== undefined && { tokens: maxTokens }),
    ...(maxCost !== undefined && { cost: maxCost }),
    ...(deadline && { deadline }),
    ...(reserve !== undefined && { reserve }),
  };
}

/** What a new plan asks for: `asked`, over the config's or, with `lift`, over no limit but its reserve. */
export function budgetAtStart(asked: BudgetRequest, lift: boolean, configured: BudgetRequest): BudgetRequest {
  return { ...(lift ? { reserve: configured.reserve } : configured), ...asked };
}

/** What accepting or resuming changes: `asked`, over `configured` or, with `lift`, over no limit at all. */
export function budgetChanges(asked: BudgetRequest, lift: boolean, configured: BudgetRequest = {}): Partial<Budget> {
  const now = Date.now();
  return {
    ...(lift ? { tokens: null, cost: null, deadline: null } : budgetFrom(configured, now)),
    ...budgetFrom(asked, now),
  };
}

/** One sentence for each limit that some of the plan's agents give no figure for. */
export function describeUnmeasuredLimits({ budget, settings }: Plan, agents: readonly Agent[]): string[] {
  const inRoles = agents.filter(({ name }) => Object.values(settings.roles).flat().includes(name));
  const warn = (needed: boolean, what: string, reports: (preset: NonNullable<Agent["preset"]>) => boolean): string[] =>
    inRoles.flatMap(({ name, preset }) => {
      if (!needed || (preset && reports(preset))) return [];
      return preset
        ? `${name} does not report ${what}, so the budget cannot count its turns.`
        : `${name} is not known to report ${what}. The budget counts only what it does report.`;
    });
  const reserveChosen =
    budget.reserve > 0 && (settings.budget.reserve !== undefined || budget.reserve !== DEFAULT_BUDGET.reserve);
  return [
    ...warn(budget.tokens !== null, "tokens", ({ tokens }) => tokens === "turn"),
    ...warn(budget.cost !== null, "cost", ({ reportsCost }) => reportsCost),
    ...(reserveChosen ? inRoles.filter(({ preset }) => !preset?.usageIn && !preset?.usageQuery) : []).map(
      ({ name }) => `${name} does not report its weekly window, so no reserve can be kept on it.`,
    ),
  ];
}
