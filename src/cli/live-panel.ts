// A plan's goals in a few lines that fit a terminal: each one's step, its time, and what its agent is doing.

import { assignmentTitle, isOver, isPlanning, liveGoals } from "../core/plan/find-goals.ts";
import type { Assignment, Plan } from "../core/plan/state.ts";
import { goalStatus } from "../core/views/status.ts";
import { duration, withSpaces } from "../core/words.ts";
import type { Store } from "../store/store.ts";
import { oneLine, paintStatus, whenIs } from "./describe.ts";
import { colorsFor } from "./output.ts";

const MOST_GOALS = 12;

export async function describePanel(store: Store, stream: NodeJS.WriteStream, plan: Plan): Promise<string> {
  const space = Math.max(1, Math.min(MOST_GOALS, (stream.rows || 24) - 4));
  const rank = ({ step }: Assignment): number => (step.kind === "done" ? 2 : step.kind === "pending" ? 1 : 0);
  const goals: Assignment[] = isPlanning(plan) && plan.planning ? [plan.planning] : liveGoals(plan);
  const chosen = new Set(goals.toSorted((a, b) => rank(a) - rank(b)).slice(0, space));
  const rows = await Promise.all(
    goals.filter((goal) => chosen.has(goal)).map((goal) => goalRow(store, stream, plan, goal)),
  );
  const done = goals.filter(isOver).length;
  const doing = plan.red === null ? "setting up and checking the base" : done === goals.length ? "the final run" : "";
  const footer = [!isPlanning(plan) && `${done} of ${goals.length} done`, doing].filter(Boolean).join(" · ");
  return ["", ...rows, colorsFor(stream).dim(footer)].join("\n");
}

async function goalRow(store: Store, stream: NodeJS.WriteStream, plan: Plan, goal: Assignment): Promise<string> {
  const colors = colorsFor(stream);
  const status = goalStatus(plan, goal);
  const until = goal.lease ? Date.now() : goal.stepSince;
  const elapsed = goal.startedAt === null ? "" : duration(Math.max(1000, until - goal.startedAt));
  const lead = `${goal.id.padEnd(5)}${withSpaces(status).padEnd(12)}`;
  const rest = `${elapsed.padStart(8)}  ${oneLine(assignmentTitle(goal)).slice(0, 40)}`;
  const space = Math.max(0, (stream.columns || 80) - lead.length - rest.length - 3);
  const activity = (await activityOf(store, plan, goal)).slice(0, space);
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
