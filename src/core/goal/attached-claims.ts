// A goal that a session in the user's own harness has claimed. That session is its owner, and all else is as usual.
// biome-ignore-all lint/correctness/noVoidTypeReturn: each case hands over to its rule and ends the dispatch

import { Failure } from "../errors.ts";
import type { PlanChange } from "../plan/change.ts";
import type { AttachedAction, AttachedCommand, Told } from "../plan/commands.ts";
import { goalOf, isFinished, isOver, isPlanning } from "../plan/find-goals.ts";
import type { AttachedParty, Attachment, Goal, Plan } from "../plan/state.ts";
import { checksLandedSince } from "../proof/evidence.ts";
import { markArrived } from "../steering/messages.ts";
import { UNKNOWN_USAGE } from "../turn-outcome.ts";
import { withSpaces } from "../words.ts";
import { leaveCheckout } from "./commits.ts";
import { startIfPending } from "./steps.ts";
import { endTurn, recordSnapshot } from "./turns.ts";

type ActionOf<Kind extends AttachedAction["kind"]> = Extract<AttachedAction, { kind: Kind }>;

const UNTOLD = { harness: null, model: null, harnessSession: null };
const KEPT = { history: 20, delegates: 50 };

/** The holder or one of its delegates. */
export function partyOf({ attachment }: Goal, matches: (party: AttachedParty) => boolean): AttachedParty | undefined {
  return attachment?.holder ? [attachment.holder, ...attachment.delegates].find(matches) : undefined;
}

export function describeParty({ session, harness, model }: AttachedParty): string {
  return `${harness ?? "an attached"} session ${session}${model ? ` (${model})` : ""}`;
}

export function applyAttached(change: PlanChange, { goal: id, session, action }: AttachedCommand): void {
  const goal = goalOf(change.plan, id);
  const party = partyOf(goal, (each) => each.session === session);
  if (action.kind === "claim" && !party) return claim(change, goal, session, action);
  const { attachment } = goal;
  if (!party || !attachment?.holder) throw notHeld(change.plan, goal, session);
  if (party !== attachment.holder && ["delegate", "mark", "release"].includes(action.kind)) {
    throw new Failure(
      "FORBIDDEN",
      `A delegate may write and report. Only the holder of ${goal.id} can ${action.kind}.`,
    );
  }
  switch (action.kind) {
    case "claim":
    case "introduce":
      return introduce(change, goal, attachment, party, action.told);
    case "report":
      return report(change, goal, party, action);
    case "include":
      attachment.start = action.start;
      return change.log("claim.included", goal, `Counted whole as the goal's work: ${action.paths.join(", ")}.`);
    case "read":
      return markArrived(change, goal, action.messages);
    case "delegate":
      return delegate(change, goal, attachment, action);
    case "mark":
      return mark(change, goal, attachment, action);
    case "release":
      return endClaim(change, goal, "was released");
    case "lapse":
      if (!action.live.includes(session)) endClaim(change, goal, "ran out, and a worker takes over", "lease.takeover");
  }
}

export function notHeld(plan: Plan, goal: Goal, session: string): Failure {
  const holder = goal.attachment?.holder;
  const unclaimed =
    plan.phase.kind === "cancelled" ? "the plan is cancelled" : `it is ${withSpaces(goal.step.kind)}, and unclaimed`;
  const now = holder ? `${describeParty(holder)} holds it` : unclaimed;
  return new Failure(
    "LEASE_LOST",
    `Session ${session} does not hold ${goal.id}: ${now}. Nothing was changed. Stop work on it.`,
  );
}

/** What a session is told of a plan that is not active. */
export function notActive({ id, phase }: Plan): string {
  if (phase.kind === "draft") return `Plan ${id} is a draft. The user starts it with \`steadyhand accept ${id}\`.`;
  return `Plan ${id} is ${phase.kind}.`;
}

