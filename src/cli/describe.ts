// A plan's status and ledger as text for a terminal. Whatever a person or an agent wrote is made safe here.

import { nextStep } from "../app/next-step.ts";
import type { CriterionView, GoalView, PlanView } from "../core/status.ts";
import { bullets, code, describeResult, paragraphs, short } from "../core/words.ts";
import type { LedgerEntry } from "../store/ledger.ts";
import { stripControl } from "../system/text.ts";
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
  pending: "dim",
  cancelled: "dim",
};

export function paintStatus(colors: Colors, status: string, text: string = status.replace("_", " ")): string {
  return colors[COLOR_OF[status] ?? "cyan"](text);
}

export function oneLine(text: string): string {
  return stripControl(text).replace(/\s+/g, " ").trim();
}

export function describePlan(view: PlanView, colors: Colors): string {
  return paragraphs(
    `${colors.bold(oneLine(view.title))} (${view.id}): ${paintStatus(colors, view.status)}\n` +
      colors.dim(`${view.branch}, from ${short(view.base)}`),
    view.goals.map((goal) => describeGoal(goal, colors)).join("\n"),
    view.status === "draft" &&
      view.checks.length > 0 &&
      `For every goal:\n${stripControl(bullets(view.checks.map(code)))}`,
    describeOutcome(view, colors),
  );
}

/** What the user must know or do now. */
export function describeOutcome(view: PlanView, colors: Colors): string {
  return paragraphs(
    view.reason && stripControl(view.reason),
    ...view.questions.map(({ text, command }) => `${stripControl(text)}\n\n  ${colors.bold(command)}`),
    nextStep(view),
  );
}

function describeGoal(goal: GoalView, colors: Colors): string {
  const heading = `${goal.id} ${oneLine(goal.title)}: ${paintStatus(colors, goal.status)}`;
  return [heading, ...goal.criteria.map((criterion) => describeCriterion(criterion, colors))].join("\n");
}

function describeCriterion({ id, text, check, status, evidence, judgedBy }: CriterionView, colors: Colors): string {
  const mark = { pass: "✓", fail: "✗", blocked: "!", pending: "·" }[status];
  const checked = check && `${code(oneLine(check))}${evidence ? ` ${describeResult(evidence)}` : ""}`;
  const basis = checked ?? (judgedBy ? `judged by the ${judgedBy}` : "no check");
  return `  ${paintStatus(colors, status, mark)} ${id} ${oneLine(text)} ${colors.dim(`(${basis})`)}`;
}

function toneOf(kind: string): string | null {
  if (/\.(passed|landed|done)$/.test(kind) && kind !== "role.passed") return "done";
  if (/\.(failed|halted|conflicted)$/.test(kind)) return "fail";
  return /\.(asked|red|flaky|disputed|takeover|changed|refused)$/.test(kind) ? "needs_you" : null;
}

/** `when` is the entry's time, as the caller wants it shown. */
export function describeEntry(
  { kind, goal, text }: Pick<LedgerEntry, "kind" | "goal" | "text">,
  when: string,
  colors: Colors,
): string {
  const tone = toneOf(kind);
  const lead = `${when} ${(goal ?? "").padEnd(3)} `;
  const body = stripControl(text).replace(/\n(?=.)/g, `\n${" ".repeat(lead.length)}`);
  return `${colors.dim(lead)}${tone ? paintStatus(colors, tone, body) : body}`;
}

export function clockTime(at: number): string {
  return new Date(at).toTimeString().slice(0, 8);
}

export function dateAndTime(at: number): string {
  const local = new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replace("T", " ");
}
