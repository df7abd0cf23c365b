// Performs one turn of a role: seats its agent, passes the gate, prompts, and commits how it ended.

import { headOf } from "../../core/goal/commits.ts";
import type { GoalResult } from "../../core/plan/commands.ts";
import { goalOrPlanning, goalsAndPlanning, isGoal } from "../../core/plan/find-goals.ts";
import type { Role } from "../../core/plan/settings.ts";
import type { Assignment, Goal, Plan } from "../../core/plan/state.ts";
import { midTurnMessagesFor } from "../../core/steering/messages.ts";
import { type TurnOutcome, UNKNOWN_USAGE, type Usage } from "../../core/turn-outcome.ts";
import { inCheckout, prepareCheckout } from "../checkouts.ts";
import type { GoalTask } from "../context.ts";
import { admitTurn, showsModelAnswered } from "../logins/admit-turn.ts";
import { refreshUsage } from "../logins/choose-agent.ts";
import { promptFor, steerPrompt } from "../prompts/render.ts";
import { MessageDelivery } from "./message-delivery.ts";
import type { OwnerWorkspace } from "./owner-workspace.ts";
import { type FailedStart, openRoleSession, type RoleSession } from "./role-session.ts";
import { maskOutcome, Transcript } from "./transcript.ts";

/** A goal as it stood when its turn was owed, and who takes that turn. */
export interface OwedTurn {
  plan: Plan;
  goal: Assignment;
  role: Role;
  agent: string;
}

const USAGE_MAX_AGE_MS = 5 * 60_000;

export async function ownerTurn(task: GoalTask, owed: OwedTurn & { goal: Goal }, desk: OwnerWorkspace): Promise<void> {
  const { plan, goal, agent } = owed;
  const checkout = await desk.checkout(plan, goal);
  if (desk.session?.agent.name === agent && desk.session.session.alive) return takeTurn(task, owed, desk.session);
  await desk.closeSession();
  const resume = goal.session?.agent === agent && goal.session.cwd === checkout.path ? goal.session : null;
  const seated = await openRoleSession(task, plan, { role: "owner", agent, checkout, resume });
  if (!("session" in seated)) return failToStart(task, owed, seated);
  desk.session = seated;
  const { id, resumed, mode } = seated.session;
  await commit(task, owed, { type: "sessionOpened", session: { agent, id, cwd: checkout.path }, resumed, mode });
  await takeTurn(task, owed, seated);
}

/** Any other role gets a session and a checkout of its own, and nothing that it does to either is kept. */
export function throwawayTurn(task: GoalTask, owed: OwedTurn): Promise<void> {
  const { plan, goal, role, agent } = owed;
  return inCheckout(task, plan, { purpose: "review" }, async (checkout) => {
    await prepareCheckout(task, plan, checkout, { head: isGoal(goal) ? headOf(plan, goal) : plan.tip });
    const seated = await openRoleSession(task, plan, { role, agent, checkout, resume: null });
    if (!("session" in seated)) return failToStart(task, owed, seated);
    try {
      await takeTurn(task, owed, seated);
    } finally {
      await seated.session.close();
    }
  });
}

async function takeTurn(task: GoalTask, owed: OwedTurn, seated: RoleSession): Promise<void> {
  const { id, agent, session } = seated;
  await refreshUsage(task, agent, USAGE_MAX_AGE_MS, task.signal);
  const pass = await admitTurn(task, agent, owed.plan.budget.reserve, task.signal);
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
    const delivery = new MessageDelivery(session, goal.turn?.messages ?? [], (messages) =>
      commit(task, owed, { type: "delivered", messages }),
    );
    const stop = new AbortController();
    const unwatch = task.watch((reading) => {
      const now = goalsAndPlanning(reading.plan).find(({ id }) => id === goal.id);
      if (!now?.turn || now.attempt !== goal.attempt) return;
      if (now.turn.stop) stop.abort();
      else for (const { id, text } of midTurnMessagesFor(now)) delivery.send(id, steerPrompt(text));
    });
    const { silenceSeconds, turnSeconds } = plan.settings.limits;
    const { outcome, usage } = await pass
      .prompt(session, prompt, {
        silenceSeconds,
        turnSeconds,
        signal: AbortSignal.any([task.signal, transcript.failed, delivery.interrupted, stop.signal]),
        onEvent(event): void {
          if (showsModelAnswered(event)) delivery.promptArrived();
          transcript.add(event.kind, event.text);
        },
      })
      .finally(unwatch)
      .finally(() => Promise.all([delivery.close(), transcript.close()]));
    seated.knowsGoal ||= outcome.kind === "ended";
    await endTurn(task, owed, outcome, usage);
  } finally {
    await pass.close();
  }
}

/** A program that does not start has failed a turn, so that trying it again is bounded like anything else. */
async function failToStart(task: GoalTask, owed: OwedTurn, { id, outcome }: FailedStart): Promise<void> {
  if (outcome.kind === "interrupted") return;
  await commit(task, owed, { type: "turnStarted", session: id, agent: owed.agent });
  await endTurn(task, owed, outcome, UNKNOWN_USAGE);
}

async function endTurn(task: GoalTask, owed: OwedTurn, outcome: TurnOutcome, usage: Usage): Promise<void> {
  await commit(task, owed, { type: "turnEnded", outcome: maskOutcome(task.masker, outcome), usage });
}

async function commit({ store, fence }: GoalTask, { plan, goal }: OwedTurn, result: GoalResult): Promise<Plan> {
  return (await store.plans.commit(plan.id, { ...result, fence, attempt: goal.attempt })).plan;
}
