// A goal's commits: what its work builds on, where that work is, and the message it lands with.

import type { PlanChange } from "../plan/change.ts";
import type { Goal, Plan, ProjectSettings } from "../plan/state.ts";
import { paragraphs } from "../words.ts";

export function baseOf(plan: Plan, goal: Goal): string {
  return goal.base ?? plan.tip;
}

/** The goal's work as it was last saved. */
export function headOf(plan: Plan, goal: Goal): string {
  return goal.snapshot?.commit ?? baseOf(plan, goal);
}

/** The owner goes on in a new checkout, with a new session. The time keeps the id apart from those of other stores. */
export function leaveCheckout({ plan, now }: PlanChange, goal: Goal): void {
  goal.checkoutId = `${now}-${plan.epoch}-${goal.attempt}`;
  goal.session = null;
}

/** `own` is the owner's message. Without one, the goal's title stands in. */
export function commitMessage(plan: Plan, goal: Goal, own: string | undefined): string {
  const trailers = [`Steadyhand-Plan: ${plan.id}`, `Steadyhand-Goal: ${goal.id}`];
  return withTrailers(withoutOurTrailers(own ?? "") || goal.title, trailers);
}

/** What the goal's work is as a whole. A summary may tell only of the last turn. */
export function descriptionOf(goal: Goal): string {
  return goal.commitMessage ?? goal.summary;
}

export function signedOff(
  { settings }: Pick<ProjectSettings, "settings">,
  { name, email }: Plan["author"],
  message: string,
): string {
  return settings.signOff ? withTrailers(message, [`Signed-off-by: ${name} <${email}>`]) : message;
}

/** Git looks for trailers only in the last paragraph, so these join any that are there. None is added twice. */
export function withTrailers(message: string, trailers: string[]): string {
  const text = message.trimEnd();
  const [, ...body] = text.split(/\n\s*\n/);
  const last = body.at(-1)?.split("\n") ?? [];
  const joins = /^[\w-]+: /.test(last[0] ?? "") && last.every((line) => /^([\w-]+: |\s)/.test(line));
  if (!joins) return paragraphs(text, trailers.join("\n"));
  return [text, ...trailers.filter((trailer) => !last.includes(trailer))].join("\n");
}

/** Also tidies blank lines and the ends of lines, as `git commit` does. */
export function withoutOurTrailers(message: string): string {
  const lines = message.split("\n").filter((line) => !/^Steadyhand-\w+: /.test(line));
  const text = lines.map((line) => line.trimEnd()).join("\n");
  return text.replace(/\n{3,}/g, "\n\n").trim();
}
