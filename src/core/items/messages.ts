// The words of what a work item says on its issue and its pull request.

import { goalOf } from "../plan/find-goals.ts";
import type { Plan } from "../plan/state.ts";
import { type OpenQuestion, openQuestions } from "../views/status.ts";
import { bullets, clip, code, paragraphs, quote } from "../words.ts";
import type { ItemState, WorkItem } from "./state.ts";

const LONGEST_QUOTE = 20_000;

export type KeyedQuestion = OpenQuestion & { key: string };

/** One at a time, so that a reply can mean only one. A question about the user's logins is not for a tracker. */
export function questionToAsk({ asked }: WorkItem, plan: Plan): KeyedQuestion | undefined {
  const open = openQuestions(plan)
    .filter(({ kind }) => kind !== "agents")
    .map((question) => ({ ...question, key: ["question", plan.id, plan.edition, ...question.about].join(":") }));
  return open.find(({ key }) => key === asked?.key) ?? open[0];
}

export function describeQuestion({ text }: OpenQuestion): string {
  return paragraphs(
    "steadyhand has a question. The next comment here by someone with write access answers it.",
    quote(clip(text, LONGEST_QUOTE)),
  );
}

export function describeReply(plan: Plan, id: string): string {
  const { step, snapshot, base, summary } = goalOf(plan, id);
  if (step.kind !== "done")
    return `This was not taken up, since its goal was dropped or split. The head is ${plan.tip}.`;
  const outcome =
    snapshot?.commit === base ? `Nothing was changed. The head is ${plan.tip}` : `Done in ${snapshot?.commit}`;
  return paragraphs(`${outcome}.`, summary && quote(clip(summary, LONGEST_QUOTE)));
}

/** The item's own, and the red jobs that no goal is at work on. */
export function noticesOfItem({ item, plan }: ItemState): string[] {
  const { ci, chased, pushed } = item;
  const red = ci && ci.commit === pushed?.commit ? ci.jobs.filter(({ state }) => state === "red") : [];
  const isAtRest = plan?.phase.kind === "done" && plan.tip === ci?.commit;
  return [
    ...item.notices,
    ...red.flatMap(({ name, onBase }) => {
      if (onBase === "red") return `The CI job ${code(name)} fails on ${item.base} too, so it was left alone.`;
      const wasChased = isAtRest && chased.includes(`${ci?.commit} ${name}`);
      return wasChased ? `The CI job ${code(name)} still fails. Its goal ended with no change.` : [];
    }),
  ];
}

export function describeProgress(state: ItemState): string {
  const { pull, phase } = state.item;
  const link = pull && `Pull request: ${pull.url}`;
  return paragraphs(standingOf(state), link, phase.kind === "open" && bullets(noticesOfItem(state)));
}

function standingOf({ item: { phase, pull }, plan }: ItemState): string {
  switch (phase.kind) {
    case "refused":
      return `steadyhand has not taken this issue. ${phase.why}`;
    case "stopped":
      return `steadyhand has stopped, and keeps the work so far. ${phase.why}`;
    case "merged":
      return "The work is merged.";
    case "closed":
      return "The pull request was closed without a merge.";
    case "cancelled":
      return "The work was cancelled.";
  }
  if (plan?.phase.kind === "paused") return `The work is paused. ${code(`steadyhand status ${plan.id}`)} says why.`;
  if (pull) return "steadyhand has opened a pull request for this issue.";
  const changedNothing = plan?.phase.kind === "done" && plan.tip === plan.base;
  return changedNothing
    ? "The work ended with no change, so there is no pull request."
    : "steadyhand has taken this issue.";
}
