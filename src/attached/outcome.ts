// Tells an attached session where its goal stands, and what to do next.

import { describeParty, notActive, unclaimable } from "../core/goal/attached-claims.ts";
import { isOver } from "../core/plan/find-goals.ts";
import type { Goal, Plan } from "../core/plan/state.ts";
import { describeNotice, noticesFor } from "../core/views/notices.ts";
import { bullets, paragraphs, shortCommit } from "../core/words.ts";
import { describeSetbacks } from "../worker/prompts/render.ts";
import { isPartyTo } from "./claims.ts";
import { warnOfFormatting } from "./warnings.ts";
import type { AttachedGoal } from "./work.ts";

/** Goals that nobody holds and that could start now. */
export function freeGoals(plan: Plan): Goal[] {
  return plan.goals.filter(
    (goal) =>
      ["pending", "working"].includes(goal.step.kind) &&
      !goal.attachment?.holder &&
      !goal.lease &&
      !unclaimable(plan, goal),
  );
}

export async function describeOutcome(
  { context, store, session }: Pick<AttachedGoal, "context" | "store" | "session">,
  plan: Plan,
  goal: Goal,
): Promise<string> {
  const { id, step, wait } = goal;
  const formatted = warnOfFormatting(context.home, plan, goal);
  if (plan.phase.kind === "paused")
    return paragraphs(`Plan ${plan.id} is paused. Tell the user.`, plan.phase.cause?.message);
  if (step.kind === "done")
    return paragraphs(
      `${id} is proven, and ${describeLanding(plan, goal)}.`,
      formatted,
      bullets(noticesFor(plan, goal).map(describeNotice)),
      describeNextStep(plan),
    );
  if (isOver(goal) || plan.phase.kind === "cancelled") return `${id} was taken out of the plan. Stop work on it.`;
  if (step.kind === "needs_you") {
    const answer = `Show the user this question. Only they may answer it, with \`steadyhand answer --plan ${plan.id} --goal ${id}\`.`;
    return paragraphs(step.question.text, answer);
  }
  if (wait) return `${id} is waiting, and goes on by itself when it can: ${wait.text}`;
  if (["pending", "working"].includes(step.kind) && !isPartyTo(goal, session)) {
    const holder = goal.attachment?.holder;
    return paragraphs(
      `You do not hold ${id}${holder ? `: ${describeParty(holder)} does` : ""}. Do no work on it.`,
      describeNextStep(plan),
    );
  }
  if (step.kind !== "working") return `${id} is still ${step.kind}. Call \`status\` with \`wait\` to hear how it went.`;
  const setbacks = await describeSetbacks({ store }, plan, goal);
  return setbacks
    ? paragraphs(`${id} is not done.`, formatted, setbacks, "Mend that, and report again.")
    : `${id} is with you. Carry on, and report again.`;
}

function describeLanding({ tip }: Plan, { snapshot, base }: Goal): string {
  return snapshot?.commit === base ? "needed no commit" : `landed as ${shortCommit(snapshot?.commit ?? tip)}`;
}

export function describeNextStep(plan: Plan): string {
  if (plan.phase.kind === "done")
    return `The plan is done, on ${plan.branch.name}. The user can run \`steadyhand merge ${plan.id}\`.`;
  if (plan.phase.kind === "draft") return notActive(plan);
  if (plan.question)
    return `${plan.question}\n\nShow the user this question. They answer with \`steadyhand answer --plan ${plan.id}\`.`;
  const free = freeGoals(plan).slice(0, 10);
  return free.length > 0
    ? `Free to claim: ${free.map(({ id, title }) => `${id} (${title})`).join(", ")}.`
    : "No other goal is free to claim now.";
}
