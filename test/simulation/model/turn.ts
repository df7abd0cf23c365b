// One turn of a role, as src/worker/turns/goal-turn.ts takes it: admission, prompt, messages, tool calls, and how it ended.

import { hasCode } from "../../../src/core/errors.ts";
import type { GoalResult } from "../../../src/core/plan/commands.ts";
import { goalOrPlanning, goalsAndPlanning } from "../../../src/core/plan/find-goals.ts";
import type { Role } from "../../../src/core/plan/settings.ts";
import type { Goal, Plan } from "../../../src/core/plan/state.ts";
import { midTurnMessagesFor } from "../../../src/core/steering/messages.ts";
import { type TurnOutcome, UNKNOWN_USAGE } from "../../../src/core/turn-outcome.ts";
import type { Chunk } from "../../../src/store/transcripts.ts";
import { keyOf } from "../oracles/oracle.ts";
import type { Script } from "../world.ts";
import { act, outcomeOf } from "./agents.ts";
import { send, type Task } from "./holder.ts";
import type { Pass } from "./logins.ts";

export interface Owed {
  plan: Plan;
  goal: Goal;
  revision: number;
  role: Role;
  agent: string;
}

const INTERRUPTED: TurnOutcome = { kind: "interrupted" };

export async function* takeTurn(task: Task, owed: Owed): Script {
  const { world } = task;
  const { role, agent } = owed;
  const session = world.name("s");
  yield world.moment() / 4;
  if (role === "owner" && (owed.goal.session?.agent !== agent || owed.goal.session.isSpoiled)) {
    const opened = { agent, id: session, cwd: "/" };
    await commit(task, owed, { type: "sessionOpened", session: opened, resumed: false, mode: null });
  }
  const admitted = world.logins && (yield* world.logins.passGate(task, agent, owed.plan.budget.reserve));
  if (world.logins && !admitted) return;
  try {
    const plan = await commit(task, owed, { type: "turnStarted", session, agent });
    admitted?.started();
    const outcome = yield* converse(
      task,
      { ...owed, plan, goal: goalOrPlanning(plan, owed.goal.id) },
      session,
      admitted,
    );
    await admitted?.report(outcome);
    yield world.random.int(0, 100);
    const known = outcome.kind === "ended" && world.random.chance(0.9);
    const usage = known ? { tokens: world.random.int(1, 200), cost: world.random.int(0, 4) / 4 } : UNKNOWN_USAGE;
    await commit(task, owed, { type: "turnEnded", outcome, usage });
  } finally {
    if (!task.process.dead) await admitted?.close();
  }
}

async function* converse(task: Task, owed: Owed, session: string, admitted: Pass | null): Script<TurnOutcome> {
  const { world, fence } = task;
  const { plan, goal, role } = owed;
  const deliver = async (messages: number[], record: boolean): Promise<void> => {
    for (const id of messages) world.heard.add(`${keyOf(plan, goal.id)} ${id}`);
    if (record && messages.length > 0) await commit(task, owed, { type: "delivered", messages });
  };
  yield world.moment() / 2;
  const refusal = admitted?.refusal();
  if (refusal) return refusal;
  if (role === "owner" && world.fullSessions.has(goal.session?.id)) {
    world.note("session full");
    return { kind: "failed", reason: "error", message: "The prompt is too long." };
  }
  if (world.random.chance(world.mischief / 10)) return { kind: "failed", reason: "start", message: "No program." };
  await admitted?.alive();
  const inPrompt = goal.turn?.messages ?? [];
  await deliver(inPrompt, world.random.chance(0.7));
  if (world.fault(0.2)) await write(task, { session, role, kind: "text", text: "Done!" });

  for (const call of act(task, owed)) {
    yield call === null ? world.moment() : world.random.int(0, 50);
    const now = goalsAndPlanning(world.latest(task.id).plan).find(({ id }) => id === goal.id);
    const running = now?.turn?.session === session ? now : null;
    // An agent may go on for a while after it was told to stop.
    if ((task.stop.asked || !running || running.turn?.stop) && world.random.chance(0.6)) return INTERRUPTED;
    const midTurn = running ? midTurnMessagesFor(running).map(({ id }) => id) : [];
    if (midTurn.length > 0 && world.random.chance(0.3)) return INTERRUPTED;
    if (midTurn.length > 0) await deliver([...inPrompt, ...midTurn], true);
    if (call === null) continue;
    const command =
      typeof call === "string" ? ({ type: "miscall", problem: call } as const) : ({ type: "call", call } as const);
    await send(task, { ...command, fence, session }).catch((error: unknown) => {
      if (!hasCode(error, "BAD_CALL", "LEASE_LOST")) throw error;
    });
  }
  yield world.moment() / 2;
  return admitted?.refusal() ?? outcomeOf(world);
}

async function write(task: Task, chunk: Chunk): Promise<void> {
  await task.process.store.transcripts.append(task.id, task.fence, [chunk]);
  for (const oracle of task.world.oracles) oracle.wrote?.(task);
}

function commit(task: Task, { goal, revision }: Owed, result: GoalResult): Promise<Plan> {
  return send(task, { ...result, fence: task.fence, attempt: goal.attempt }, revision);
}
