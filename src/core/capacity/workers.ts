// Workers that share plans: which of them can take a plan, whose turn it is, and what the user is shown of each.

import { outsideCommitsOf } from "../goal/commits.ts";
import type { PlanChange } from "../plan/change.ts";
import { goalsAndPlanning, idsOver, isGoal, isOver, isPlanning } from "../plan/find-goals.ts";
import { hasWork, next, type Work } from "../plan/next.ts";
import { ROLES } from "../plan/settings.ts";
import type { Assignment, Plan } from "../plan/state.ts";
import { sameWait } from "./waits.ts";

export interface WorkerReport {
  id: string;
  /** Its machine and its home there. */
  place: string;
  machine: string;
  pid: number;
  started: string;
  version: string;
  agents: string[];
  parallel: number;
  goals: { plan: string; goal: string }[];
  draining: boolean;
  /** By plan, why it cannot take it. */
  unfit: Record<string, string>;
  /** It reports at least this often. */
  everyMs: number;
}

export interface SeenWorker extends WorkerReport {
  seenAt: number;
  silentMs: number;
  lost: boolean;
}

export interface WorkerView
  extends Pick<WorkerReport, "id" | "place" | "pid" | "version" | "agents" | "parallel" | "goals"> {
  status: "idle" | "working" | "draining" | "lost";
  lastSeen: string;
  cannotTake: { plan: string; reason: string }[];
}

export const NO_WORKER = "No worker is running. `steadyhand worker` starts one.";

const MISSED_REPORTS = 3;

export function isOverdue({ everyMs }: WorkerReport, silentMs: number): boolean {
  return silentMs > MISSED_REPORTS * everyMs;
}

export function viewWorker(worker: SeenWorker): WorkerView {
  const { id, place, pid, version, agents, parallel, lost, draining } = worker;
  const goals = lost ? [] : worker.goals;
  const activity = goals.length > 0 ? "working" : "idle";
  return {
    id,
    place,
    pid,
    version,
    status: lost ? "lost" : draining ? "draining" : activity,
    agents,
    parallel,
    goals,
    lastSeen: new Date(worker.seenAt).toISOString(),
    cannotTake: Object.entries(worker.unfit).map(([plan, reason]) => ({ plan, reason })),
  };
}

/** Why a worker with these agents cannot take the plan, if it cannot. */
export function lackedAgent(plan: Plan, agents: readonly string[]): string | null {
  for (const role of ROLES.filter((role) => role !== "planner" || isPlanning(plan))) {
    const wanted = plan.settings.roles[role];
    if (wanted.length === 0 || wanted.some((name) => agents.includes(name))) continue;
    return `It has no agent named ${wanted.map((name) => `"${name}"`).join(" or ")}, for the ${role}.`;
  }
  return null;
}

/** Null while some worker may yet take the plan. */
export function whyUnserved(plan: string, workers: readonly SeenWorker[]): string | null {
  const present = workers.filter(({ lost, draining }) => !lost && !draining);
  if (present.length === 0) return NO_WORKER;
  if (!present.every(({ unfit }) => Object.hasOwn(unfit, plan))) return null;
  const reasons = new Set(present.map(({ place, unfit }) => `${place}: ${unfit[plan]}`));
  return ["No worker can take it.", ...reasons].join(" ");
}

/** The goals that would be worked on next say why none is. A worker that takes the plan ends their wait. */
export function recordUnserved(change: PlanChange, text: string, epoch: number): void {
  const { plan } = change;
  if (plan.epoch !== epoch || !hasWork(plan)) return;
  const over = idsOver(plan);
  const wait = { kind: "worker", text } as const;
  const waiting = goalsAndPlanning(plan)
    .filter((goal) => !isOver(goal) && goal.step.kind !== "needs_you")
    .filter((goal) => !isGoal(goal) || goal.after.every((id) => over.has(id)))
    .filter((goal) => goal.wait?.kind !== "user" && !sameWait(goal.wait, wait));
  for (const goal of waiting) goal.wait = wait;
  if (waiting.length > 0) change.log("plan.unserved", null, text);
}

export function isUnserved(plan: Plan): boolean {
  return goalsAndPlanning(plan).some(({ wait }) => wait?.kind === "worker");
}

export interface SlotRequest {
  plan: string;
  /** How many of its goals are being worked on, by all workers together. */
  held: number;
  /** Grows each time this worker takes a goal of any plan. 0 if it has taken none of this one. */
  lastServed: number;
}

/** A free slot goes to the plan that has the fewest, and among equals to the one that has waited longest. */
export function nextInLine(requests: readonly SlotRequest[]): SlotRequest | undefined {
  return requests.toSorted((one, other) => one.held - other.held || one.lastServed - other.lastServed)[0];
}

/** The work on goals that no live holder has. */
export function freeWork(plan: Plan, live: readonly string[]): Work[] {
  const held = new Set(
    goalsAndPlanning(plan).flatMap(({ id, lease }) => (lease && live.includes(lease.holder) ? id : [])),
  );
  return next(plan).filter(({ goal, kind }) => goal !== null && kind !== "watch" && !held.has(goal));
}

/** The commits that work on a goal reads, with all that came before them. */
export function commitsOf({ base, tip }: Plan, goals: readonly Assignment[]): string[] {
  const own = goals.filter(isGoal).flatMap((goal) => [
    goal.base,
    goal.snapshot?.commit,
    ...outsideCommitsOf(goal),
    goal.proof?.commit,
    // What was reviewed need not be what landed, and is then on no branch once the plan is cleaned.
    goal.step.kind === "done" ? null : goal.reviews.at(-1)?.commit,
  ]);
  return [...new Set([base, tip, ...own.flatMap((commit) => commit ?? [])])];
}
