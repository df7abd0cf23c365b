// A turn of one of a goal's roles: its start, what it spent, and what its end means.

import { overBudget, totalOf } from "../plan/budget.ts";
import { type PlanChange, staleResult } from "../plan/change.ts";
import type { CommandOf } from "../plan/commands.ts";
import { isGoal } from "../plan/find-goals.ts";
import { isUsersTurn } from "../plan/next.ts";
import { applyProposal } from "../plan/planning.ts";
import type { Role } from "../plan/settings.ts";
import type { Assignment, BackgroundEnd, Goal, OwnerEnd, Plan, Saved, Turn } from "../plan/state.ts";
import { markArrived, messagesFor } from "../steering/messages.ts";
import { noteSuggestions } from "../steering/suggestions.ts";
import { spoilsSession, type TurnOutcome, UNKNOWN_USAGE, type Usage } from "../turn-outcome.ts";
import { count, paragraphs, quote, shortCommit } from "../words.ts";
import { describeLeftOut, recordLeftOut, takeLeftOutToMend } from "./left-out.ts";
import { askStuck, enterStep, openDispute, returnToOwner, roleAt, stepAfter } from "./steps.ts";
import { noteTips } from "./tips.ts";
import { TOOL_OF } from "./tool-calls.ts";
import { applyReview, applyRuling } from "./verdicts.ts";

const WOKEN = {
  ended: "The processes that the owner left at work have ended.",
  running: "The wait for the owner's processes is over, though they still run.",
};

/** The agents that may take the role's next turn, best first. An owner that has a session is not replaced needlessly. */
export function agentsFor(plan: Plan, goal: Assignment, role: Role): string[] {
  const agents = plan.settings.roles[role].slice(goal.roles[role].agent);
  const current = role === "owner" && isGoal(goal) && goal.session?.agent;
  return current && agents.includes(current) ? [...new Set([current, ...agents])] : agents;
}

/** A turn is counted when it starts, so that one which never ends counts too. */
export function startTurn(change: PlanChange, goal: Assignment, { session, agent }: CommandOf<"turnStarted">): void {
  const { plan, now } = change;
  const role = roleAt(goal.step);
  if (
    !role ||
    goal.turn ||
    plan.phase.kind !== "active" ||
    isUsersTurn(plan, goal) ||
    !agentsFor(plan, goal, role).includes(agent)
  ) {
    throw staleResult("The turn");
  }
  // Time can run out between two commits, while the plan is still active.
  if (overBudget(plan, now)) throw staleResult("The turn");
  const messages = messagesFor(goal, role).map(({ id }) => id);
  goal.turn = { role, agent, session, startedAt: now, call: null, refusedCalls: 0, messages, stop: null };
  const turn = ++goal.counters.turns;
  change.log("turn.started", goal, `Turn ${turn}: the ${role} (${agent}).`, { role, agent, session, turn });
}

export function noteSession(
  change: PlanChange,
  goal: Goal,
  { session, resumed, mode }: CommandOf<"sessionOpened">,
): void {
  const handedOver = !resumed && goal.session !== null;
  goal.session = { ...session, cost: (resumed && goal.session?.cost) || 0 };
  const how = resumed ? "resumed its session" : `opened a ${handedOver ? "new session, with a hand-over," : "session"}`;
  const text = `${session.agent} ${how} in ${mode ? `mode ${mode}` : "its default mode"}; every permission is granted.`;
  change.log("session.opened", goal, text, { ...session, resumed, mode });
}

