// What a plan waits to hear from the user, and which command a reply in its thread stands for.

import { isAbout, waitsForUser } from "../../core/capacity/waits.ts";
import { Failure } from "../../core/errors.ts";
import { isPlainYes } from "../../core/goal/questions.ts";
import type { UserRequest } from "../../core/plan/commands.ts";
import { goalsAndPlanning, goalsUnderWay, isPlanning, publicId } from "../../core/plan/find-goals.ts";
import { draftOutline } from "../../core/plan/planning.ts";
import type { Plan } from "../../core/plan/state.ts";

export interface Ask {
  kind: "question" | "draft";
  /** Differs for each thing that is asked, so that a yes to one cannot accept the next. */
  identity: string;
  /** The goal that it is about, as the ledger has it. */
  goal: string | null;
  /** The goal to name in its answer. */
  answerTo: string | null;
  text: string;
}

export function asksOf(plan: Plan): Ask[] {
  const ask = (kind: Ask["kind"], goal: string | null, answerTo: string | null, text: string, more?: unknown): Ask => ({
    kind,
    identity: JSON.stringify([plan.edition, kind, goal, text, more]),
    goal,
    answerTo,
    text,
  });
  if (plan.phase.kind === "cancelled") return [];
  if (plan.phase.kind === "draft") return [ask("draft", null, null, "", [draftOutline(plan), plan.planning?.attempt])];
  const goals = goalsAndPlanning(plan);
  return [
    ...(plan.question === null ? [] : [ask("question", null, null, plan.question, plan.goals.length)]),
    ...waitsForUser(plan).map(({ text, agents }) =>
      ask("question", null, goals.find(({ wait }) => isAbout(agents, wait))?.id ?? null, text),
    ),
    ...goals.flatMap(({ id, step, attempt }) =>
      step.kind === "needs_you" ? ask("question", publicId(id), id, step.question.text, attempt) : [],
    ),
  ];
}

export interface Reply {
  text: string;
  /** What is open and was in the thread when the user wrote. */
  seen: Ask[];
  /** What the message that it replies to asked, "closed" if that is settled, and the goal that it was about. */
  to: { ask: Ask | "closed" | null; goal: string | null };
}

const GOAL_FIRST = /^(G\d+)\s*:\s*(?=\S)/i;

export function commandFor(plan: Plan, { text: whole, seen, to }: Reply): UserRequest {
  const [lead = "", named] = GOAL_FIRST.exec(whole) ?? [];
  const [text, goal] = [whole.slice(lead.length), named?.toUpperCase() ?? to.goal];
  if (to.ask === "closed") {
    throw new Failure("NO_QUESTION", "What you replied to is settled, so nothing was done. Reply to a newer message.");
  }
  // Words for one goal answer no question about the plan as a whole.
  const fitting = seen.filter((each) => goal === null || each.goal === goal || each.kind === "draft");
  const [ask, ...others] = to.ask && !named ? [to.ask] : fitting;
  if (others.length > 0) {
    throw new Failure("BAD_USAGE", "Several questions are open. Use Reply on the one that you answer.");
  }
  if (ask?.kind === "draft") return isPlainYes(whole) ? { type: "accept" } : { type: "replan", text: whole };
  if (ask) return { type: "answer", goal: ask.answerTo, text, accept: false };
  const started = goalsUnderWay(plan).map(({ id }) => id);
  if (goal === null && started.length > 1 && !isPlanning(plan)) {
    throw new Failure(
      "BAD_USAGE",
      `${started.join(", ")} are under way. Start with the one you mean: \`${started[0]}: …\``,
    );
  }
  return { type: "say", goal, text, delivery: "steer" };
}
