// Fills the templates in prompts/. Each prompt stands alone, and each part of it is cut to a size.
//
// Providers charge less for a beginning that they have seen before. So a role's template starts with its rules, which
// hold no variable, goes on with what is the same for the whole plan, and ends with the goal.

import Mustache from "mustache";
import { renderBrief } from "../../brief/render.ts";
import type { EventKind } from "../../core/events.ts";
import { baseOf, headOf } from "../../core/goal/commits.ts";
import { adviceOnLeftOut } from "../../core/goal/left-out.ts";
import { rankTips } from "../../core/goal/tips.ts";
import { isGoal } from "../../core/plan/find-goals.ts";
import { LONGEST_PLANNED, LONGEST_PROMPTED } from "../../core/plan/outline.ts";
import { draftOutline } from "../../core/plan/planning.ts";
import type { Role } from "../../core/plan/settings.ts";
import type { Assignment, Goal, Plan, Planning, Review } from "../../core/plan/state.ts";
import {
  adviceOnShortfall,
  describeProbing,
  describeShortfall,
  describeStrengthOf,
} from "../../core/proof/describe-proof.ts";
import { checksOf, currentProof } from "../../core/proof/evidence.ts";
import { isProven, reasonToAccept } from "../../core/proof/proven.ts";
import { mustShow } from "../../core/proof/strength.ts";
import { noticesFor } from "../../core/views/notices.ts";
import { block, bullets, clip, code, count, describeFinding, duration, paragraphs, quote } from "../../core/words.ts";
import type { Uses } from "../context.ts";
import arbiter from "./arbiter.md?raw";
import attached from "./attached.md?raw";
import { summarizeChange } from "./change-summary.ts";
import commitPart from "./commit.md?raw";
import { describeArtifacts, type Image } from "./describe-artifacts.ts";
import { describeBaseline, describeFailures, describePasses, listResults } from "./describe-runs.ts";
import goalPart from "./goal.md?raw";
import { answersForOthers, describeOtherGoals } from "./other-goals.ts";
import owner from "./owner.md?raw";
import planPart from "./plan.md?raw";
import planner from "./planner.md?raw";
import reviewer from "./reviewer.md?raw";
import steer from "./steer.md?raw";
import system from "./system.md?raw";
import tipsPart from "./tips.md?raw";

type PromptContext = Uses<"store" | "mirror">;

/** In characters. No prompt can exceed their sum. */
const MOST = {
  context: LONGEST_PROMPTED,
  objective: LONGEST_PROMPTED,
  guidance: 30_000,
  list: 12_000,
  words: 12_000,
  diff: 60_000,
};
const HISTORY: EventKind[] = [
  "goal.reported",
  "checks.failed",
  "goal.reviewed",
  "goal.ruled",
  "turn.failed",
  "turn.interrupted",
];

const PARTS = { plan: planPart, goal: goalPart, commit: commitPart, tips: tipsPart };

function render(template: string, view: object): string {
  return Mustache.render(template, view, PARTS, { escape: String });
}

function list(items: readonly string[]): string {
  return clip(bullets(items), MOST.list);
}

/** Keeps items whole. If not all fit, the newest stay. */
function newest(items: readonly string[], most = MOST.guidance): string {
  let remaining = most;
  const lastLeftOut = items.findLastIndex(({ length }) => {
    remaining -= length;
    return remaining < 0;
  });
  const left = lastLeftOut + 1;
  return bullets([...(left > 0 ? [`[… ${left} earlier left out …]`] : []), ...items.slice(left)]);
}

function describeGuidance({ from, text, question }: Assignment["guidance"][number]): string {
  const said = `The ${from}: ${clip(text, MOST.words)}`;
  return question ? `The user was asked:\n${clip(quote(question), MOST.words)}\n\n${said}` : said;
}

export function systemPrompt(role: Role): string {
  return render(system, { role });
}

export function steerPrompt(text: string): string {
  return render(steer, { text: clip(text, MOST.words) });
}

/** What a prompt depends on in the session that gets it. */
interface Listener {
  /** It has not seen the goal's earlier turns. */
  handOver: boolean;
  takesImages: boolean;
  /** Its checkout lacks the goal's work. */
  hasOnlyBase?: boolean;
}

export async function promptFor(
  context: PromptContext,
  plan: Plan,
  goal: Assignment,
  role: Role,
  { handOver, takesImages, hasOnlyBase = false }: Listener,
): Promise<{ text: string; images?: Image[] }> {
  if (!isGoal(goal)) return { text: await plannerPrompt(context, plan, goal) };
  if (role === "owner") return { text: await ownerPrompt(context, plan, goal, handOver) };
  // A provider refuses a whole prompt for one damaged or oversized picture, so a turn that is tried again has none.
  const withImages = takesImages && goal.roles[role].failures === 0;
  const { text: artifacts, images } = await describeArtifacts(context, plan, goal, withImages);
  if (role === "reviewer") return { text: await reviewerPrompt(context, plan, goal, artifacts), images };
  return { text: await arbiterPrompt(context, plan, goal, artifacts, hasOnlyBase), images };
}

