// A turn of one of a goal's roles: its start, its tool call, and what its end means.

import type { Call, CallOf } from "./calls.ts";
import { type Change, stale } from "./change.ts";
import type { CommandOf } from "./commands.ts";
import { Failure } from "./errors.ts";
import type { Goal, GoalRole, OwnerEnd, Plan, Turn } from "./plan.ts";
import { askStuck, dispute, enter, returnToOwner, roleAt, stepAfter } from "./steps.ts";
import type { TurnOutcome, Usage } from "./turn.ts";
import { applyReview, applyRuling } from "./verdicts.ts";
import { count, paragraphs, quote, short } from "./words.ts";

export const TOOL_OF = { owner: "report", reviewer: "review", arbiter: "rule" } as const;

export function agentFor(plan: Plan, goal: Goal, role: GoalRole): string {
  const agent = plan.settings.roles[role][goal.seats[role].agent];
  if (agent === undefined) throw new Failure("INTERNAL", `${goal.id} needs the ${role}, and plan ${plan.id} has none.`);
  return agent;
}

/** A turn is counted when it starts, so that one which never ends counts too. */
export function startTurn(change: Change, goal: Goal, session: string): void {
  const role = roleAt(goal.step);
  if (!role || goal.turn || change.plan.phase.kind !== "active") throw stale("The turn");
  const agent = agentFor(change.plan, goal, role);
  goal.turn = { role, agent, session, startedAt: change.now, call: null };
  const turn = ++goal.counters.turns;
  change.log("turn.started", goal, `Turn ${turn}: the ${role} (${agent}).`, { role, agent, session, turn });
}

export function noteSession(change: Change, goal: Goal, { session, resumed, mode }: CommandOf<"sessionOpened">): void {
  const handedOver = !resumed && goal.session !== null;
  goal.session = { ...session, cost: (resumed && goal.session?.cost) || 0 };
  const how = resumed ? "resumed its session" : `opened a ${handedOver ? "new session, with a hand-over," : "session"}`;
  const text = `${session.agent} ${how} in ${mode ? `mode ${mode}` : "its default mode"}; every permission is granted.`;
  change.log("session.opened", goal, text, { ...session, resumed, mode });
}

export function recordCall(change: Change, goal: Goal, session: string, call: Call): void {
  if (goal.turn?.session !== session) throw new Failure("BAD_CALL", "This session has no turn running. End your turn.");
  const { role, agent } = goal.turn;
  if (call.tool !== TOOL_OF[role]) throw new Failure("BAD_CALL", `The ${role}'s only tool is \`${TOOL_OF[role]}\`.`);
  if (call.tool === "review") checkReview(goal, call);
  goal.turn.call = call;
  change.log("turn.called", goal, `The ${role} called \`${call.tool}\`.`, { role, agent, call });
}

