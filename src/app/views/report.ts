// The Markdown that a person reads in the morning: what needs them first, then the proof.

import { type Totals, totalOf } from "../../core/plan/budget.ts";
import { goalsAndPlanning, isRetired, liveGoals, publicId } from "../../core/plan/find-goals.ts";
import type { ClaimedEvidence, Goal, Plan } from "../../core/plan/state.ts";
import { describeDependence } from "../../core/proof/baseline-and-final.ts";
import { describeBefore, describeProbing, describeStrength } from "../../core/proof/describe-proof.ts";
import { currentProof, passed } from "../../core/proof/evidence.ts";
import { guardedChangesOf } from "../../core/proof/landed-changes.ts";
import { finalFailureOf } from "../../core/proof/runs.ts";
import type { Evidence } from "../../core/proof/state.ts";
import { lacksShowing } from "../../core/proof/strength.ts";
import { describeSource, stepAfterImport } from "../../core/views/imported.ts";
import { nextStep } from "../../core/views/next-step.ts";
import { describeNotice } from "../../core/views/notices.ts";
import type { CriterionView, EvidenceView, GoalView, PlanView } from "../../core/views/status.ts";
import {
  atLeast,
  block,
  bullets,
  clip,
  code,
  count,
  describeEvidence,
  describeFinding,
  dollars,
  duration,
  paragraphs,
  quote,
  shortCommit,
  thousands,
  withSpaces,
} from "../../core/words.ts";
import type { Store } from "../../store/store.ts";
import type { Host } from "../../worker/host.ts";
import { type ArtifactLinks, listArtifacts } from "./artifacts.ts";
import { describeChangeSize } from "./change-size.ts";
import { resultsOf } from "./details.ts";
import { ACTIVITIES, type Activity, timeSpent } from "./time-spent.ts";

const OUTPUT_SHOWN = 1500;

export async function writeReport(
  { store, home }: Pick<Host, "store" | "home">,
  plan: Plan,
  view: PlanView,
  links?: ArtifactLinks,
): Promise<string> {
  const outputs = new Map<string, string>();
  for (const run of [plan.final, plan.final?.originals?.run ?? null, ...plan.goals.map(currentProof)]) {
    for (const evidence of resultsOf(run)) {
      if (!passed(evidence)) outputs.set(evidence.id, await store.evidence.output(plan.id, evidence.id));
    }
  }
  const describe = (evidence: Evidence | EvidenceView): string => {
    const output = clip(outputs.get(evidence.id) ?? "", OUTPUT_SHOWN).trim();
    const how = evidence.reused ? "as it had on the same files before" : `in ${duration(evidence.durationMs)}`;
    return paragraphs(
      `${describeEvidence(evidence)} on ${code(shortCommit(evidence.commit))}, ${how}.`,
      output && block(output),
    );
  };
  const goals = plan.goals.flatMap((goal, index) => {
    const shown = view.goals[index];
    return shown ? [{ goal, shown }] : [];
  });
  const done = view.goals.filter(({ status }) => status === "done").length;

  return `${paragraphs(
    `# ${plan.title}`,
    `**${stateOf(view)}**: ${done} of ${count(liveGoals(plan).length, "goal")} on ${code(view.branch)}, from ${code(shortCommit(plan.base))}. ${await describeChangeSize(home, plan)}`.trim(),
    describeSource(view),
    view.confinement === "none" && "Its agents and checks were not confined.",
    section("Needs you", needsYou(view)),
    section("Notices", bullets(view.notices.map(describeNotice))),
    section("Goals", bullets(view.goals.map(goalLine))),
    section("What the plan assumes", bullets(plan.assumptions)),
    section("Evidence", paragraphs(...goals.map(({ goal, shown }) => goalSection(plan, goal, shown, describe)))),
    section("The final run", finalRun(plan, describe)),
    section("Artifacts", listArtifacts(plan, links)),
    section("Judged, not checked", bullets(view.goals.flatMap(judged))),
    section(
      "Guarded changes",
      bullets(
        plan.goals.flatMap((goal) =>
          isRetired(goal) && goal.landedChanges.length === 0 ? [] : guardedChanges(plan, goal),
        ),
      ),
    ),
    section("Flaky checks", bullets(flakyChecks(plan))),
    section("Rulings", bullets(plan.goals.flatMap(rulings))),
    section("Time and tokens", paragraphs(spending(plan), await whereTimeWent(store, plan, view))),
  )}\n`;
}

function stateOf({ status, claimed }: PlanView | GoalView): string {
  return claimed && status === "done" ? "done, as claimed" : withSpaces(status);
}

function describeClaim(status: string, { command, said }: ClaimedEvidence): string {
  return paragraphs(
    `Claimed: ${status}. ${command ? code(command) : "It"} was not checked here.`,
    said && quote(clip(said, OUTPUT_SHOWN)),
  );
}

function section(title: string, body: string): string {
  return body && `## ${title}\n\n${body}`;
}