/** A call that was recorded stands however the turn ended, so that finished work is never paid for twice. */
export function endTurn(
  change: PlanChange,
  goal: Assignment,
  reported: TurnOutcome,
  usage: Usage,
  background?: BackgroundEnd,
): void {
  if (!goal.turn) throw staleResult("The turn's result");
  const turn = goal.turn;
  const { role, agent, call } = turn;
  // A turn that we meant to interrupt costs nothing either, if its login refused it first.
  const outcome = turn.stop?.kind === "interrupted" && lacksCapacity(reported) ? reported : (turn.stop ?? reported);
  if (call || outcome.kind === "ended") markArrived(change, goal, turn.messages);
  goal.turn = null;
  account(change, goal, turn, outcome, usage);
  if (call) goal.roles[role].failures = goal.roles[role].backoffs = 0;
  const end = call ? outcome : excuse(change, goal, role, outcome);

  if (isGoal(goal) && role === "owner") {
    if (goal.session) goal.session.cost += usage.cost ?? 0;
    // An overload that has outlasted every wait may have been the session's fault too.
    if (goal.session && (spoilsSession(outcome) || (!call && end.kind === "failed"))) goal.session.isSpoiled = true;
    const said = ownerEnd(change, goal, turn, end);
    const waited = background && end.kind === "ended" && !isLastWord(turn);
    if (waited) change.log("goal.woken", goal, WOKEN[background], { background });
    enterStep(change, goal, { kind: "saving", end: waited ? { kind: "waited", background } : said });
  } else if (isGoal(goal) && call?.tool === "review") applyReview(change, goal, agent, call);
  else if (isGoal(goal) && call?.tool === "rule") applyRuling(change, goal, agent, call);
  else if (!isGoal(goal) && call?.tool === "propose") applyProposal(change, goal, call);
  else if (end.kind === "interrupted") enterStep(change, goal, goal.step);
  else if (end.kind === "failed") countFailure(change, goal, role, agent, end.message);
  else {
    const refused =
      turn.refusedCalls > 0 ? " in a way that could be taken. The ledger says why each call was refused" : "";
    countFailure(change, goal, role, agent, `It ended its turn without calling \`${TOOL_OF[role]}\`${refused}.`);
  }
}

/** Ends a turn whose goal is being taken away, so that nothing follows from it. */
export function abandonTurn(change: PlanChange, goal: Goal): void {
  if (goal.turn) account(change, goal, goal.turn, { kind: "interrupted" }, UNKNOWN_USAGE);
  goal.turn = null;
}

/** Whether the owner has said that it is done or blocked, and so waits for nothing. */
export function isLastWord({ call }: Turn): boolean {
  return call?.tool === "report" && call.status !== "progress";
}

function lacksCapacity(outcome: TurnOutcome): boolean {
  return outcome.kind === "failed" && (outcome.reason === "limited" || outcome.reason === "signed_out");
}

/** A login with no capacity is no failure of the agent's, and neither is an outage of its provider, up to a bound. */
function excuse({ plan }: PlanChange, goal: Assignment, role: Role, outcome: TurnOutcome): TurnOutcome {
  if (outcome.kind !== "failed") return outcome;
  // Agents that are all out of reach take turns to try, and so use the backoffs up faster.
  const backoffs = plan.settings.limits.backoffs * plan.settings.roles[role].length;
  const isWaitedOut = outcome.reason === "overloaded" && goal.roles[role].backoffs++ < backoffs;
  if (!isWaitedOut && !lacksCapacity(outcome)) return outcome;
  // The turn is given back. What ends this loop is `backoffs`, or the login's own bound on how long it may stay limited.
  goal.counters.turns = Math.max(0, goal.counters.turns - 1);
  return { kind: "interrupted" };
}

function account(change: PlanChange, goal: Assignment, turn: Turn, outcome: TurnOutcome, usage: Usage): void {
  const { role, agent, session } = turn;
  const durationMs = Math.max(0, change.now - turn.startedAt);
  const thisTurn = { turns: 1, durationMs, ...usage };
  const spent = goal.spent.find((row) => row.role === role && row.agent === agent);
  if (spent) Object.assign(spent, totalOf([spent, thisTurn]));
  else goal.spent.push({ role, agent, ...thisTurn });
  const data = { role, agent, session, outcome, durationMs, ...usage };
  change.log(`turn.${outcome.kind}`, goal, `The ${role}'s turn ${describeOutcome(outcome)}`, data);
}

function describeOutcome(outcome: TurnOutcome): string {
  if (outcome.kind === "failed") return `failed: ${outcome.message}`;
  return outcome.kind === "ended" ? "ended." : "was interrupted.";
}

