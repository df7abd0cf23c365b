// A plan's goals in a few lines that fit a terminal: each one's step, its time, and what its agent is doing.

import { assignmentTitle, isOver, isPlanning, liveGoals } from "../core/plan/find-goals.ts";
import type { Assignment, Plan } from "../core/plan/state.ts";
import { goalStatus, type RunningView } from "../core/views/status.ts";
import { duration, withSpaces } from "../core/words.ts";
import type { Store } from "../store/store.ts";
import { oneLine, paintStatus, runningFor, whenIs } from "./describe.ts";
import { colorsFor } from "./output.ts";
import { shorten, widthOf } from "./wrap.ts";

const MOST_GOALS = 12;
const MOST_COMMANDS = 4;
const LONGEST_TITLE = 40;

export async function describePanel(
  store: Store,
  stream: NodeJS.WriteStream,
  plan: Plan,
  running: RunningView[],
): Promise<string> {
  const commands = running.slice(0, MOST_COMMANDS).flatMap((run) => commandRows(stream, run));
  const space = Math.max(1, Math.min(MOST_GOALS, (stream.rows || 24) - 4 - commands.length));
  const rank = ({ step }: Assignment): number => (step.kind === "done" ? 2 : step.kind === "pending" ? 1 : 0);
  const goals: Assignment[] = isPlanning(plan) && plan.planning ? [plan.planning] : liveGoals(plan);
  const chosen = new Set(goals.toSorted((a, b) => rank(a) - rank(b)).slice(0, space));
  const rows = await Promise.all(
    goals.filter((goal) => chosen.has(goal)).map((goal) => goalRow(store, stream, plan, goal)),
  );
  const done = goals.filter(isOver).length;
  const doing = plan.red === null ? "setting up and checking the base" : done === goals.length ? "the final run" : "";
  const footer = [!isPlanning(plan) && `${done} of ${goals.length} done`, doing].filter(Boolean).join(" · ");
  return ["", ...rows, ...commands, colorsFor(stream).dim(footer)].join("\n");
}

function commandRows(stream: NodeJS.WriteStream, run: RunningView): string[] {
  const colors = colorsFor(stream);
  const lead = `${(run.goal ?? "").padEnd(5)}${run.kind.padEnd(12)}${runningFor(run).padStart(8)}  `;
  const space = (stream.columns || 80) - lead.length - 1;
  const lastLine = run.lastLine && `${" ".repeat(lead.length)}${colors.dim(shorten(oneLine(run.lastLine), space))}`;
  return [`${colors.cyan(lead)}${shorten(oneLine(run.command), space)}`, lastLine].filter(Boolean);
}

async function goalRow(store: Store, stream: NodeJS.WriteStream, plan: Plan, goal: Assignment): Promise<string> {
  const colors = colorsFor(stream);
  const status = goalStatus(plan, goal);
  const until = goal.lease || goal.step.kind === "planning" ? Date.now() : goal.stepSince;
  const elapsed = goal.startedAt === null ? "" : duration(Math.max(1000, until - goal.startedAt));
  const lead = `${goal.id.padEnd(5)}${withSpaces(status).padEnd(12)}`;
  const width = (stream.columns || 80) - lead.length - 1;
  const doing = await activityOf(store, plan, goal);
  // On a narrow terminal, the title leaves room for what is going on.
  const room = Math.min(LONGEST_TITLE, Math.floor((width - 10) / (doing ? 2 : 1)));
  const rest = `${elapsed.padStart(8)}  ${shorten(oneLine(assignmentTitle(goal)), room)}`;
  const activity = shorten(oneLine(doing), width - widthOf(rest) - 2);
  return `${paintStatus(colors, status, lead)}${rest}  ${colors.dim(activity)}`;
}

/** The agent's last tool call, or the last line that it said. */
async function activityOf(store: Store, plan: Plan, { id, turn, wait }: Assignment): Promise<string> {
  if (wait) return wait.kind === "time" ? `until ${whenIs(wait.until)}: ${wait.text}` : wait.text;
  if (!turn) return "";
  const recent = await store.transcripts.tail(plan, id, 20);
  const said = recent.filter(
    ({ session, at, kind }) => session === turn.session && at >= turn.startedAt && (kind === "tool" || kind === "text"),
  );
  const lastTool = said.findLastIndex(({ kind }) => kind === "tool");
  const sinceTool = said.slice(lastTool + 1).map((chunk) => chunk.text);
  const text = sinceTool.join("").trim() || (said[lastTool]?.text ?? "");
  return `${turn.agent}: ${oneLine(text.slice(text.lastIndexOf("\n") + 1)) || "…"}`;
}
