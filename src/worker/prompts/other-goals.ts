// The plan's other goals, as one goal's agents see them: those whose work is in their checkout, and the rest.

import { descriptionOf } from "../../core/goal/commits.ts";
import { liveGoals } from "../../core/plan/find-goals.ts";
import type { Goal, Plan } from "../../core/plan/state.ts";
import { clip, count, shortCommit } from "../../core/words.ts";

const GOALS_SHOWN = 20;
/** In characters. */
const MOST = { title: 200, summary: 500, objective: 300 };

export function describeOtherGoals(plan: Plan, goal: Goal): { earlier: string[]; later: string[] } {
  const base = goal.base ?? plan.tip;
  const end = base === plan.tip ? plan.landed.length : plan.landed.findLastIndex(({ commit }) => commit === base) + 1;
  const landedBefore = new Set(plan.landed.slice(0, end).map((entry) => entry.goal));
  const landedSince = new Set(plan.landed.slice(end).map((entry) => entry.goal));
  // A goal that landed and was sent back has a summary of work which is not here.
  const isAllHere = ({ id, step }: Goal): boolean => step.kind === "done" && !landedSince.has(id);

  const earlier = plan.goals
    .filter(({ id }) => id !== goal.id && landedBefore.has(id))
    .slice(-GOALS_SHOWN)
    .map((other) =>
      isAllHere(other)
        ? line(other, outsideWork(other) ?? clip(descriptionOf(other), MOST.summary))
        : line(other, "its first version is here. It was sent back for a change, which is not."),
    );
  const rest = liveGoals(plan).filter(
    (other) => other.id !== goal.id && !landedBefore.has(other.id) && !isAllHere(other),
  );
  // Those that follow it come first, since they are where its work ends.
  const place = plan.goals.findIndex(({ id }) => id === goal.id);
  const above = new Set(plan.goals.slice(0, place).map(({ id }) => id));
  const later = rest
    .toSorted((a, b) => Number(above.has(a.id)) - Number(above.has(b.id)))
    .slice(0, GOALS_SHOWN)
    .map((other) => line(other, outsideWork(other) ?? clip(other.objective.trim(), MOST.objective)));
  const more = rest.length - later.length;
  return { earlier, later: more > 0 ? [...later, `And ${count(more, "more goal")}.`] : later };
}

/** The user's answers to the questions of goals that are done. A goal that was split has handed its own on. */
export function answersForOthers(plan: Plan, goal: Goal): Goal["guidance"] {
  const all = plan.goals.filter(({ step }) => step.kind === "done").flatMap(({ guidance }) => guidance);
  const asked = new Set(goal.guidance.map(({ question }) => question));
  return all.filter(({ question }) => question !== undefined && !asked.has(question));
}

/** A sync's objective would read as an order to resolve conflicts, and its summary tells only of those. */
function outsideWork({ sync }: Goal): string | undefined {
  return sync && `it brings in the user's commits, up to ${shortCommit(sync.commit)}.`;
}

function line({ id, title }: Goal, words: string): string {
  return `${id}, ${clip(title, MOST.title)}${words && `: ${words}`}`;
}