/** For a session in the user's own harness. */
export async function attachedPrompt(context: Uses<"store">, plan: Plan, goal: Goal): Promise<string> {
  return render(attached, {
    ...goalView(plan, goal),
    tips: await describeTips(context, plan),
    setbacks: await describeSetbacks(context, plan, goal),
  });
}

/** Why the goal is back with its owner. Empty if it has not been sent back. */
export async function describeSetbacks(context: Uses<"store">, plan: Plan, goal: Goal): Promise<string> {
  const review = goal.reviews.at(-1);
  const failures = await describeFailures(context, plan, goal);
  const ruling = goal.guidance.at(-1);
  return paragraphs(
    goal.conflicts.length > 0 && `It conflicts with goals that landed first, in:\n${list(goal.conflicts)}`,
    list((goal.leftOut ?? []).map(adviceOnLeftOut)),
    failures && `These checks failed:\n\n${failures}`,
    clip(adviceOnShortfall(plan, goal), MOST.words),
    review?.verdict === "revise" && `The reviewer asks for changes. ${describeReview(review)}`,
    ruling?.from === "arbiter" && `The arbiter says: ${clip(ruling.text, MOST.words)}`,
  );
}

async function plannerPrompt(context: PromptContext, plan: Plan, { guidance, usersChecks }: Planning): Promise<string> {
  return render(planner, {
    brief: clip(plan.brief.text.trim(), LONGEST_PLANNED),
    checks: list(usersChecks.map(code)),
    folder: plan.settings.folder,
    setup: plan.settings.setup && code(plan.settings.setup),
    draft: plan.goals.length > 0 && block(clip(renderBrief({ ...draftOutline(plan), context: "" }), MOST.diff), "md"),
    requests: newest(guidance.map((said) => (said.question ? describeGuidance(said) : clip(said.text, MOST.words)))),
    tips: await describeTips(context, plan),
    baseline: await describeBaseline(context, plan),
    checkTime: duration(plan.settings.limits.checkSeconds * 1000),
  });
}

async function ownerPrompt(context: PromptContext, plan: Plan, goal: Goal, handOver: boolean): Promise<string> {
  const review = goal.reviews.at(-1);
  const history =
    handOver && goal.spent.length > 0 ? await context.store.ledger.recent(plan, goal.id, HISTORY, 12) : [];
  const [last] = await context.store.ledger.recent(plan, goal.id, ["goal.merged", "goal.saved"], 1);
  const wasMerged = last?.kind === "goal.merged";
  const news = {
    // A sync starts from a merge, which its objective explains.
    merged: goal.sync ? wasMerged && goal.spent.length > 0 : wasMerged || goal.conflicts.length > 0,
    formatted: goal.formattedAs === headOf(plan, goal),
    backgroundEnded: "waited" in goal.step && goal.step.waited === "ended",
    backgroundRuns: "waited" in goal.step && goal.step.waited === "running",
  };
  return render(owner, {
    ...goalView(plan, goal),
    tips: await describeTips(context, plan),
    history: list(history.map(({ text }) => clip(text, 1000))),
    ...news,
    hasNews: Object.values(news).includes(true),
    setup: plan.settings.setup && code(plan.settings.setup),
    conflicts: list(goal.conflicts),
    leftOut: list((goal.leftOut ?? []).map(adviceOnLeftOut)),
    lacking: list(
      (plan.notices ?? []).filter(({ kind }) => kind === "filter" || kind === "submodule").map(({ text }) => text),
    ),
    failures: paragraphs(await describeFailures(context, plan, goal), clip(adviceOnShortfall(plan, goal), MOST.words)),
    findings: review?.verdict === "revise" && describeReview(review),
    saidDone: "saidDone" in goal.step,
    reviewed: plan.settings.roles.reviewer.length > 0,
  });
}

async function reviewerPrompt(context: PromptContext, plan: Plan, goal: Goal, artifacts: string): Promise<string> {
  const earlier = goal.reviews.at(-1);
  const head = headOf(plan, goal);
  const guarded = currentProof(goal)?.guarded ?? [];
  const guardedDiffs = await Promise.all(
    [...new Set(guarded.map(({ from }) => from))].map((from) => {
      const only = guarded.filter((change) => change.from === from).map(({ path }) => path);
      return summarizeChange(context.mirror, { from, to: head, maxBytes: MOST.diff / 3, only });
    }),
  );
  // A file whose original is older than the base is compared with that above, which is another diff.
  const shownAlready = guarded.filter(({ from }) => from === baseOf(plan, goal)).map(({ path }) => path);
  return render(reviewer, {
    ...(await workView(context, plan, goal, shownAlready)),
    guardedDiff: clip(paragraphs(...guardedDiffs.map(({ diff }) => diff)), MOST.diff / 2),
    artifacts,
    evidence: await describePasses(context, plan, goal),
    conflicts: list(goal.conflicts),
    isByHand: goal.isByHand,
    hasFindings: goal.reviews.some(({ findings }) => findings.length > 0),
    sinceLastReview:
      earlier &&
      (await summarizeChange(context.mirror, { from: earlier.commit, to: head, maxBytes: MOST.diff / 3 })).diff,
  });
}

