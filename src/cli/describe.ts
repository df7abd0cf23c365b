// A plan's status and ledger as text for a terminal. Whatever a person or an agent wrote is made safe here.

import { EVENTS, type PlanEvent } from "../core/events.ts";
import { describeParty } from "../core/goal/attached-claims.ts";
import type { Totals } from "../core/plan/budget.ts";
import type { GoalOutline } from "../core/plan/outline.ts";
import type { Notice } from "../core/plan/state.ts";
import { describeStrength } from "../core/proof/describe-proof.ts";
import { describeSource, stepAfterImport } from "../core/views/imported.ts";
import { nextStep } from "../core/views/next-step.ts";
import { describeNotice } from "../core/views/notices.ts";
import type { CriterionView, GoalView, PlanView, RunningView } from "../core/views/status.ts";
import {
  atLeast,
  bullets,
  code,
  count,
  describeFinding,
  describeResult,
  dollars,
  duration,
  paragraphs,
  shortCommit,
  thousands,
  withSpaces,
} from "../core/words.ts";
import type { Undelivered } from "../notify/deliver-from-command.ts";
import { describeUndelivered } from "../notify/rules/undelivered.ts";
import { stripControl } from "../system/text.ts";
import { describeItem } from "./describe-item.ts";
import type { Colors } from "./output.ts";

const COLOR_OF: Record<string, "green" | "red" | "yellow" | "dim"> = {
  done: "green",
  pass: "green",
  fail: "red",
  blocked: "red",
  needs_you: "yellow",
  paused: "yellow",
  stopped: "yellow",
  draft: "yellow",
  waiting: "yellow",
  limited: "yellow",
  unavailable: "yellow",
  signed_out: "red",
  ready: "green",
  superseded: "dim",
  pending: "dim",
  cancelled: "dim",
};

export function paintStatus(colors: Colors, status: string, text: string = withSpaces(status)): string {
  return colors[COLOR_OF[status] ?? "cyan"](text);
}

function paintClaimable(colors: Colors, { status, claimed }: PlanView | GoalView): string {
  return claimed && status === "done" ? colors.yellow("done (claimed)") : paintStatus(colors, status);
}

export function oneLine(text: string): string {
  return stripControl(text).replace(/\s+/g, " ").trim();
}

/** A command on one line, with its line breaks shown, since each one starts another command. */
function command(text: string): string {
  return code(stripControl(text).replaceAll("\n", " ⏎ "));
}

export function describePlan(view: PlanView, colors: Colors, mergedInto: string | null = null): string {
  const draft = view.status === "draft";
  // Before the user lets a plan go, they see every command that it will run.
  const unstarted = draft || view.claimed;
  const { planning } = view;
  const planner = planning && [...describeWait(planning), ...planning.spent.map((row) => describeSpent(row))];
  return paragraphs(
    `${colors.bold(oneLine(view.title))} (${view.id}): ${paintClaimable(colors, view)}\n` +
      colors.dim(`${view.branch}, from ${shortCommit(view.base)}`),
    stripControl(describeSource(view)),
    planning &&
      planner &&
      [`Planner: ${paintStatus(colors, planning.status)}`, ...planner.map((line) => colors.dim(`  ${line}`))].join(
        "\n",
      ),
    view.goals.map((goal) => describeGoal(goal, draft, colors)).join(draft ? "\n\n" : "\n"),
    (view.running ?? []).map((run) => describeRunning(run, colors)).join("\n"),
    unstarted && view.folder && describeFolder(view.folder),
    unstarted &&
      `Run in each checkout first: ${view.setup === null ? "the install that its lock file calls for" : view.setup ? command(view.setup) : "nothing"}.`,
    unstarted && view.checks.length > 0 && `Checks for every goal:\n${bullets(view.checks.map(command))}`,
    draft &&
      describeUnchecked(
        view.goals.filter(({ status }) => status === "pending"),
        view.checks,
      ),
    draft && view.assumptions.length > 0 && `The planner assumes:\n${stripControl(bullets(view.assumptions))}`,
    view.spent.turns > 0 && !draft && colors.dim(`In all: ${describeTotals(view.spent)}`),
    describeUndeliveredLines(view, colors).join("\n"),
    describeOutcome(view, colors, mergedInto),
  );
}

