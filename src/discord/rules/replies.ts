// What a plan waits to hear from the user, and which command a reply in its thread stands for.

import { Failure } from "../../core/errors.ts";
import type { PlanEvent } from "../../core/events.ts";
import { isPlainYes } from "../../core/goal/questions.ts";
import type { UserRequest } from "../../core/plan/commands.ts";
import { goalsUnderWay, isPlanning } from "../../core/plan/find-goals.ts";
import { draftOutline } from "../../core/plan/planning.ts";
import type { Plan } from "../../core/plan/state.ts";
import { type OpenQuestion, openQuestions } from "../../core/views/status.ts";

export interface Ask extends Pick<OpenQuestion, "about" | "goal" | "answerTo" | "text"> {
  kind: "question" | "draft";
  /** Differs for each thing that is asked, so that a yes to one cannot accept the next. */
  identity: string;
}

export function asksOf(plan: Plan): Ask[] {
  if (plan.phase.kind === "draft") {
    // The buttons of posted drafts hold a digest of this, so its form must stay.
    const identity = JSON.stringify([plan.edition, "draft", null, "", [draftOutline(plan), plan.planning?.attempt]]);
    return [{ kind: "draft", identity, about: [], goal: null, answerTo: null, text: "" }];
  }
  return openQuestions(plan).map(({ about, goal, answerTo, text }) => {
    return { kind: "question", identity: JSON.stringify([plan.edition, about]), about, goal, answerTo, text };
  });
}

/** An entry that version 0.1.0 wrote has only its words to go by. */
export function isAskedBy(entry: PlanEvent, { about, goal, text }: Ask): boolean {
  if (entry.kind !== "question.asked") return false;
  return entry.data.about ? entry.data.about.join() === about.join() : entry.goal === goal && entry.text === text;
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