function needsYou(view: PlanView): string {
  const questions = view.questions.map(({ text, command }) => paragraphs(text, block(command, "sh")));
  const step = stepAfterImport(view) ?? (view.status === "done" || view.status === "running" ? null : nextStep(view));
  const suggestions = view.suggestions.map(
    ({ id, from, title }) =>
      `The owner of ${from} suggests a goal: ${title}. ${code(`steadyhand steer add --suggestion ${id}`)} adds it.`,
  );
  const unread = view.goals.flatMap(({ id, messages }) =>
    messages
      .filter(({ state }) => state === "unread")
      .map(({ text }) => `${id} ended before any turn read your message: ${text}`),
  );
  const { length } = view.notices;
  const nothing =
    length > 0 ? `No question is open, but read the ${length > 1 ? "notices" : "notice"} below.` : "Nothing.";
  return paragraphs(view.reason, ...questions, step, bullets([...suggestions, ...unread])) || nothing;
}

function goalLine(goal: GoalView): string {
  const { id, title, strength, supersededBy } = goal;
  const state = supersededBy.length > 0 ? `split into ${supersededBy.join(", ")}` : stateOf(goal);
  const proof = strength && supersededBy.length === 0 ? `, **${strength}**${goal.shown?.weakly ? " weakly" : ""}` : "";
  return `${id} ${title.replace(/\s+/g, " ")}: ${state}${proof}`;
}

function goalSection(
  plan: Plan,
  goal: Goal,
  shown: GoalView,
  describe: (evidence: Evidence | EvidenceView) => string,
): string {
  if (isRetired(goal)) {
    return `### ${goal.id}: ${goal.title} (${shown.supersededBy.length > 0 ? `split into ${shown.supersededBy.join(", ")}` : "dropped"})`;
  }
  const proof = currentProof(goal);
  const review = goal.reviews.at(-1);
  const criterion = (view: CriterionView): string => {
    const { id, text, status, strength, check, evidence, judgedBy } = view;
    if (evidence?.outcome === "claimed") return `[ ] **${id}** ${text}\n${describeClaim(status, evidence)}`;
    const unproven = check
      ? `${code(check)} has not run on the current work.`
      : "It has no check, and is not judged yet.";
    const basis = evidence ? describe(evidence) : judgedBy ? `Judged by the ${judgedBy}.` : unproven;
    // A pass either way is no tick for a goal that has to show its change, and has not.
    const ticked = status === "pass" && !(strength === "holds" && lacksShowing(plan, goal) && shown.status !== "done");
    const onBase = view.passedOnBase ? "It passed on the base too, so it proves nothing new." : "";
    const before = (evidence && describeBefore(evidence.before, evidence.tests?.shown)) || onBase;
    const lines = [`[${ticked ? "x" : " "}] **${id}** ${text}`, before, basis];
    return lines.filter(Boolean).join("\n");
  };
  const others = (proof?.evidence ?? []).filter(({ command }) => !goal.criteria.some(({ check }) => check === command));
  return paragraphs(
    `### ${goal.id}: ${goal.title} (${stateOf(shown)})`,
    shown.strength && `**${shown.strength}**: ${describeStrength(shown)}`,
    shown.shortfall,
    shown.unshownBecause && `Why the owner says that nothing can be shown:\n${quote(shown.unshownBecause)}`,
    shown.source && `Imported from ${code(shown.source.id)}, which was ${code(shown.source.status)}.`,
    shown.waiting && `${shown.waiting.reason}${shown.waiting.until ? ` Next try: ${shown.waiting.until}.` : ""}`,
    goal.commitMessage && `The change:\n${quote(goal.commitMessage)}`,
    // A summary may tell only of the last turn.
    goal.summary && !(goal.commitMessage && shown.status === "done") && `The owner says:\n${quote(goal.summary)}`,
    bullets([
      ...shown.criteria.map(criterion),
      ...others.map((evidence) => `[${passed(evidence) ? "x" : " "}] ${describe(evidence)}`),
      ...(proof?.failedSetup ? [`[ ] Before any check: ${describe(proof.failedSetup)}`] : []),
    ]),
    describeProbing(shown.probing),
    review &&
      `The reviewer (${review.agent}) says **${review.verdict}**:\n${quote(
        paragraphs(review.summary, bullets(review.findings.map(describeFinding))),
      )}`,
    shown.status === "done" && goal.approval?.by === "arbiter" && "The arbiter approved it in the reviewer's place.",
  );
}

