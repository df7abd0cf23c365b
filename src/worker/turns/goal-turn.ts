// Performs one turn of a role: starts its agent, waits for its login to admit the turn, prompts, and commits the outcome.

import { hasCode } from "../../core/errors.ts";
import { type BackgroundWait, backgroundWait } from "../../core/goal/background.ts";
import { baseOf, headOf } from "../../core/goal/commits.ts";
import type { GoalResult } from "../../core/plan/commands.ts";
import { goalOrPlanning, goalsAndPlanning, isGoal } from "../../core/plan/find-goals.ts";
import type { Role } from "../../core/plan/settings.ts";
import type { Assignment, BackgroundEnd, Goal, Plan } from "../../core/plan/state.ts";
import { midTurnMessagesFor, waitingMessages } from "../../core/steering/messages.ts";
import { type TurnOutcome, UNKNOWN_USAGE, type Usage } from "../../core/turn-outcome.ts";
import { inCheckout, prepareForAgent } from "../checkouts.ts";
import { confinementOf } from "../confinement.ts";
import type { Uses } from "../context.ts";
import { admitTurn, showsModelAnswered } from "../logins/admit-turn.ts";
import { refreshUsage } from "../logins/choose-agent.ts";
import { promptFor, steerPrompt } from "../prompts/render.ts";
import { MessageDelivery } from "./message-delivery.ts";
import type { NextOwners } from "./next-owners.ts";
import type { NextReviewer } from "./next-reviewer.ts";
import { OutsidePaths } from "./outside-paths.ts";
import type { OwnerWorkspace } from "./owner-workspace.ts";
import {
  type FailedStart,
  openRoleSession,
  type RoleContext,
  type RoleSession,
  type RoleSessionRequest,
} from "./role-session.ts";
import { maskOutcome, Transcript } from "./transcript.ts";

export type TurnContext = RoleContext & Uses<"mirror" | "masker" | "watch" | "agentFiles" | "settingsStamp">;

/** A goal as it stood when its turn was owed, and who takes that turn. */
export interface OwedTurn {
  plan: Plan;
  goal: Assignment;
  role: Role;
  agent: string;
  /** The goal's work could not be checked out for this turn. */
  hasOnlyBase?: boolean;
}

const USAGE_MAX_AGE_MS = 5 * 60_000;

export async function ownerTurn(
  context: TurnContext,
  owed: OwedTurn & { goal: Goal },
  workspace: OwnerWorkspace,
  early: NextOwners,
): Promise<void> {
  const { plan, goal, agent } = owed;
  const { checkout } = await workspace.hold(plan, goal);
  const isSpoiled = goal.session?.isSpoiled;
  if (!isSpoiled && workspace.session?.agent.name === agent && workspace.session.session.alive)
    return takeTurn(context, owed, workspace.session);
  await workspace.closeSession();
  const resume =
    !isSpoiled && goal.session?.agent === agent && goal.session.cwd === checkout.path ? goal.session : null;
  const request: RoleSessionRequest = { role: "owner", agent, checkout, resume };
  const opened = await openRoleSession(context, plan, request, await early.take(goal.id, request));
  if (!("session" in opened)) return failToStart(context, owed, opened);
  workspace.session = opened;
  const { id, resumed, mode } = opened.session;
  await commit(context, owed, { type: "sessionOpened", session: { agent, id, cwd: checkout.path }, resumed, mode });
  await takeTurn(context, owed, opened);
}

/** Any other role gets a new session and checkout for each turn, and both are thrown away afterwards. */
export async function throwawayTurn(context: TurnContext, owed: OwedTurn, early: NextReviewer): Promise<void> {
  const { plan, goal, role, agent } = owed;
  const head = isGoal(goal) ? headOf(plan, goal) : plan.tip;
  const ready = await early.take(head, agent);
  if (ready) {
    const { checkout, program } = ready;
    const opening = openRoleSession(context, plan, { role, agent, checkout, resume: null }, program);
    return takeOnlyTurn(context, owed, opening).finally(() => checkout.release({ unreserve: true }));
  }
  return inCheckout(context, plan, { purpose: "review" }, async (checkout) => {
    let hasOnlyBase = false;
    try {
      await prepareForAgent(context, plan, checkout, { head, isUnfinished: role === "arbiter" });
    } catch (error) {
      // An arbiter may be called just because the owner's commit cannot be checked out.
      if (role !== "arbiter" || !isGoal(goal) || !hasCode(error, "SETUP_FAILED")) throw error;
      // A sync's base is a merge, which may still have its conflicts.
      await prepareForAgent(context, plan, checkout, { head: baseOf(plan, goal), isUnfinished: true });
      hasOnlyBase = true;
    }
    const opening = openRoleSession(context, plan, { role, agent, checkout, resume: null });
    await takeOnlyTurn(context, { ...owed, hasOnlyBase }, opening);
  });
}

async function takeOnlyTurn(
  context: TurnContext,
  owed: OwedTurn,
  opening: Promise<RoleSession | FailedStart>,
): Promise<void> {
  const opened = await opening;
  if (!("session" in opened)) return failToStart(context, owed, opened);
  try {
    await takeTurn(context, owed, opened);
  } finally {
    await opened.session.close();
  }
}

