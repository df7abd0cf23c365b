// The planner adds checks to goals that a person wrote. Whatever else it proposes, the goals keep their words.

import { Failure } from "../errors.ts";
import type { CallOf } from "../goal/tool-schemas.ts";
import { count } from "../words.ts";
import type { GoalOutline } from "./outline.ts";

type Proposed = CallOf<"propose">["goals"][number];

/** What the planner is asked. */
export const ADD_CHECKS: string =
  "Only add checks. Propose the draft's goals again: the same titles, in the same order. Leave each objective empty, " +
  "since the user's own words are kept. Repeat a criterion word for word to give it a check, or add a criterion " +
  "that has one. Use the commands that the brief states, where they can run unattended.";

/** Throws BAD_CALL unless the proposal has one goal for each of `goals`. */
export function withProposedChecks(goals: GoalOutline[], proposed: Proposed[]): GoalOutline[] {
  const isMoved = proposed.some(
    ({ title }, index) => title !== goals[index]?.title && goals.some((goal) => goal.title === title),
  );
  if (proposed.length !== goals.length || isMoved) {
    throw new Failure(
      "BAD_CALL",
      `Nothing was proposed: you were asked only for checks. Call again with the draft's ${count(goals.length, "goal")}, in the same order.`,
    );
  }
  return goals.map((goal, index) => addChecks(goal, proposed[index]));
}

function addChecks(goal: GoalOutline, proposed: Proposed | undefined): GoalOutline {
  const criteria = goal.criteria.map((criterion) => ({ ...criterion }));
  for (const { text, check } of proposed?.criteria ?? []) {
    const same = criteria.find((criterion) => criterion.check === null && criterion.text === text);
    if (check && same) same.check = check;
    else if (check && !criteria.some((criterion) => criterion.check === check)) criteria.push({ text, check });
  }
  // The user's own checks must still show the change.
  const mayHold = proposed?.unchanged && goal.criteria.every(({ check }) => check === null);
  return { ...goal, criteria, ...(mayHold && { unchanged: true }) };
}