function describeRunning(run: RunningView, colors: Colors): string {
  const lastLine = run.lastLine && `\n  ${colors.dim(oneLine(run.lastLine))}`;
  return `${run.kind === "setup" ? "Setup" : "Check"}${run.goal ? ` of ${run.goal}` : ""}, running for ${runningFor(run)}: ${command(run.command)}${lastLine}`;
}

export function runningFor({ startedAt }: RunningView): string {
  return duration(Math.max(1000, Date.now() - Date.parse(startedAt)));
}

/** A line for each target whose notifications have not arrived. */
export function describeUndeliveredLines({ undelivered = [] }: PlanView, colors: Colors): string[] {
  return describeUndelivered(undelivered, whenIs).map(({ message, fix }) =>
    fix ? colors.yellow(oneLine(`${message} ${fix}`)) : oneLine(message),
  );
}

function describeTotals(totals: Totals): string {
  const { turns, tokens, cost } = totals;
  const known = [
    tokens === null ? "tokens unknown" : `${atLeast(totals, "tokens")}${thousands(tokens)} tokens`,
    cost === null ? "cost unknown" : atLeast(totals, "cost") + dollars(cost),
  ];
  return [count(turns, "turn"), ...known].join(", ");
}

function describeSpent(row: GoalView["spent"][number]): string {
  return `${row.role} (${row.agent}): ${describeTotals(row)}`;
}

function describeWait({ waiting }: Pick<GoalView, "waiting">): string[] {
  return waiting?.until ? [`${waiting.reason} Next try: ${whenIs(Date.parse(waiting.until))}.`] : [];
}

export function describeNotices(notices: readonly Notice[], colors: Colors): string {
  if (notices.length === 0) return "";
  return `${colors.yellow("Notices:")}\n${bullets(notices.map((notice) => oneLine(describeNotice(notice))))}`;
}

/** What the user must know or do now. */
export function describeOutcome(view: PlanView, colors: Colors, mergedInto: string | null = null): string {
  return paragraphs(
    describeNotices(view.notices, colors),
    view.item && describeItem(view.item, colors),
    view.reason && stripControl(view.reason),
    ...view.questions.map(({ text, command }) => `${stripControl(text)}\n\n  ${colors.bold(command)}`),
    ...view.suggestions.map(({ id, from, title, criteria }) =>
      [
        `The owner of ${from} suggests ${id}: ${oneLine(title)}`,
        ...criteria.map(({ text, check }) => `  · ${oneLine(text)} (${check ? command(check) : "no check"})`),
        `  \`steadyhand steer add --suggestion ${id}\` adds it, and \`steer drop ${id}\` declines it.`,
      ].join("\n"),
    ),
    stepAfterImport(view) ?? (mergedInto ? `Its work is in ${oneLine(mergedInto)}.` : nextStep(view)),
  );
}

function describeGoal(goal: GoalView, draft: boolean, colors: Colors): string {
  const order = goal.after.length > 0 ? colors.dim(` (after ${goal.after.join(", ")})`) : "";
  const { source } = goal;
  const was = source && source.id !== goal.id ? colors.dim(` (was ${oneLine(`${source.id}, ${source.status}`)})`) : "";
  const heading = `${goal.id} ${oneLine(goal.title)}${draft ? order : `: ${paintClaimable(colors, goal)}`}${was}`;
  if (goal.supersededBy.length > 0) return `${heading} ${colors.dim(`by ${goal.supersededBy.join(", ")}`)}`;
  const messages = goal.messages.filter(({ state }, index) => state !== "arrived" || index >= goal.messages.length - 3);
  return [
    heading,
    ...describeProof(goal, draft).map((line) => `  ${oneLine(line)}`),
    ...(draft && goal.objective ? [stripControl(goal.objective).replace(/^(?=.)/gm, "  ")] : []),
    ...(goal.claim?.holder
      ? [`  Claimed by ${oneLine(describeParty(goal.claim.holder))}, in ${oneLine(goal.claim.checkout)}`]
      : []),
    ...describeWait(goal).map((line) => `  ${paintStatus(colors, "waiting", line)}`),
    ...goal.criteria.map((criterion) => describeCriterion(criterion, colors)),
    ...(goal.probing?.hints ?? []).map((hint) => `  ${colors.yellow("Hint:")} ${oneLine(describeFinding(hint))}`),
    ...messages.map(
      ({ id, delivery, state, text }) => `  Message ${id} (${delivery}), ${state}: ${oneLine(text).slice(0, 60)}`,
    ),
    ...goal.spent.map((row) => colors.dim(`  ${describeSpent(row)}`)),
  ].join("\n");
}

