// A goal whose turn no agent can take: why, until when, and the one question that it may come to.

import { roleAt } from "../goal/steps.ts";
import type { PlanChange } from "../plan/change.ts";
import { goalOrPlanning, goalsAndPlanning } from "../plan/find-goals.ts";
import { isUsersTurn, workOf } from "../plan/next.ts";
import type { Role } from "../plan/settings.ts";
import type { Assignment, Plan, Wait } from "../plan/state.ts";
import type { Admission } from "./login.ts";

export interface Candidate {
  agent: string;
  admission: Admission;
  /** The command that signs it in, if that is known. */
  signIn: string | null;
}

/** The role whose turn the goal is owed next, if a turn is what it is owed. */
export function roleOwed({ step }: Assignment): Role | undefined {
  return step.kind === "pending" ? "owner" : roleAt(step);
}

/** The first agent that can take a turn now or, with none, what the goal waits for. */
export function chooseAgent(
  candidates: readonly Candidate[],
): { agent: string } | { wait: Exclude<Wait, { kind: "worker" }> } {
  const free = candidates.find(({ admission }) => admission.kind === "go" || admission.kind === "try");
  if (free) return { agent: free.agent };
  // In one order, so that goals which prefer different agents still share a question.
  const sorted = candidates.toSorted((one, other) => (one.agent < other.agent ? -1 : 1));
  const text = sorted.map(describeCandidate).join(" ");
  const times = candidates.flatMap(({ admission }) => (admission.kind === "wait" ? admission.until : []));
  if (times.length > 0) return { wait: { kind: "time", until: Math.min(...times), text } };
  return { wait: { kind: "user", agents: sorted.map(({ agent }) => agent), text } };
}

export function describeCandidate({ agent, admission, signIn }: Candidate): string {
  if (admission.kind === "wait") return `${agent} ${admission.why}.`;
  if (admission.kind !== "ask") return `${agent} is ready.`;
  const reset = `\`steadyhand agents reset ${agent}\``;
  if (admission.why === "overdue") {
    return `${agent} has stayed limited for longer than its longest window. Check its plan or credit, then run ${reset}.`;
  }
  if (admission.fix) return `${agent} is refused by its provider. ${admission.fix}, then run ${reset}.`;
  return signIn
    ? `${agent} is signed out. Sign in with \`${signIn}\`; if it does not come back by itself then, run ${reset}.`
    : `${agent} is signed out. Sign it in, then run ${reset}.`;
}

export function sameWait(one: Wait | null, other: Wait | null): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

export function recordWaits(change: PlanChange, waits: Record<string, Wait | null>): void {
  const { plan } = change;
  for (const [id, wait] of Object.entries(waits)) {
    const goal = goalOrPlanning(plan, id);
    if (goal.lease || !roleOwed(goal) || !workOf(plan, goal) || isUsersTurn(plan, goal) || sameWait(goal.wait, wait)) {
      continue;
    }
    const asked = waitsForUser(plan).some((other) => isAbout(other.agents, wait));
    goal.wait = wait;
    if (!wait) {
      change.log("goal.ready", goal, "An agent can take its turn again.");
      continue;
    }
    change.log("goal.waiting", goal, `Waiting: ${wait.text}`, { until: wait.kind === "time" ? wait.until : null });
    if (wait.kind === "user" && !asked) change.log("question.asked", null, wait.text);
  }
}

/** One for each different thing that the user must do, however many goals wait for it. */
export function waitsForUser(plan: Plan): Extract<Wait, { kind: "user" }>[] {
  const waits = goalsAndPlanning(plan).flatMap(({ wait }) => (wait?.kind === "user" ? wait : []));
  return waits.filter(({ agents }, index) => waits.findIndex((other) => isAbout(agents, other)) === index);
}

/** Whether it is a wait for the user to bring back just these agents. */
export function isAbout(agents: string[], wait: Wait | null): boolean {
  return wait?.kind === "user" && JSON.stringify(wait.agents) === JSON.stringify(agents);
}
