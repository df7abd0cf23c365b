// Performs one turn of a goal's owner, reviewer or arbiter.

import type { GoalResult } from "../core/commands.ts";
import type { Goal, GoalRole, Plan } from "../core/plan.ts";
import type { TurnOutcome, Usage } from "../core/turn.ts";
import { agentFor } from "../core/turns.ts";
import { clip } from "../core/words.ts";
import { inCheckout, prepare } from "./checks.ts";
import type { Desk } from "./desk.ts";
import { arbiterPrompt, ownerPrompt, reviewerPrompt } from "./prompts.ts";
import { headOf } from "./prove.ts";
import { type Seated, seat, type Unseated } from "./seat.ts";
import type { Task } from "./shift.ts";
import { Transcript } from "./transcript.ts";

export async function ownerTurn(task: Task, plan: Plan, goal: Goal, desk: Desk): Promise<void> {
  const checkout = await desk.checkout(plan, goal);
  const agent = agentFor(plan, goal, "owner");
  if (desk.seated?.agent === agent && desk.seated.session.alive) {
    await takeTurn(task, plan, goal, "owner", desk.seated, await ownerPrompt(task, plan, goal, { handOver: false }));
    return;
  }
  await desk.closeSession();
  const resume = goal.session?.agent === agent && goal.session.cwd === checkout.path ? goal.session : null;
  const seated = await seat(task, plan, { role: "owner", agent, checkout, resume });
  if (!("session" in seated)) return failToStart(task, plan, goal, seated);
  desk.seated = seated;
  const { id, resumed, mode } = seated.session;
  await commit(task, plan, goal, { type: "sessionOpened", session: { agent, id, cwd: checkout.path }, resumed, mode });
  await takeTurn(task, plan, goal, "owner", seated, await ownerPrompt(task, plan, goal, { handOver: !resumed }));
}

/** A reviewer or arbiter gets a session and a checkout of its own, and nothing that it does to either is kept. */
export function judgeTurn(task: Task, plan: Plan, goal: Goal, role: "reviewer" | "arbiter"): Promise<void> {
  return inCheckout(task, plan, "review", false, async (checkout) => {
    await prepare(task, plan, checkout, { head: headOf(plan, goal) });
    const prompt = await (role === "reviewer" ? reviewerPrompt : arbiterPrompt)(task, plan, goal);
    const seated = await seat(task, plan, { role, agent: agentFor(plan, goal, role), checkout, resume: null });
    if (!("session" in seated)) return failToStart(task, plan, goal, seated);
    try {
      await takeTurn(task, plan, goal, role, seated, prompt);
    } finally {
      await seated.session.close();
    }
  });
}

async function takeTurn(
  task: Task,
  plan: Plan,
  goal: Goal,
  role: GoalRole,
  { id, session }: Seated,
  prompt: string,
): Promise<void> {
  await commit(task, plan, goal, { type: "turnStarted", session: id });
  const transcript = new Transcript(task, plan.id, id, role);
  transcript.add("prompt", prompt);
  const { silenceSeconds, turnSeconds } = plan.settings.limits;
  const { outcome, usage } = await session.prompt(task.masker.clean(prompt), {
    silenceSeconds,
    turnSeconds,
    signal: AbortSignal.any([task.signal, transcript.failed]),
    onEvent: ({ kind, text }) => transcript.add(kind, text),
  });
  await transcript.close();
  await endTurn(task, plan, goal, outcome, usage);
}

/** A program that does not start has failed a turn, so that trying it again is bounded like anything else. */
async function failToStart(task: Task, plan: Plan, goal: Goal, { id, outcome }: Unseated): Promise<void> {
  if (outcome.kind === "interrupted") return;
  await commit(task, plan, goal, { type: "turnStarted", session: id });
  await endTurn(task, plan, goal, outcome, { tokens: null, cost: null });
}

function endTurn(task: Task, plan: Plan, goal: Goal, outcome: TurnOutcome, usage: Usage): Promise<void> {
  const cleaned =
    outcome.kind === "failed" ? { ...outcome, message: clip(task.masker.clean(outcome.message), 8000) } : outcome;
  return commit(task, plan, goal, { type: "turnEnded", outcome: cleaned, usage });
}

async function commit({ store, fence }: Task, plan: Plan, goal: Goal, result: GoalResult): Promise<void> {
  await store.plans.commit(plan.id, { ...result, fence, attempt: goal.attempt });
}