function finalRun({ final, red }: Plan, describe: (evidence: Evidence) => string): string {
  const stillRed = red?.length ? `Failing since before the plan began: ${red.map(code).join(", ")}.` : "";
  if (!final) return paragraphs("Not made yet. It comes after the last goal.", stillRed);
  const failure = finalFailureOf(final);
  if (failure) return paragraphs(bullets(failure.evidence.map(describe)), describeDependence(failure));
  if (final.evidence.length === 0) return "This plan has no checks, so nothing was proven by a command.";
  return `${count(final.evidence.length, "check")} passed on ${code(shortCommit(final.commit))}, in a fresh checkout.`;
}

function judged({ id: goal, criteria }: GoalView): string[] {
  return criteria
    .filter(({ judgedBy }) => judgedBy)
    .map(({ id, text, judgedBy }) => `${goal} ${id}, by the ${judgedBy}: ${text}`);
}

function guardedChanges(plan: Plan, goal: Goal): string[] {
  return guardedChangesOf(plan, goal).map(({ path, why, mustBeAccepted, acceptedBy, landed }) => {
    const excused = landed || (currentProof(goal)?.passesWithOriginals && !mustBeAccepted);
    const unaccepted = excused ? "The checks also pass without this change." : "Not accepted.";
    return `${goal.id} ${code(path)}: ${why}. ${acceptedBy ? `Accepted by the ${acceptedBy}.` : unaccepted}`;
  });
}

function flakyChecks(plan: Plan): string[] {
  return plan.flaky.map(
    ({ goal, command }) => `${code(command)} passed only on its second try${goal ? `, in ${goal}` : ""}.`,
  );
}

function rulings({ id, rulings }: Goal): string[] {
  return rulings.map(({ agent, ruling, reason }) => `${id}, **${ruling}** (${agent}): ${reason}`);
}

function spending(plan: Plan): string {
  const rows = goalsAndPlanning(plan).flatMap(({ id, spent }) =>
    spent.map((row) => ({ goal: publicId(id) ?? "", ...row })),
  );
  if (rows.length === 0) return "No turn has ended yet.";
  const figures = (totals: Totals): string =>
    [
      totals.turns,
      duration(totals.durationMs),
      totals.tokens === null ? "unknown" : atLeast(totals, "tokens") + thousands(totals.tokens),
      totals.cost === null ? "unknown" : atLeast(totals, "cost") + dollars(totals.cost),
    ].join(" | ");
  const total = totalOf(rows);
  const table = [
    "| Goal | Role | Agent | Turns | Time | Tokens | Cost |",
    "| --- | --- | --- | ---: | ---: | ---: | ---: |",
    ...rows.map((row) => `| ${row.goal} | ${row.role} | ${row.agent} | ${figures(row)} |`),
    `| **All** | | | ${figures(total)} |`,
  ];
  return table.join("\n");
}

const ACTIVITY_NAMES: Record<Activity, string> = {
  turns: "Agents' turns",
  checks: "Checks",
  setup: "Setup",
  user: "Waiting for you",
  capacity: "Waiting for an agent",
  stopped: "Paused or stopped",
  other: "Git, checkouts and the rest",
};

/** An imported plan spent its time elsewhere. */
async function whereTimeWent(store: Store, plan: Plan, { revision }: PlanView): Promise<string> {
  if (plan.origin) return "";
  const isOver = "at" in plan.phase;
  const spent = await timeSpent(store, plan, revision);
  const rows = ACTIVITIES.filter((activity) => spent[activity] > 0).map(
    (activity) => `| ${ACTIVITY_NAMES[activity]} | ${duration(spent[activity])} |`,
  );
  if (rows.length === 0) return "";
  return paragraphs(
    `From start to ${isOver ? "end" : "its last change"}: ${duration(ACTIVITIES.reduce((sum, activity) => sum + spent[activity], 0))}.`,
    ["| Of that | Time |", "| --- | ---: |", ...rows].join("\n"),
  );
}