function ownerEnd(change: PlanChange, goal: Goal, { agent, call, messages }: Turn, outcome: TurnOutcome): OwnerEnd {
  if (call?.tool === "report") {
    goal.summary = call.summary;
    if (call.commitMessage) goal.commitMessage = call.commitMessage;
    if (call.unshownBecause) goal.unshownBecause = call.unshownBecause;
    change.log("goal.reported", goal, `The owner reports ${call.status}: ${call.summary}`, { status: call.status });
    if (call.attachedFiles) goal.attachedFiles = call.attachedFiles;
    noteTips(goal, call);
    noteSuggestions(change, goal, call.suggestedGoals);
    return { kind: call.status };
  }
  if (outcome.kind === "failed") return { kind: "failed", agent, message: outcome.message };
  if (outcome.kind === "interrupted") return outcome;
  goal.roles.owner.failures = goal.roles.owner.backoffs = 0;
  const answered = goal.messages.some(({ id, delivery }) => messages.includes(id) && delivery !== "inbox");
  return answered ? { kind: "answered", saidDone: "saidDone" in goal.step } : { kind: "done" };
}

/** The owner's files are in a snapshot, so what it said of them can take effect. */
export function recordSnapshot(change: PlanChange, goal: Goal, saved: Saved): void {
  const { snapshot, changed } = saved;
  if (goal.step.kind !== "saving") throw staleResult("The snapshot");
  const { end } = goal.step;
  goal.snapshot = snapshot;
  if (changed) goal.counters.idleTurns = 0;
  else if (end.kind === "done" || end.kind === "progress" || end.kind === "blocked") goal.counters.idleTurns++;
  const text = changed ? `Saved the owner's files as ${shortCommit(snapshot.commit)}.` : "The owner changed no file.";
  change.log("goal.saved", goal, text, { commit: snapshot.commit, changed });
  recordLeftOut(change, goal, saved);

  // A turn that only answered a message says nothing of the work, so what the owner said before it stands.
  const done = end.kind === "done" || (end.kind === "answered" && (changed || end.saidDone));
  if (done) checkOrSendBack(change, goal, saved);
  else if (end.kind === "failed") countFailure(change, goal, "owner", end.agent, end.message);
  else if (end.kind === "waited") returnToOwner(change, goal, end.background);
  else if (end.kind !== "blocked") returnToOwner(change, goal);
  else openDispute(change, goal, { role: "owner", text: `The owner is blocked:\n${quote(goal.summary)}` });
}

/** A secret in the work, or a change that cannot land, counts as a failed check. */
function checkOrSendBack(change: PlanChange, goal: Goal, saved: Saved): void {
  const toMend = takeLeftOutToMend(goal, saved);
  if (toMend.length === 0) {
    enterStep(change, goal, { kind: "checking" });
    return;
  }
  goal.counters.failedChecks++;
  const data = { commit: saved.snapshot.commit, failedSetup: null, evidence: [], guarded: [] };
  change.log("checks.failed", goal, `Not done. ${toMend.map(describeLeftOut).join("\n")}`, data);
  returnToOwner(change, goal);
}

/** Tries the same agent again, then the role's next one, and after the last calls for help. */
function countFailure(change: PlanChange, goal: Assignment, role: Role, agent: string, message: string): void {
  const { roles, limits } = change.plan.settings;
  const ofRole = goal.roles[role];
  const again = role === "owner" ? ({ kind: "working" } as const) : goal.step;
  const failed = `The ${role} (${agent}) failed ${count(++ofRole.failures, "turn")} in a row.`;
  if (ofRole.failures < limits.failures) {
    enterStep(change, goal, again);
    return;
  }
  ofRole.failures = 0;
  ofRole.agent = (roles[role].indexOf(agent, ofRole.agent) + 1) % roles[role].length;
  if (isGoal(goal) && role === "owner" && roles.owner.length > 1) goal.session = null;
  const text = `${failed} The last time:\n${quote(message)}`;
  if (ofRole.agent > 0) {
    const successor = roles[role][ofRole.agent];
    change.log("role.passed", goal, `${failed} ${successor} takes over.`, { role, agent: successor });
    enterStep(change, goal, again);
  } else if (again.kind === "arbitrating") {
    askStuck(change, goal, paragraphs(again.dispute.text, text), stepAfter(again.dispute));
  } else if (!isGoal(goal)) {
    askStuck(change, goal, text, again);
  } else {
    openDispute(change, goal, { role: role === "owner" ? role : "reviewer", text });
  }
}
