// What an apply answers, and when `serve` tries again.

import * as z from "zod";
import type { Persona } from "./persona.ts";

export const TARGETS = ["steadyhand", "harnesses", "hermes", "t3"] as const;
/** Worst first. */
export const APPLY_STATES = ["failed", "waiting", "applied", "in_place"] as const;

export type TargetName = (typeof TARGETS)[number];
export type ApplyState = (typeof APPLY_STATES)[number];

const ANSWER = z.object({ state: z.enum(APPLY_STATES), reason: z.string() });

export const APPLIED = z.object({
  state: z.enum(APPLY_STATES),
  /** Why it is `waiting` as a whole, apart from any target. */
  reason: z.string().nullable(),
  /** Of the persona that it worked from. Null if it never got the lock. */
  hash: z.string().nullable(),
  targets: z.array(ANSWER.extend({ target: z.enum(TARGETS) })),
});

export const TARGET_STATUS = z.object({
  target: z.enum(TARGETS),
  state: z.enum(["in_place", "outdated"]),
  reason: z.string().nullable(),
  last: ANSWER.nullable().describe("What the last apply answered, if it left this target outdated."),
});

export type Answer = z.infer<typeof ANSWER>;
export type Applied = z.infer<typeof APPLIED>;
export type TargetAnswer = Applied["targets"][number];
export type TargetStatus = z.infer<typeof TARGET_STATUS>;

export interface PersonaView {
  hash: string;
  persona: Persona | null;
}

export const ROUNDS = 3;

export function isSettled({ state }: { state: ApplyState }): boolean {
  return state === "applied" || state === "in_place";
}

export function worstOf(answers: readonly Answer[]): ApplyState {
  return APPLY_STATES.find((state) => answers.some((answer) => answer.state === state)) ?? "in_place";
}

/** One answer for the steps of one target. Null is a step that had nothing to do. */
export function combineAnswers(steps: readonly (Answer | null)[]): Answer {
  const taken = steps.filter((step) => step !== null);
  return { state: worstOf(taken), reason: taken.map(({ reason }) => reason).join(" ") || "It is up to date." };
}

/** What an earlier round did is still this apply's work, when a later one finds it in place. */
export function afterRound(earlier: readonly TargetAnswer[], latest: readonly TargetAnswer[]): TargetAnswer[] {
  return latest.map((answer) => {
    const done = earlier.find(({ target, state }) => target === answer.target && state === "applied");
    return answer.state === "in_place" && done ? done : answer;
  });
}

/** `doubt` says why that persona may not be the current one any more, in which case no target counts as settled. */
export function conclude(hash: string, answers: readonly TargetAnswer[], doubt: string | null): Applied {
  const targets = answers.map(
    (answer): TargetAnswer => (doubt && isSettled(answer) ? { ...answer, state: "waiting", reason: doubt } : answer),
  );
  return { state: worstOf(targets), reason: doubt, hash, targets };
}

/** `differences` lists what is not as the persona wants it. */
export function targetStatusOf(target: TargetName, differences: string[], last: readonly TargetAnswer[]): TargetStatus {
  if (differences.length === 0) return { target, state: "in_place", reason: null, last: null };
  const left = last.find((answer) => answer.target === target && !isSettled(answer));
  const reason = differences.join(" ");
  return { target, state: "outdated", reason, last: left ? { state: left.state, reason: left.reason } : null };
}

/** `tries` counts the applies in a row that did not settle. A service may turn idle at any time; a failure lasts. */
export function retrySeconds(state: ApplyState, tries: number): number {
  return Math.min(2 ** tries, state === "failed" ? 900 : 60);
}
