// What a pull request says: what changed and what is shown, then the notices, and what was only judged.

import { descriptionOf, withoutOurTrailers } from "../core/goal/commits.ts";
import { goalOf } from "../core/plan/find-goals.ts";
import type { MergeablePart } from "../core/plan/mergeable.ts";
import type { Goal, Plan } from "../core/plan/state.ts";
import { describeStrength } from "../core/proof/describe-proof.ts";
import { guardedChangesOf } from "../core/proof/landed-changes.ts";
import { STRENGTHS } from "../core/proof/strength.ts";
import { describeNotice, noticesOf } from "../core/views/notices.ts";
import { type GoalView, viewGoal } from "../core/views/status.ts";
import { bullets, code, count, describeEvidence, paragraphs, quote, shortCommit } from "../core/words.ts";
import { defuse, defuseTitle } from "./public-text.ts";
import type { PullParts } from "./pull-body.ts";

/** The name of the commit status. */
export const STATUS_NAME = "steadyhand";

/** GitHub takes 256 characters and Gitea 255. */
const LONGEST_TITLE = 255;
/** GitHub takes 65,536 characters in all. This leaves a quarter to the template and to people. */
const LONGEST_PART = 22_000;

export interface PullContent {
  plan: Plan;
  part: MergeablePart;
  /** The issue that it closes. */
  issue: number | null;
  /** Those of the part's goals that the base has already. They are only named. */
  mergedGoals: string[];
  /** Besides the plan's own. */
  notices: string[];
  /** Masks secrets. */
  clean(text: string): string;
}

export function titleOf({ plan, part, clean }: PullContent): string {
  const suffix = part.through ? `, through ${part.through}` : "";
  return [...defuseTitle(clean(plan.title))].slice(0, LONGEST_TITLE - suffix.length).join("") + suffix;
}

export function partsOf({ plan, part, issue, mergedGoals, notices: more, clean }: PullContent): PullParts {
  const own = part.goals.filter((id) => !mergedGoals.includes(id));
  const goals = own.map((id) => goalOf(plan, id)).filter(({ sync }) => !sync);
  const views = goals.map((goal) => viewGoal(plan, goal));
  const notices = noticesOf(plan).filter(({ goal }) => goal === null || own.includes(goal));
  const section = (title: string, lines: string[]): string | false =>
    lines.length > 0 && `**${title}**\n\n${bullets(lines)}`;
  const changes = paragraphs(
    part.through && `This has only ${own.join(", ")} of its plan.`,
    ...goals.map((goal) => describeChange(goal, part)),
    mergedGoals.length > 0 && `It builds on ${mergedGoals.join(", ")}, whose work is merged already.`,
  );
  const proof = paragraphs(
    section("What is shown", views.filter(({ id }) => !part.outdated.includes(id)).map(describeShown)),
    describeFinalRun(plan, part),
    section("Notices", [
      ...more,
      ...notices.map(describeNotice),
      ...goals.flatMap((goal) => acceptedChanges(plan, goal)),
    ]),
    section("Judged, not checked", views.flatMap(judged)),
    section("What the plan assumes", plan.assumptions),
  );
  const safe = (text: string): string => cutToFit(defuse(clean(text)), plan);
  return { changes: paragraphs(issue !== null && `Closes #${issue}.`, safe(changes)), proof: safe(proof) };
}

/** For the commit status, which takes 140 characters. */
export function summaryOf({ plan, part }: Pick<PullContent, "plan" | "part">): string {
  const views = part.goals.map((id) => goalOf(plan, id)).flatMap((goal) => (goal.sync ? [] : viewGoal(plan, goal)));
  const tally = STRENGTHS.flatMap((wanted) => {
    const { length } = views.filter(({ strength }) => (strength ?? "judged") === wanted);
    return length > 0 ? `${length} ${wanted}` : [];
  });
  const checks = new Set([...part.checks, ...plan.settings.checks.filter((check) => !plan.red?.includes(check))]).size;
  return `${checks > 0 ? `${count(checks, "check")} passed` : "No check was run"}. ${count(views.length, "goal")}: ${tally.join(", ")}.`;
}

/** An agent's words are in a quote, which ends whatever they leave open. */
function describeChange(goal: Goal, { outdated }: MergeablePart): string {
  const isUnchanged = goal.snapshot?.commit === goal.base;
  const whole = outdated.includes(goal.id) ? "" : withoutOurTrailers(descriptionOf(goal));
  const said = whole.split("\n")[0] === goal.title ? whole.slice(goal.title.length).trim() : whole;
  return paragraphs(
    `**${goal.id}** ${goal.title.replace(/\s+/g, " ")}${isUnchanged ? " (no change)" : ""}`,
    said && quote(said),
  );
}

function describeShown(view: GoalView): string {
  const checked = view.criteria.flatMap(({ text, evidence, strength }) => {
    if (!evidence || evidence.outcome === "claimed") return [];
    const saysMore = text !== `${code(evidence.command)} passes.`;
    return `${saysMore ? `${text} ` : ""}${describeEvidence(evidence)}${strength ? `: ${strength}` : ""}.`;
  });
  return [`**${view.id}** ${describeStrength(view) || "Its checks pass."}`, bullets(checked)]
    .filter(Boolean)
    .join("\n");
}

function describeFinalRun({ final, tip }: Plan, part: MergeablePart): string {
  if (part.through || final?.commit !== tip) return "";
  if (final.evidence.length === 0) return "This work has no checks, so nothing was proven by a command.";
  const passes = bullets(final.evidence.map(describeEvidence));
  return `On a fresh checkout of ${code(shortCommit(tip))}:\n\n${passes}`;
}

function judged({ id, criteria }: GoalView): string[] {
  return criteria.flatMap(({ text, judgedBy }) => (judgedBy ? `${id}, by the ${judgedBy}: ${text}` : []));
}

function acceptedChanges(plan: Plan, goal: Goal): string[] {
  return guardedChangesOf(plan, goal).flatMap(({ path, why, acceptedBy }) =>
    acceptedBy ? `${goal.id} changes the guarded file ${code(path)}: ${why}. The ${acceptedBy} accepted that.` : [],
  );
}

/** Said first, since the cut may fall inside a code block. A code span that it cuts in two is prose then. */
function cutToFit(text: string, { id }: Plan): string {
  if (text.length <= LONGEST_PART) return text;
  const cut = text.slice(0, LONGEST_PART).replace(/\n[^\n]*$/, "");
  return paragraphs(`This is cut to fit. ${code(`steadyhand report ${id}`)} prints all of it.`, defuse(cut));
}
