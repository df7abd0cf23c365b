// Performs one turn of a role: seats its agent, passes the gate, prompts, and commits how it ended.

import type { GoalResult } from "../core/commands.ts";
import { headOf } from "../core/commits.ts";
import { goalOrPlanning } from "../core/goals.ts";
import type { Goal, Plan } from "../core/plan.ts";
import type { Role } from "../core/settings.ts";
import { type TurnOutcome, UNKNOWN_USAGE, type Usage } from "../core/turn.ts";
import { refreshUsage } from "./admission.ts";
import { inCheckout, prepare } from "./checks.ts";
import { Courier } from "./courier.ts";
import type { Desk } from "./desk.ts";
import { passGate, showsLife } from "./gate.ts";
import { promptFor } from "./prompts.ts";
import { type Seated, seat, type Unseated } from "./seat.ts";
import type { GoalTask } from "./shift.ts";
import { maskOutcome, Transcript } from "./transcript.ts";

/** A goal as it stood when its turn was owed, and who takes that turn. */
export interface Owed {
  plan: Plan;
  goal: Goal;
  role: Role;
  agent: string;
}

const USAGE_MAX_AGE_MS = 5 * 60_000;

export async function ownerTurn(task: GoalTask, owed: Owed, desk: Desk): Promise<void> {
  const { plan, goal, agent } = owed;
  const checkout = await desk.checkout(plan, goal);
  if (desk.seated?.agent.name === agent && desk.seated.session.alive) return takeTurn(task, owed, desk.seated);
  await desk.closeSession();
  const resume = goal.session?.agent === agent && goal.session.cwd === checkout.path ? goal.session : null;
  const seated = await seat(task, plan, { role: "owner", agent, checkout, resume });
  if (!("session" in seated)) return failToStart(task, owed, seated);
  desk.seated = seated;
  const { id, resumed, mode } = seated.session;
  await commit(task, owed, { type: "sessionOpened", session: { agent, id, cwd: checkout.path }, resumed, mode });
  await takeTurn(task, owed, seated);
}

/** Any other role gets a session and a checkout of its own, and nothing that it does to either is kept. */
export function throwawayTurn(task: GoalTask, owed: Owed): Promise<void> {
  const { plan, goal, role, agent } = owed;
  return inCheckout(task, plan, { purpose: "review" }, async (checkout) => {
    await prepare(task, plan, checkout, { head: headOf(plan, goal) });
    const seated = await seat(task, plan, { role, agent, checkout, resume: null });
    if (!("session" in seated)) return failToStart(task, owed, seated);
    try {
      await takeTurn(task, owed, seated);
    } finally {
      await seated.session.close();
    }
  });
}

async function takeTurn(task: GoalTask, owed: Owed, seated: Seated): Promise<void> {
  const { id, agent, session } = seated;
  await refreshUsage(task, agent, USAGE_MAX_AGE_MS, task.signal);
  const pass = await passGate(task, agent, owed.plan.budget.reserve, task.signal);
  if (!pass) return;
  try {
    // The prompt is written from the state that the turn starts in, so no change or message falls between the two.
    const plan = await commit(task, owed, { type: "turnStarted", session: id, agent: agent.name });
    const goal = goalOrPlanning(plan, owed.goal.id);
    const work = await promptFor(task, plan, goal, owed.role, { handOver: !seated.knowsGoal });
    const prompt = seated.voice?.before(work) ?? work;
    const transcript = new Transcript(task.masker, { session: id, role: owed.role }, (batch) =>
      task.store.transcripts.append(plan.id, task.fence, batch),
    );
    // Only the stored copy is masked. What agents and checks put into the prompt was masked when it came in.
    transcript.add("prompt", prompt);
    const courier = new Courier(task, goal, session, (messages) => commit(task, owed, { type: "delivered", messages }));
    const { silenceSeconds, turnSeconds } = plan.settings.limits;
    const { outcome, usage } = await pass
      .prompt(session, prompt, {
        silenceSeconds,
        turnSeconds,
        signal: AbortSignal.any([task.signal, transcript.failed, courier.stop]),
        onEvent(event): void {
          if (showsLife(event)) courier.promptArrived();
          transcript.add(event.kind, event.text);
        },
      })
      .finally(() => Promise.all([courier.close(), transcript.close()]));
    seated.knowsGoal ||= outcome.kind === "ended";
    await endTurn(task, owed, outcome, usage);
  } finally {
    await pass.close();
  }
}

/** A program that does not start has failed a turn, so that trying it again is bounded like anything else. */
async function failToStart(task: GoalTask, owed: Owed, { id, outcome }: Unseated): Promise<void> {
  if (outcome.kind === "interrupted") return;
  await commit(task, owed, { type: "turnStarted", session: id, agent: owed.agent });
  await endTurn(task, owed, outcome, UNKNOWN_USAGE);
}

async function endTurn(task: GoalTask, owed: Owed, outcome: TurnOutcome, usage: Usage): Promise<void> {
  await commit(task, owed, { type: "turnEnded", outcome: maskOutcome(task.masker, outcome), usage });
}

async function commit({ store, fence }: GoalTask, { plan, goal }: Owed, result: GoalResult): Promise<Plan> {
  return (await store.plans.commit(plan.id, { ...result, fence, attempt: goal.attempt })).plan;
}