/** Why nobody can claim the goal now, or null. */
export function unclaimable(plan: Plan, goal: Goal): string | null {
  if (plan.phase.kind !== "active") return notActive(plan);
  if (isPlanning(plan)) return `Plan ${plan.id} is with the planner.`;
  if (isOver(goal)) return `${goal.id} is ${goal.step.kind}.`;
  if (goal.sync || goal.submitted) return `${goal.id} takes in the user's commits, which is a worker's job.`;
  const first = goal.step.kind === "pending" ? goal.after.filter((id) => !isOver(goalOf(plan, id))) : [];
  return first.length > 0 ? `${goal.id} comes after ${first.join(", ")}, which must land first.` : null;
}

function claim(change: PlanChange, goal: Goal, session: string, action: ActionOf<"claim">): void {
  const { plan } = change;
  const { told, checkout, force, live } = action;
  const why = unclaimable(plan, goal);
  if (why) throw new Failure("WRONG_STATE", why);
  const last = goal.attachment;
  const working = goal.step.kind === "working" || goal.step.kind === "saving";
  // In a plan that the user attends, a worker only checks and reviews for the attached owner.
  const rival = last?.holder?.session ?? (plan.attended ? undefined : goal.lease?.holder);
  const neighbour = plan.goals.find(
    (other) => other !== goal && other.attachment?.holder && other.attachment.checkout === checkout,
  );
  if (neighbour) throw checkoutInUse(plan.id, neighbour, session);
  if (rival !== undefined && live.includes(rival) && !force) {
    const who = last?.holder ? describeParty(last.holder) : "a worker";
    throw new Failure(
      "LEASE_HELD",
      `${goal.id} is held by ${who}, which is live. Only if the user says so, claim it with force.`,
    );
  }
  if (last?.holder) endClaim(change, goal, `was taken over by session ${session}`, "lease.takeover");
  else if (rival !== undefined) {
    change.log("lease.takeover", goal, `Session ${session} took the goal from worker ${rival}.`, {
      from: rival,
      to: session,
    });
    // Checks and reviews go on. An owner's turn ends as after a crash, so that its files are saved.
    if (working) goal.lease = null;
    if (working && goal.turn) endTurn(change, goal, { kind: "interrupted" }, UNKNOWN_USAGE);
  }

  const holder = { session, ...UNTOLD, ...told, epoch: ++plan.epoch };
  // Work that has not landed is still in that checkout, so it is still measured from where it began.
  const sentBack = goal.step.kind === "pending" && plan.landed.some((landed) => landed.goal === goal.id);
  const start = last?.checkout === checkout && !sentBack ? last.start : action.start;
  goal.attachment = { holder, checkout, start, delegates: [], history: goal.attachment?.history ?? [] };
  goal.wait = null;
  change.log("goal.claimed", goal, `Claimed by ${describeParty(holder)}, in ${checkout}.`, { ...holder, checkout });
  startIfPending(change, goal);
}

/** The changes in a checkout cannot be told apart, so it serves one goal at a time. */
export function checkoutInUse(plan: string, goal: Goal, asking: string): Failure {
  const fix =
    goal.attachment?.holder?.session === asking
      ? "Finish or release it first."
      : `Use another worktree, or have the user run \`steadyhand release ${goal.id} --plan ${plan}\`.`;
  return new Failure("LEASE_HELD", `This checkout is in use for ${goal.id} of ${plan}. ${fix}`);
}

/** What is left out stays as it was known. */
function introduce(change: PlanChange, goal: Goal, attachment: Attachment, party: AttachedParty, told: Told): void {
  const news = Object.entries(told).filter(([key, value]) => value && party[key as keyof Told] !== value);
  if (news.length === 0) return;
  if (news.some(([key]) => key !== "harnessSession" && party[key as keyof Told] !== null)) {
    remember(change, attachment, party);
  }
  Object.assign(party, Object.fromEntries(news));
  change.log("claim.noted", goal, `The work is with ${describeParty(party)}.`, { ...party });
}

function remember(
  { now }: PlanChange,
  attachment: Attachment,
  { session, harness, model, harnessSession }: AttachedParty,
): void {
  attachment.history = [...attachment.history, { session, harness, model, harnessSession, until: now }].slice(
    -KEPT.history,
  );
}

