// A goal's commits: what its work builds on, where that work is, and the message it lands with.

import type { PlanChange } from "../plan/change.ts";
import type { Moved } from "../plan/commands.ts";
import type { Goal, Plan, ProjectSettings } from "../plan/state.ts";
import { withoutClosing, withoutPings } from "../references.ts";
import { paragraphs } from "../words.ts";

/** The commit that the goal's work is measured from. */
export function baseOf(plan: Plan, goal: Goal): string {
  return goal.sync?.merge?.commit ?? goal.base ?? plan.tip;
}

/** A sync that is yet to be merged, or changes of the user's, must be in the goal's work before anyone sees it. */
export function lacksOutsideWork(goal: Goal): boolean {
  return goal.submitted !== undefined || (goal.sync !== undefined && goal.snapshot === null);
}

/** Besides what its work lacks, an owner gets each sync that has landed, before its next turn. */
export function owesCombining(plan: Plan, goal: Goal): boolean {
  if (goal.step.kind === "checking") return lacksOutsideWork(goal);
  if (goal.step.kind !== "working" || goal.turn || goal.base === plan.tip) return false;
  const since = new Set(landedSince(plan, goal).map((landed) => landed.goal));
  return plan.goals.some(({ id, sync, isByHand }) => (sync || isByHand) && since.has(id));
}

/** The commits besides its base and its snapshot that a sync, or a goal with changes of the user's, needs. */
export function outsideCommitsOf(goal: Pick<Goal, "sync" | "submitted" | "takenIn">): string[] {
  const { sync, submitted = [], takenIn = [] } = goal;
  const handedIn = [...takenIn, ...submitted].map(({ commit }) => commit);
  return [sync?.commit ?? [], sync?.merge?.commit ?? [], ...handedIn].flat();
}

export function landedSince({ landed }: Plan, { base }: Goal): Plan["landed"] {
  return landed.slice(landed.findIndex(({ commit }) => commit === base) + 1);
}

/** The goal's work is another commit now, on a later base, so no approval holds. */
export function standOn(goal: Goal, { onto, merge, snapshot }: Moved): void {
  goal.base = onto;
  if (goal.sync && merge) goal.sync.merge = merge;
  goal.snapshot = snapshot;
  goal.approval = null;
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
  // A merge has git's own subject, which commitlint and its like let pass.
  const into = goal.sync?.branch === plan.branch.name ? "" : ` into ${plan.branch.name}`;
  const subject = goal.sync ? `Merge branch '${goal.sync.branch}'${into}` : goal.title;
  const written = withoutOurTrailers(own ?? "") || subject;
  const message = plan.settings.fromIssue || plan.settings.isFollowed ? withoutPings(written) : written;
  return withTrailers(
    withoutClosing(message, (reference) => mayClose(plan, goal, reference)),
    trailers,
  );
}

/** Only where the user has named the issue, or has handed in the work. An issue's own plan closes it by its pull request. */
function mayClose({ settings, brief }: Plan, { submitted, takenIn }: Goal, reference: string): boolean {
  const [, ...after] = brief.text.split(reference);
  return !settings.fromIssue && Boolean(submitted || takenIn || after.some((text) => !/^\d/.test(text)));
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