function describeProof(goal: GoalView, draft: boolean): string[] {
  if (draft) return goal.unchanged ? ["It changes no behaviour, so its checks need only hold."] : [];
  return [goal.shortfall ?? describeStrength(goal)].filter(Boolean);
}

function describeCriterion(criterion: CriterionView, colors: Colors): string {
  const { id, text, check, status, strength, evidence, judgedBy, passedOnBase } = criterion;
  if (evidence?.outcome === "claimed") {
    const basis = check ? command(check) : oneLine(evidence.said).slice(0, 100);
    return `  ${colors.yellow("?")} ${id} ${oneLine(text)} ${colors.dim(`(claimed ${status}${basis && `: ${basis}`})`)}`;
  }
  const mark = { pass: "✓", fail: "✗", blocked: "!", pending: "·" }[status];
  const checked = check && `${command(check)}${evidence ? ` ${describeResult(evidence)}` : ""}`;
  const basis = checked ?? (judgedBy ? `judged by the ${judgedBy}` : "no check");
  const shows = (check && strength) || (passedOnBase && "it passed on the base already");
  return `  ${paintStatus(colors, status, mark)} ${id} ${oneLine(text)} ${colors.dim(`(${basis}${shows ? `; ${shows}` : ""})`)}`;
}

/** What a command says of the notifications that it leaves behind. */
export function describeNotYetNotified({ targets, quietUntil }: Undelivered): string {
  const names = oneLine(targets.join(", "));
  return quietUntil === null
    ? `Not notified yet: ${names}. The tries go on in the background.`
    : `Quiet hours: ${names} will be notified at ${whenIs(quietUntil)}, from the background.`;
}

const COLOR_OF_TONE = { good: "green", bad: "red", warn: "yellow", quiet: null } as const;

/** `when` is the entry's time, as the caller wants it shown. */
export function describeEntry({ kind, goal, text, data }: PlanEvent, when: string, colors: Colors): string {
  const lead = `${when} ${(goal ?? "").padEnd(3)} `;
  if (data.imported === true) return colors.dim(`${lead}(imported) ${indented(text, lead)}`);
  const color = COLOR_OF_TONE[EVENTS[kind].tone];
  const until = kind === "goal.waiting" && data.until !== null ? ` Next try: ${whenIs(data.until)}.` : "";
  const body = indented(text + until, lead);
  return `${colors.dim(lead)}${color ? colors[color](body) : body}`;
}

function indented(text: string, lead: string): string {
  return stripControl(text).replace(/\n(?=.)/g, `\n${" ".repeat(lead.length)}`);
}

export function clockTime(at: number): string {
  return new Date(at).toTimeString().slice(0, 8);
}

export function dateAndTime(at: number): string {
  const local = new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replace("T", " ");
}

/** A local time, with its date unless that is today. */
export function whenIs(at: number): string {
  const text = dateAndTime(at);
  return text.startsWith(dateAndTime(Date.now()).slice(0, 10)) ? text.slice(11) : text.slice(0, -3);
}

export function describeFolder(folder: string): string {
  return oneLine(`${folder}/steadyhand.json counts, so setup and checks run in ${folder}.`);
}

type Checked = Pick<GoalOutline, "title" | "criteria"> & { id: string };

const GOALS_NAMED = 20;

export function withoutChecks<T extends Pick<GoalOutline, "criteria">>(goals: readonly T[]): T[] {
  return goals.filter(({ criteria }) => criteria.every(({ check }) => check === null));
}

/** Empty if each goal has one. */
export function describeUnchecked(goals: readonly Checked[], planChecks: readonly string[]): string {
  const names = withoutChecks(goals).map(({ id, title }) => `${id} ${oneLine(title)}`);
  if (names.length === 0) return "";
  const [has, own, them] = names.length === 1 ? ["has", "its", "it"] : ["have", "their", "them"];
  const proof =
    planChecks.length > 0
      ? ` of ${own} own, so only the plan-wide checks test ${them}`
      : `, so no command will prove ${them}`;
  const more = names.length > GOALS_NAMED ? [`and ${names.length - GOALS_NAMED} more`] : [];
  return `${count(names.length, "goal")} ${has} no check${proof}:\n${bullets([...names.slice(0, GOALS_NAMED), ...more])}`;
}