function endClaim(
  change: PlanChange,
  goal: Goal,
  how: string,
  kind: "claim.ended" | "lease.takeover" = "claim.ended",
): void {
  const { attachment } = goal;
  if (!attachment?.holder) return;
  change.log(kind, goal, `The claim of ${describeParty(attachment.holder)} ${how}.`, {
    from: attachment.holder.session,
  });
  remember(change, attachment, attachment.holder);
  attachment.holder = null;
}

/** Each report is one of the owner's turns, so every bound holds as for a worker. */
function report(change: PlanChange, goal: Goal, party: AttachedParty, action: ActionOf<"report">): void {
  const { plan, now } = change;
  if (plan.phase.kind !== "active" || goal.step.kind !== "working") {
    const state =
      plan.phase.kind === "active" ? `${goal.id} is ${withSpaces(goal.step.kind)}` : `The plan is ${plan.phase.kind}`;
    throw new Failure("WRONG_STATE", `${state}, so it takes no report now.`);
  }
  const who = { role: "owner", agent: party.harness ?? "attached", session: party.session } as const;
  goal.turn = {
    ...who,
    startedAt: Math.min(goal.stepSince, now),
    call: action.call,
    refusedCalls: 0,
    messages: [],
    stop: null,
  };
  const turn = ++goal.counters.turns;
  change.log("turn.started", goal, `Turn ${turn}: the owner (${describeParty(party)}).`, { ...who, turn });
  if (action.onto !== goal.base) goal.otherChecks = checksLandedSince(plan, goal);
  goal.base = action.onto;
  goal.conflicts = [...new Set([...goal.conflicts, ...action.conflicts])];
  // A worker that takes the goal later must start from this snapshot, not from files that it left in its own checkout.
  leaveCheckout(change, goal);
  endTurn(change, goal, { kind: "ended" }, UNKNOWN_USAGE);
  recordSnapshot(change, goal, action);
}

function delegate(change: PlanChange, goal: Goal, attachment: Attachment, action: ActionOf<"delegate">): void {
  const { delegate: session, name, told } = action;
  const known = attachment.delegates.find((each) => each.name === name);
  if (known) return introduce(change, goal, attachment, known, told);
  if (attachment.delegates.length >= KEPT.delegates) {
    throw new Failure(
      "QUEUE_FULL",
      `${goal.id} has ${KEPT.delegates} delegates, which is the most. Use one of their names again.`,
    );
  }
  const named = { session, name, ...UNTOLD, ...told, state: "working" } as const;
  attachment.delegates.push(named);
  change.log("delegate.named", goal, `${name} may write: ${describeParty(named)}.`, { ...named });
}

/** It takes no right away: a delegate that was thought finished may still have a write in flight. */
function mark(change: PlanChange, goal: Goal, { delegates }: Attachment, { name, state }: ActionOf<"mark">): void {
  const found = delegates.find((each) => each.name === name);
  if (!found) {
    throw new Failure(
      "BAD_CALL",
      `${goal.id} has no delegate "${name}". It has ${delegates.map((each) => each.name).join(", ") || "none"}.`,
    );
  }
  found.state = state;
  change.log("delegate.marked", goal, `${name} has ${state}.`, { name, state });
}

/** A claim ends with its goal, when the goal starts again from nothing, and with the plan. */
export function settleClaims(change: PlanChange, before: Plan): void {
  const { plan } = change;
  for (const { id } of before.goals.filter(({ attachment }) => attachment?.holder)) {
    const goal = plan.goals.find((each) => each.id === id);
    if (goal && (plan.phase.kind === "cancelled" || isOver(goal) || goal.step.kind === "pending")) {
      endClaim(change, goal, "is over");
    }
  }
}

export function releaseClaims(change: PlanChange, id: string | null): void {
  const { plan } = change;
  const claimed = (id === null ? plan.goals : [goalOf(plan, id)]).filter(({ attachment }) => attachment?.holder);
  if (claimed.length === 0)
    throw new Failure("WRONG_STATE", `No session has a claim on ${id ?? `a goal of ${plan.id}`}.`);
  for (const goal of claimed) endClaim(change, goal, "was released");
}

export function handOver(change: PlanChange): void {
  if (!change.plan.attended || isFinished(change.plan)) return;
  change.plan.attended = false;
  change.log("plan.handed_over", null, "Handed to the background: workers may take every goal that is not claimed.");
}