async function arbiterPrompt(
  context: PromptContext,
  plan: Plan,
  goal: Goal,
  artifacts: string,
  hasOnlyBase: boolean,
): Promise<string> {
  return render(arbiter, {
    ...(await workView(context, plan, goal)),
    dispute: goal.step.kind === "arbitrating" && clip(goal.step.dispute.text, 2 * MOST.words),
    failures: paragraphs(await describeFailures(context, plan, goal), clip(describeShortfall(plan, goal), MOST.words)),
    artifacts,
    hasOnlyBase,
    isChecked: currentProof(goal) !== null,
    results: listResults(goal),
    proven: isProven(plan, goal),
  });
}

function goalView(plan: Plan, goal: Goal): object {
  const own = goal.criteria.map(({ check }) => check);
  const { earlier, later } = describeOtherGoals(plan, goal);
  const isMerge = (goal.sync?.merge?.parents.length ?? 0) > 1;
  return {
    plan: clip(plan.title, 500),
    folder: plan.settings.folder && code(plan.settings.folder),
    context: clip(plan.brief.context.trim(), MOST.context),
    assumptions: list(plan.assumptions),
    id: goal.id,
    title: clip(goal.title, 500),
    objective: clip(goal.objective.trim(), MOST.objective),
    mustShow: mustShow(goal),
    unchanged: goal.unchanged,
    criteria: clip(bullets(goal.criteria.map(describeCriterion)), MOST.objective),
    checks: list(
      checksOf(plan, goal)
        .filter(({ command }) => !own.includes(command))
        .map(
          ({ command, waived }) =>
            `${code(command)}${waived ? " (failed before this plan began; it must pass by the plan's end)" : ""}`,
        ),
    ),
    earlierGoals: list(earlier),
    laterGoals: list(later),
    earlierAnswers: newest(answersForOthers(plan, goal).map(describeGuidance), MOST.list),
    isMerge,
    recentSubjects: !isMerge && list(plan.recentSubjects ?? []),
    hooks: plan.hooks?.inForce.join(", "),
    commitMessage: goal.commitMessage && block(goal.commitMessage),
    guidance: newest(goal.guidance.map(describeGuidance)),
    messages: bullets(
      goal.messages.filter(({ id }) => goal.turn?.messages.includes(id)).map(({ text }) => clip(text, MOST.words)),
    ),
  };
}

async function workView(context: PromptContext, plan: Plan, goal: Goal, shownAlready?: string[]): Promise<object> {
  const [base, commit] = [baseOf(plan, goal), headOf(plan, goal)];
  const guarded = currentProof(goal)?.guarded ?? [];
  return {
    ...goalView(plan, goal),
    base,
    commit,
    summary: clip(goal.summary, MOST.words),
    ...(await summarizeChange(context.mirror, { from: base, to: commit, maxBytes: MOST.diff, shownAlready })),
    strength: currentProof(goal) && clip(describeStrengthOf(plan, goal), MOST.words),
    unshownBecause: reasonToAccept(plan, goal),
    probing: clip(describeProbing(currentProof(goal)?.probing), MOST.list),
    hasHints: Boolean(currentProof(goal)?.probing?.hints.length),
    landedChanges: list(
      plan.goals.flatMap(({ id, landedChanges }) =>
        landedChanges
          .filter(({ path, from }) => !guarded.some((change) => change.path === path && change.from === from))
          .map(({ path, why, from }) => `${id}, ${code(path)}: ${why}. It was as in ${from}.`),
      ),
    ),
    notices: list(noticesFor(plan, goal).map(({ text }) => text)),
    guarded: list(guarded.map(({ path, why }) => `${code(path)}: ${why}`)),
    earlierReviews: clip(paragraphs(...goal.reviews.map(describeReview)), MOST.words),
  };
}

async function describeTips({ store }: Uses<"store">, plan: Plan): Promise<string> {
  const tips = rankTips(await store.tips.list(plan.repo.id));
  const given = tips.filter((tip) => tip.given);
  const more = tips.length - given.length;
  return paragraphs(
    bullets(given.map(({ id, text, source }) => `[${id}] ${source ? "" : "From the user: "}${text}`)),
    more > 0 && `There is no room here for ${count(more, "older tip")}.`,
  );
}

function describeCriterion({ id, text, check }: Goal["criteria"][number]): string {
  return `${id}: ${text} ${check ? `(check: ${code(check)})` : "(no check: it is judged)"}`;
}

function describeReview({ verdict, commit, summary, findings }: Review): string {
  return clip(paragraphs(`On ${commit}, ${verdict}: ${summary}`, bullets(findings.map(describeFinding))), MOST.words);
}
