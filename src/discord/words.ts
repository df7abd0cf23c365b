// Plans and usage as Discord's Markdown, short enough for a phone.

import type { AgentView } from "../app/agents/agents.ts";
import type { Totals } from "../core/plan/budget.ts";
import { nextStep } from "../core/views/next-step.ts";
import { describeNotice } from "../core/views/notices.ts";
import type { GoalView, PlanView } from "../core/views/status.ts";
import { atLeast, block, bullets, code, count, dollars, paragraphs, thousands, withSpaces } from "../core/words.ts";

const GOALS_SHOWN = 10;
const PLANS_SHOWN = 12;

/** A name or a title on one line, with no Markdown of its own. */
export function plain(text: string, most = 80): string {
  return oneLine(text, most).replace(/[\\*_~`|[\]<]/g, "\\$&");
}

export function oneLine(text: string, most: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length <= most ? line : `${line.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** A text under the assistant's name, and whatever else says who speaks and about what. */
export function signed(name: string, about: (string | null)[], text: string): string {
  return `**${[name, ...about].flatMap((part) => (part ? plain(part) : [])).join(" · ")}**\n${text}`;
}

/** Discord shows it in the reader's time zone, and keeps it current. */
export function when(at: number | string): string {
  return `<t:${Math.floor(new Date(at).getTime() / 1000)}:R>`;
}

function state({ status, claimed }: PlanView | GoalView): string {
  return claimed && status === "done" ? "done (claimed)" : withSpaces(status);
}

function totals(spent: Totals): string {
  const { turns, tokens, cost } = spent;
  return [
    count(turns, "turn"),
    tokens !== null && `${atLeast(spent, "tokens")}${thousands(tokens)} tokens`,
    cost !== null && atLeast(spent, "cost") + dollars(cost),
  ]
    .filter(Boolean)
    .join(", ");
}

export function headline(view: PlanView): string {
  return `${plain(view.title)} (${code(view.id)}): **${state(view)}**`;
}

function goalLine(goal: GoalView): string {
  const passing = goal.criteria.filter(({ status }) => status === "pass").length;
  const criteria = goal.criteria.length > 0 ? `, ${passing} of ${goal.criteria.length} criteria pass` : "";
  const until = goal.waiting?.until ? `, next try ${when(goal.waiting.until)}` : "";
  return `${goal.id} ${plain(goal.title, 50)}: ${state(goal)}${criteria}${until}`;
}

/** What an agent is saying or doing in a turn that is running. */
export interface Activity {
  goal: string | null;
  role: string;
  latest: string;
}

export function describeProgress(view: PlanView, activities: Activity[] = []): string {
  const open = view.goals.findIndex(({ status }) => !["done", "cancelled", "superseded"].includes(status));
  const from = Math.max(0, Math.min(open - 1, view.goals.length - GOALS_SHOWN));
  const goals = view.goals.slice(from, from + GOALS_SHOWN);
  const hidden = view.goals.length - goals.length;
  return paragraphs(
    headline(view),
    bullets([
      ...(view.planning && view.planning.status !== "done" ? [`Planner: ${withSpaces(view.planning.status)}`] : []),
      ...goals.map(goalLine),
      ...(hidden > 0 ? [`and ${count(hidden, "other goal")}`] : []),
    ]),
    view.reason && plain(view.reason, 300),
    view.notices.length > 0 &&
      `It has ${count(view.notices.length, "notice")}, which \`steadyhand report ${view.id}\` lists.`,
    view.spent.turns > 0 && `So far: ${totals(view.spent)}.`,
    ...activities.map(({ goal, role, latest }) => `${goal ?? "The"} ${role}, now:\n> ${plain(latest, 300) || "…"}`),
  );
}

export function describeStatus(view: PlanView): string {
  const questions = view.questions.map(({ text }) => `Question: ${plain(text, 200)}`);
  return paragraphs(
    describeProgress(view),
    ...questions,
    view.status === "done" && view.actions.includes("merge") && nextStep(view),
  );
}

/** Before the user lets a plan go, they see every command that it will run. */
export function describeDraft(view: PlanView): string {
  const command = (text: string): string =>
    text.includes("\n") || text.includes("``") ? `\n${block(text, "sh")}` : code(text);
  const goals = view.goals.map(({ id, title, after, objective, criteria }) =>
    [
      `**${id} ${plain(title, 200)}**${after.length > 0 ? ` (after ${after.join(", ")})` : ""}`,
      objective,
      ...criteria.map(({ text, check }) => `- ${text} ${check ? `Check: ${command(check)}` : "(no check)"}`),
    ]
      .filter(Boolean)
      .join("\n"),
  );
  const setup =
    view.setup === null ? "the install that its lock file calls for" : view.setup ? command(view.setup) : "nothing";
  return paragraphs(
    headline(view),
    ...goals,
    `Run in each checkout first: ${setup}`,
    view.checks.length > 0 && `Checks for every goal:\n${view.checks.map((check) => `- ${command(check)}`).join("\n")}`,
    view.assumptions.length > 0 && `The planner assumes:\n${bullets(view.assumptions)}`,
    view.notices.length > 0 && `Notices:\n${bullets(view.notices.map(describeNotice))}`,
    "Accept it, or reply with what the planner should change.",
  );
}

export function describePlans(plans: { view: PlanView; thread: string | null }[]): string {
  const lines = plans.slice(0, PLANS_SHOWN).map(({ view, thread }) => {
    const { done, total } = view.progress;
    return `${thread ? `<#${thread}> ` : ""}${code(view.id)}: ${state(view)}, ${done} of ${count(total, "goal")}, ${totals(view.spent)}`;
  });
  const more = plans.length > PLANS_SHOWN ? [`and ${plans.length - PLANS_SHOWN} more`] : [];
  return `Plans\n${bullets([...lines, ...more]) || "None yet. Mention me with a brief to start one."}`;
}

export function describeUsage(agents: AgentView[]): string {
  const lines = agents.map(({ name, state, tried, blocked, windows }) => {
    const used = windows.flatMap(({ name, used, resetsAt }) =>
      used === null
        ? []
        : `${plain(name)} ${Math.round(used * 100)}% used${resetsAt ? `, resets ${when(resetsAt)}` : ""}`,
    );
    const status = state === "ready" && !tried ? "not tried yet" : withSpaces(state);
    return [`${plain(name)}: ${status}${blocked?.until ? `, next try ${when(blocked.until)}` : ""}`, ...used].join(
      "; ",
    );
  });
  return `Usage\n${bullets(lines) || "No agent was found."}`;
}
