// What a change to a plan needs before it is committed, whichever door it comes through.

import { saysUnchanged } from "../../brief/behaviour.ts";
import { parseBrief } from "../../brief/parse.ts";
import { Failure } from "../../core/errors.ts";
import type { CriterionOutline, GoalOutline } from "../../core/plan/outline.ts";
import type { Steer } from "../../core/steering/schema.ts";
import { isSuggestionId } from "../../core/steering/suggestions.ts";
import type { Brief } from "./create-plan.ts";

/** The reason for the ledger. Only taking or declining a suggestion needs none. `field` is the door's name for it. */
export function reasonFor(steer: Steer, given: string | undefined, field: string): string {
  if (given?.trim()) return given;
  if (given === undefined && steer.kind === "adopt") return "An owner suggested it.";
  if (given === undefined && steer.kind === "drop" && isSuggestionId(steer.goal)) return "You declined it.";
  throw new Failure("BAD_USAGE", `A change needs a reason, for the ledger. Add ${field} "…".`);
}

/** The line `Behaviour: unchanged` counts in an objective that the user gives here, as it does in a brief. */
export function withBehaviour(steer: Steer): Steer {
  const read = <Terms extends { objective?: string; unchanged?: boolean }>(terms: Terms): Terms =>
    saysUnchanged(terms.objective) ? { ...terms, unchanged: terms.unchanged ?? true } : terms;
  if (steer.kind === "add") return { ...steer, goals: steer.goals.map(read) };
  if (steer.kind === "split") return { ...steer, into: steer.into.map(read) };
  return steer.kind === "reword" ? read(steer) : steer;
}

/** Goals to add to a plan. What the brief says outside its goals holds for each of them, and for no other goal. */
export function goalsOf({ text, source }: Brief, tell: (notice: string) => void): GoalOutline[] {
  const { goals, checks, context, notices = [] } = parseBrief(text, source);
  if (goals.length === 0) throw new Failure("BAD_BRIEF", `${source} has no goal. Give each a heading: ## Goal: Title`);
  for (const notice of notices) tell(notice.text);
  return goals.map((goal) => ({
    ...goal,
    objective: `${context}\n\n${goal.objective}`.trim(),
    criteria: [...goal.criteria, ...checks.map(criterionFor)],
  }));
}

export function criterionFor(check: string): CriterionOutline {
  return { text: "This check passes.", check };
}
