// Refuses an answer, an edit or an acceptance that was meant for a question or a draft which has changed since.

import { Failure } from "../errors.ts";
import { openQuestions } from "../views/status.ts";
import type { CommandOf } from "./commands.ts";
import { draftIdOf } from "./planning.ts";
import type { Plan } from "./state.ts";

/** Without a `draftId`, a command is for the draft as it is now. */
export function requireDraftAsSeen(plan: Plan, { draftId }: { draftId?: string }): void {
  if (draftId === undefined || plan.phase.kind !== "draft" || draftId === draftIdOf(plan)) return;
  throw new Failure("DRAFT_CHANGED", `The draft of ${plan.id} has changed since you read it, so nothing was done.`);
}

/** Whom an answer is for. One with a `questionId` is for that question, or for none. */
export function addresseeOf(plan: Plan, { goal, questionId }: CommandOf<"answer">): string | null {
  if (questionId === undefined) return goal;
  const question = openQuestions(plan).find(({ id }) => id === questionId);
  if (question && (goal === null || goal.toUpperCase() === question.answerTo)) return question.answerTo;
  throw new Failure(
    "NO_QUESTION",
    `That question is no longer open, so nothing was answered. \`steadyhand status ${plan.id}\` shows what is asked now.`,
  );
}