function checkReview(goal: Goal, { verdict, findings = [], acceptedChanges = [] }: CallOf<"review">): void {
  if (verdict === "revise" && findings.length === 0) {
    throw new Failure(
      "BAD_CALL",
      "A verdict of revise needs `findings`: [{text, path?, line?}]. Call again with them.",
    );
  }
  const accepted = acceptedChanges.map((path) => path.replace(/^\.\//, ""));
  const missing = (goal.proof?.guarded ?? []).map(({ path }) => path).filter((path) => !accepted.includes(path));
  if (verdict === "approve" && missing.length > 0) {
    throw new Failure(
      "BAD_CALL",
      `No verdict was recorded: these guarded files changed and are not in \`acceptedChanges\`: ${missing.join(", ")}. ` +
        "If each change is sound, call again and name them there. Otherwise call again with the verdict revise.",
    );
  }
}

/** A call that was recorded stands however the turn ended, so that finished work is never paid for twice. */
export function endTurn(change: Change, goal: Goal, outcome: TurnOutcome, usage: Usage): void {
  if (!goal.turn) throw stale("The turn's result");
  const turn = goal.turn;
  const { role, agent, call } = turn;
  goal.turn = null;
  account(change, goal, turn, outcome, usage);
  if (role === "owner" && goal.session) goal.session.cost += usage.cost ?? 0;
  if (call) goal.seats[role].failures = 0;

  if (role === "owner") enter(change, goal, { kind: "saving", end: ownerEnd(change, goal, call, outcome) });
  else if (call?.tool === "review") applyReview(change, goal, agent, call);
  else if (call?.tool === "rule") applyRuling(change, goal, agent, call);
  else if (outcome.kind === "interrupted") enter(change, goal, goal.step);
  else if (outcome.kind === "failed") countFailure(change, goal, role, outcome.message);
  else countFailure(change, goal, role, `It ended its turn without calling \`${TOOL_OF[role]}\`.`);
}

function account(change: Change, goal: Goal, turn: Turn, outcome: TurnOutcome, usage: Usage): void {
  const { role, agent, session } = turn;
  const durationMs = Math.max(0, change.now - turn.startedAt);
  const add = (sum: number | null, more: number | null): number | null => (more === null ? sum : (sum ?? 0) + more);
  const spent = goal.spent.find((row) => row.role === role && row.agent === agent);
  if (spent) {
    spent.turns++;
    spent.durationMs += durationMs;
    spent.tokens = add(spent.tokens, usage.tokens);
    spent.cost = add(spent.cost, usage.cost);
  } else {
    goal.spent.push({ role, agent, turns: 1, durationMs, ...usage });
  }
  const how =
    outcome.kind === "failed"
      ? `failed: ${outcome.message}`
      : `${outcome.kind === "ended" ? "" : "was "}${outcome.kind}.`;
  const data = { role, agent, session, outcome, durationMs, ...usage };
  change.log(`turn.${outcome.kind}`, goal, `The ${role}'s turn ${how}`, data);
}

function ownerEnd(change: Change, goal: Goal, call: Call | null, outcome: TurnOutcome): OwnerEnd {
  if (call?.tool === "report") {
    goal.summary = call.summary;
    change.log("goal.reported", goal, `The owner reports ${call.status}: ${call.summary}`, { status: call.status });
    return { kind: call.status };
  }
  if (outcome.kind === "failed") return { kind: "failed", message: outcome.message };
  if (outcome.kind === "interrupted") return outcome;
  goal.seats.owner.failures = 0;
  return { kind: "done" };
}

/** The owner's files are in a snapshot, so what it said of them can take effect. */
export function recordSnapshot(change: Change, goal: Goal, { snapshot, changed }: CommandOf<"saved">): void {
  if (goal.step.kind !== "saving") throw stale("The snapshot");
  const { end } = goal.step;
  goal.snapshot = snapshot;
  if (changed) goal.counters.idleTurns = 0;
  else if (end.kind !== "failed" && end.kind !== "interrupted") goal.counters.idleTurns++;
  const text = changed ? `Saved the owner's files as ${short(snapshot.commit)}.` : "The owner changed no file.";
  change.log("goal.saved", goal, text, { commit: snapshot.commit, changed });

  if (end.kind === "done") enter(change, goal, { kind: "checking" });
  else if (end.kind === "failed") countFailure(change, goal, "owner", end.message);
  else if (end.kind !== "blocked") returnToOwner(change, goal);
  else dispute(change, goal, { role: "owner", text: `The owner is blocked:\n${quote(goal.summary)}` });
}

/** Tries the same agent again, then the role's next one, and after the last calls for help. */
function countFailure(change: Change, goal: Goal, role: GoalRole, message: string): void {
  const { roles, limits } = change.plan.settings;
  const seat = goal.seats[role];
  const again = role === "owner" ? ({ kind: "working" } as const) : goal.step;
  const failed = `The ${role} (${agentFor(change.plan, goal, role)}) failed ${count(++seat.failures, "turn")} in a row.`;
  if (seat.failures < limits.failures) {
    enter(change, goal, again);
    return;
  }
  seat.failures = 0;
  seat.agent = (seat.agent + 1) % roles[role].length;
  const text = `${failed} The last time:\n${quote(message)}`;
  if (seat.agent > 0) {
    const agent = agentFor(change.plan, goal, role);
    change.log("role.passed", goal, `${failed} ${agent} takes over.`, { role, agent });
    enter(change, goal, again);
  } else if (again.kind === "arbitrating") {
    askStuck(change, goal, paragraphs(again.dispute.text, text), stepAfter(again.dispute));
  } else {
    dispute(change, goal, { role: role === "owner" ? role : "reviewer", text });
  }
}
