// Who may write: leases, takeovers and fences.

import { Failure } from "../errors.ts";
import { leaveCheckout } from "../goal/commits.ts";
import { askStuck, enterStep, roleAt, startIfPending } from "../goal/steps.ts";
import { endTurn } from "../goal/turns.ts";
import { UNKNOWN_USAGE } from "../turn-outcome.ts";
import { type PlanChange, staleResult } from "./change.ts";
import type { CommandOf, Fence, TakeLeaseCommand } from "./commands.ts";
import { halt } from "./control.ts";
import { goalOrPlanning, goalsAndPlanning, isGoal } from "./find-goals.ts";
import { hasWork, isUsersTurn, next, workOf } from "./next.ts";
import { DEFAULT_LIMITS } from "./settings.ts";
import type { Assignment, Lease, Plan } from "./state.ts";

export function leaseOf(plan: Plan, goal: string | null): Lease | null {
  if (goal === null) return plan.lease;
  // A plan that was replaced may have no such goal any more.
  return goalsAndPlanning(plan).find(({ id }) => id === goal)?.lease ?? null;
}

export function holdersOf(plan: Plan): string[] {
  return [...new Set([plan, ...goalsAndPlanning(plan)].flatMap(({ lease }) => lease?.holder ?? []))];
}

export function leaseLost(plan: string, fence: Fence): Failure {
  const what = fence.goal ? `${fence.goal} of ${plan}` : `Plan ${plan}`;
  return new Failure(
    "LEASE_LOST",
    `${what} is no longer held at epoch ${fence.epoch}, so nothing was changed. Stop work on it.`,
  );
}

export function checkFence(plan: Plan, fence: Fence): void {
  if (leaseOf(plan, fence.goal)?.epoch !== fence.epoch) throw leaseLost(plan.id, fence);
}

export function takeLease(change: PlanChange, { goal: id, holder, live, fence, sharing }: TakeLeaseCommand): void {
  const { plan } = change;
  const held = leaseOf(plan, id);
  if (held && live.includes(held.holder)) {
    throw new Failure("LEASE_HELD", `${id ?? `Plan ${plan.id}`} is held by ${held.holder}, which is alive.`);
  }
  if (id !== null && sharing && !fence && !plan.lease?.open) {
    throw new Failure("LEASE_HELD", `Plan ${plan.id} is not open to other workers.`);
  }
  if (held) evict(change, held.holder, holder);

  const lease = { holder, epoch: ++plan.epoch };
  if (id === null) {
    plan.lease = sharing?.open ? { ...lease, open: true } : lease;
    for (const goal of goalsAndPlanning(plan)) if (goal.wait?.kind === "worker") goal.wait = null;
    change.log("lease.taken", null, `Worker ${holder} drives the plan.`, lease);
    return;
  }
  const goal = goalOrPlanning(plan, id);
  if (!workOf(plan, goal) || isUsersTurn(plan, goal)) {
    if (held) return; // the takeover itself ended its work, and must stand
    throw staleResult(`The lease on ${goal.id}`);
  }
  goal.lease = lease;
  goal.wait = null;
  change.log("lease.taken", goal, `Worker ${holder} holds the goal.`, {
    ...lease,
    ...(sharing && { place: sharing.machine }),
  });
  if (sharing && goal.machine !== sharing.machine) moveTo(change, goal, sharing.machine);
  startIfPending(change, goal);
}

/** The work goes on from the last snapshot. The owner's session, and files that it had not saved, stay behind. */
function moveTo(change: PlanChange, goal: Assignment, machine: string): void {
  const from = goal.machine;
  goal.machine = machine;
  if (isGoal(goal)) leaveCheckout(change, goal);
  if (from) change.log("goal.moved", goal, `It goes on in ${machine}, from its last snapshot.`, { from, to: machine });
  if (goal.step.kind !== "saving") return;
  enterStep(change, goal, { kind: "saving", end: { kind: "interrupted" } });
  if (!from) return;
  const text = `Its owner's last turn in ${from} was not saved. Any files from that turn stay in its checkout there.`;
  change.plan.notices = [...(change.plan.notices ?? []), { kind: "left_out", goal: goal.id, paths: [], text }];
}

/** Ends all of a lost holder's leases in one commit, so that it can write nothing more whenever it wakes. */
function evict(change: PlanChange, lost: string, successor: string): void {
  const { plan } = change;
  const text = `Worker ${lost} died or stopped answering, and ${successor} took over.`;
  change.log("lease.takeover", null, text, { from: lost, to: successor });
  if (plan.lease?.holder === lost) {
    plan.lease = null;
    chargePlanCrash(change);
  }
  for (const goal of goalsAndPlanning(plan).filter(({ lease }) => lease?.holder === lost)) {
    const inTurn = goal.turn !== null;
    letGo(change, goal);
    if (!inTurn) chargeCrash(change, goal);
  }
}

/** A crash outside a turn spends a turn too, so that a check which kills steadyhand cannot do so for ever. */
function chargeCrash(change: PlanChange, goal: Assignment): void {
  const used = ++goal.counters.turns;
  if (roleAt(goal.step)) enterStep(change, goal, goal.step);
  else if (used > change.plan.settings.limits.turns) {
    // Its terms may change, or its approval go, before the answer comes. So it earns its place in line again.
    const resume = goal.step.kind === "landing" ? ({ kind: "checking" } as const) : goal.step;
    askStuck(change, goal, `steadyhand died while ${goal.step.kind}, and the goal has no turns left.`, resume);
  }
}

/** The baseline and the final run have no goal to charge, and a check there can kill steadyhand all the same. */
function chargePlanCrash(change: PlanChange): void {
  const { plan } = change;
  const work = next(plan)[0]?.kind;
  if (work !== "baseline" && work !== "final") return;
  plan.crashes = (plan.crashes ?? 0) + 1;
  if (plan.crashes <= Math.max(plan.settings.limits.turns, DEFAULT_LIMITS.turns)) return;
  const message =
    `steadyhand died ${plan.crashes} times in a row in the ${work === "final" ? "final run" : work}. A check or setup may ` +
    `be killing it, or using up the memory. \`steadyhand resume ${plan.id}\` tries once more.`;
  halt(change, { code: "WORKER_FAILED", message });
}

function letGo(change: PlanChange, goal: Assignment): void {
  goal.lease = null;
  if (goal.turn) endTurn(change, goal, { kind: "interrupted" }, UNKNOWN_USAGE);
}

/** Releasing the plan releases the holder's goals with it. */
export function releaseLease(change: PlanChange, { fence, ifIdle }: CommandOf<"release">): void {
  const { plan } = change;
  if (fence.goal !== null) {
    const goal = goalOrPlanning(plan, fence.goal);
    change.log("lease.released", goal, "The goal was let go.", { epoch: fence.epoch });
    letGo(change, goal);
    return;
  }
  if (ifIdle && hasWork(plan)) throw staleResult("Leaving for want of work");
  const holder = plan.lease?.holder;
  change.log("lease.released", null, `Worker ${holder} left the plan.`, { epoch: fence.epoch });
  plan.lease = null;
  for (const goal of goalsAndPlanning(plan).filter(({ lease }) => lease?.holder === holder)) letGo(change, goal);
}
