// Goals that an owner suggests. They change nothing until the user adds them.

import { Failure } from "../errors.ts";
import type { CallOf } from "../goal/tool-schemas.ts";
import type { PlanChange } from "../plan/change.ts";
import type { Goal, Plan, Suggestion } from "../plan/state.ts";

const MOST_OPEN = 20;

export function openSuggestions(plan: Plan): Suggestion[] {
  return plan.suggestions.filter(({ state }) => state === "open");
}

export function noteSuggestions(change: PlanChange, from: Goal, goals: CallOf<"report">["suggestedGoals"] = []): void {
  const { plan } = change;
  for (const { title, objective = "", criteria = [] } of goals) {
    if (plan.suggestions.some(({ goal }) => goal.title === title)) continue;
    if (openSuggestions(plan).length >= MOST_OPEN) {
      change.log(
        "suggestion.refused",
        from,
        `${MOST_OPEN} suggestions wait already, so this one is not kept: ${title}`,
      );
      continue;
    }
    const id = `S${plan.suggestions.length + 1}`;
    const goal = {
      title,
      objective,
      criteria: criteria.map(({ text, check = null }) => ({ text, check })),
      after: null,
    };
    plan.suggestions.push({ id, from: from.id, goal, state: "open" });
    change.log("goal.suggested", from, `The owner suggests a goal, ${id}: ${title}`, { id, goal });
  }
}

export function isSuggestionId(id: string): boolean {
  return /^S\d+$/i.test(id);
}

export function suggestionOf(plan: Plan, id: string): Suggestion {
  const found = openSuggestions(plan).find((suggestion) => suggestion.id === id.toUpperCase());
  if (found) return found;
  throw new Failure("NO_GOAL", `Plan ${plan.id} has no open suggestion ${id}. \`steadyhand status\` lists them.`);
}