async function takeTurn(context: TurnContext, owed: OwedTurn, opened: RoleSession): Promise<void> {
  const { id, agent, session } = opened;
  await refreshUsage(context, agent, USAGE_MAX_AGE_MS, context.signal);
  const admitted = await admitTurn(context, agent, owed.plan.budget.reserve, context.signal);
  if (!admitted) return;
  try {
    // The prompt is written from the state that the turn starts in, so no change or message falls between the two.
    const plan = await commit(context, owed, { type: "turnStarted", session: id, agent: agent.name });
    const goal = goalOrPlanning(plan, owed.goal.id);
    const listener = { handOver: !opened.knowsGoal, takesImages: session.takesImages, hasOnlyBase: owed.hasOnlyBase };
    const { text: work, images } = await promptFor(context, plan, goal, owed.role, listener);
    const prompt = opened.withPersona?.(work) ?? work;
    const transcript = new Transcript(context.masker, { session: id, role: owed.role }, (batch) =>
      context.store.transcripts.append(plan.id, context.fence, batch),
    );
    // Only the stored copy is masked. What agents and checks put into the prompt was masked when it came in.
    transcript.add("prompt", prompt);
    const inPrompt = waitingMessages(goal).filter(({ id }) => goal.turn?.messages.includes(id));
    const delivery = new MessageDelivery(session, transcript, inPrompt, (messages) =>
      commit(context, owed, { type: "delivered", messages }),
    );
    const stop = new AbortController();
    const unwatch = context.watch((reading) => {
      const now = goalsAndPlanning(reading.plan).find(({ id }) => id === goal.id);
      if (!now?.turn || now.attempt !== goal.attempt) return;
      if (now.turn.stop) stop.abort();
      else for (const message of midTurnMessagesFor(now)) delivery.send(message, steerPrompt(message.text));
    });
    const { silenceSeconds, turnSeconds } = plan.settings.limits;
    const outside = confinementOf(context).name === "none" ? new OutsidePaths(context) : null;
    let spoke = false;
    const { outcome, usage } = await admitted
      .prompt(session, prompt, {
        images,
        silenceSeconds,
        turnSeconds,
        signal: AbortSignal.any([context.signal, transcript.failed, delivery.interrupted, stop.signal]),
        onToolInput: outside?.read,
        onEvent(event): void {
          if (showsModelAnswered(event)) delivery.promptArrived();
          spoke = true;
          transcript.add(event.kind, event.text, event.ref);
        },
      })
      .then((result) => {
        // Text that reports an error ends its turn, so text in a turn that had to be interrupted was an answer.
        if (spoke && result.outcome.kind === "interrupted") delivery.promptArrived();
        return result;
      })
      .finally(unwatch)
      .finally(() => delivery.close().finally(() => transcript.close()));
    opened.knowsGoal ||= outcome.kind === "ended";
    const paths = [...(outside?.found ?? [])].map(context.masker.clean);
    if (paths.length > 0) await commit(context, owed, { type: "reachedOutside", paths });
    const judged = await unlessRelayBroke(opened, outcome);
    const background = judged.kind === "ended" ? await waitForBackground(context, owed, opened) : null;
    await endTurn(context, owed, judged, usage, background);
  } finally {
    await admitted.close();
  }
}

/** The turn stays open meanwhile. A message, a pause or a report of the owner's ends the wait. */
async function waitForBackground(
  context: TurnContext,
  owed: OwedTurn,
  { background }: RoleSession,
): Promise<BackgroundEnd | null> {
  if (!background) return null;
  const termsIn = ({ plan }: { plan: Plan }): BackgroundWait | null => {
    const goal = plan.goals.find(({ id, attempt }) => id === owed.goal.id && attempt === owed.goal.attempt);
    return goal ? backgroundWait(plan, goal) : null;
  };
  const stop = new AbortController();
  const unwatch = context.watch((reading) => void (termsIn(reading) ?? stop.abort()));
  try {
    const terms = termsIn(await context.store.plans.read(owed.plan.id));
    return terms && (await background.wait(terms, AbortSignal.any([context.signal, stop.signal])));
  } finally {
    unwatch();
  }
}

/** An agent that could not reach its tools has not chosen to say nothing. Its next turn gets a new program and relay. */
async function unlessRelayBroke({ agent, session, tools }: RoleSession, outcome: TurnOutcome): Promise<TurnOutcome> {
  const problem = await tools.takeProblem();
  if (!problem || outcome.kind !== "ended") return outcome;
  await session.close();
  const message = `The agent "${agent.name}" could not reach its steadyhand tool. The relay to it is broken: ${problem}`;
  return { kind: "failed", reason: "error", message };
}

/** A program that does not start has failed a turn, so that trying it again is bounded like anything else. */
async function failToStart(context: TurnContext, owed: OwedTurn, { id, outcome }: FailedStart): Promise<void> {
  if (outcome.kind === "interrupted") return;
  await commit(context, owed, { type: "turnStarted", session: id, agent: owed.agent });
  await endTurn(context, owed, outcome, UNKNOWN_USAGE);
}

async function endTurn(
  context: TurnContext,
  owed: OwedTurn,
  outcome: TurnOutcome,
  usage: Usage,
  background: BackgroundEnd | null = null,
): Promise<void> {
  const masked = maskOutcome(context.masker, outcome);
  await commit(context, owed, { type: "turnEnded", outcome: masked, usage, ...(background && { background }) });
}

async function commit({ store, fence }: TurnContext, { plan, goal }: OwedTurn, result: GoalResult): Promise<Plan> {
  return (await store.plans.commit(plan.id, { ...result, fence, attempt: goal.attempt })).plan;
}
