// The tasks of one plan's driver: starts one for each piece of owed work that it may take, and stops them.

import { setTimeout as sleep } from "node:timers/promises";
import { roleOwed, sameWait } from "../../core/capacity/waits.ts";
import { type Failure, hasCode } from "../../core/errors.ts";
import { overBudget } from "../../core/plan/budget.ts";
import type { Fence } from "../../core/plan/commands.ts";
import { goalsAndPlanning, isGoal } from "../../core/plan/find-goals.ts";
import type { Work } from "../../core/plan/next.ts";
import type { Goal, Plan, Wait } from "../../core/plan/state.ts";
import type { StoredPlan } from "../../store/plan-rows.ts";
import type { PlanReading } from "../../store/plans.ts";
import type { Wakeup } from "../../store/watch.ts";
import { agentChooser } from "../logins/choose-agent.ts";
import type { ProjectContext } from "../project.ts";
import { NextOwners } from "../turns/next-owners.ts";
import { faultIn } from "./faults.ts";
import type { GoalSlots } from "./goal-slots.ts";
import { type GoalOptions, workOnGoal } from "./goal-work.ts";
import { workOnPlan } from "./plan-work.ts";
import type { TakeoverGrace } from "./takeover-grace.ts";

/** The pause after another worker won a lease, or the plan was being written. */
export const RETRY_LEASE_MS = 25;

interface TasksOptions extends Omit<GoalOptions, "fence" | "nextOwners"> {
  slots: GoalSlots;
  grace: TakeoverGrace;
  /** Woken when the plan is worth reading again. */
  wakeup: Wakeup;
}

interface Running {
  kind: Work["kind"];
  controller: AbortController;
  done: Promise<void>;
}

export class Tasks {
  readonly #context: ProjectContext;
  readonly #id: string;
  readonly #options: TasksOptions;
  readonly #watchers = new Set<(reading: StoredPlan) => void>();
  /** By goal. The plan's own work is under null. */
  readonly #running = new Map<string | null, Running>();
  readonly #nextOwners: NextOwners;
  /** The first that any task met. */
  failure: Failure | null = null;

  constructor(context: ProjectContext, id: string, options: TasksOptions) {
    this.#context = context;
    this.#id = id;
    this.#options = options;
    this.#nextOwners = new NextOwners(context);
  }

  get busy(): boolean {
    return this.#running.size > 0;
  }

  notifyWatchers(reading: StoredPlan): void {
    for (const watcher of this.#watchers) watcher(reading);
  }

  readonly stop = (): void => {
    for (const { controller } of this.#running.values()) controller.abort();
    this.#options.wakeup.wake();
  };

  /** Resolves once each has saved its work and ended. */
  async end(): Promise<void> {
    this.#options.slots.withdraw(this.#id);
    this.stop();
    await Promise.all([...this.#running.values()].map(({ done }) => done));
    await this.#nextOwners.end(() => true);
  }

  /** Starts the owed work that it may take, and stops what is no longer owed. True if a goal waits for a slot or a takeover. */
  async schedule(reading: PlanReading, owed: Work[], fence: Fence | undefined, leaving: AbortSignal): Promise<boolean> {
    const { plan } = reading;
    const active = plan.phase.kind === "active";
    for (const [goal, { kind, controller }] of this.#running) {
      if (goal === null ? owed[0]?.kind !== kind : !active) controller.abort();
    }
    if (fence && active && overBudget(plan, Date.now())) {
      await this.#context.store.plans.commit(plan.id, { type: "ticked", fence });
      return false;
    }
    const startable = owed.filter(({ goal }) => !this.#running.has(goal));
    const ranBefore = new Set(this.#running.keys());
    const awaitsGoal = await this.#startAll(reading, startable, fence, leaving);
    // A waiting program goes once the goal before it has ended and its own has not started. If that end came just
    // now, this reading is too old to show that its own goal can start, so the next one decides.
    const hasEnded = (goal: string): boolean => !ranBefore.has(goal) && !this.#running.has(goal);
    void this.#nextOwners.end((goal, after) => hasEnded(after) && !this.#running.has(goal));
    return awaitsGoal;
  }

  async #startAll(
    { plan, live }: PlanReading,
    owed: Work[],
    fence: Fence | undefined,
    leaving: AbortSignal,
  ): Promise<boolean> {
    const { store, holder } = this.#context;
    const { drain, slots, grace, wakeup } = this.#options;
    // A goal that has just landed is about to give back its checkout, with all that is installed there.
    const handingBack = plan.goals.some(({ id, step }) => step.kind === "done" && this.#running.has(id));
    const goals = new Map(goalsAndPlanning(plan).map((goal) => [goal.id, goal]));
    const heldElsewhere = [...goals.values()].filter(({ lease }) => lease && lease.holder !== holder).length;
    const choose = agentChooser(this.#context, plan);
    const waits: Record<string, Wait | null> = {};
    let awaitsSlot = false;
    let awaitsTakeover = false;
    for (const work of owed) {
      const goal = goals.get(work.goal ?? "");
      if (leaving.aborted || (drain?.aborted && work.kind !== "publish")) continue;
      // Without the plan's lease it may only take goals, and only from a holder that shares them.
      if (!fence && (!plan.lease?.open || !goal || work.kind === "watch")) continue;
      if (!goal) {
        this.#start(work, fence, () => {});
      } else if (work.kind === "watch" && isGoal(goal)) {
        await endClaimIfLapsed(store, plan, goal);
      } else if (goal.lease?.holder === holder || (await grace.isFree(goal.lease, live))) {
        const role = roleOwed(goal);
        const choice = role && (await choose(goal, role));
        const wait = choice && "wait" in choice ? choice.wait : null;
        if (!wait && !awaitsSlot && !leaving.aborted && !(work.kind === "start" && handingBack)) {
          const freeSlot = slots.take(plan.id, goal.id, heldElsewhere + this.#running.size, wakeup.wake);
          if (freeSlot) {
            this.#start(work, fence, freeSlot);
            continue;
          }
          awaitsSlot = true;
        }
        if (!sameWait(goal.wait, wait)) waits[goal.id] = wait;
      } else {
        awaitsTakeover ||= !live.includes(goal.lease?.holder ?? "");
      }
    }
    if (!awaitsSlot) slots.withdraw(plan.id);
    if (fence && Object.keys(waits).length > 0) await store.plans.commit(plan.id, { type: "waiting", waits, fence });
    return awaitsSlot || awaitsTakeover;
  }

  #start(work: Work, fence: Fence | undefined, freeSlot: () => void): void {
    const controller = new AbortController();
    const context = { ...this.#context, signal: controller.signal, watch: this.#watch };
    const { sharing, drain, wakeup } = this.#options;
    const working =
      work.goal === null
        ? fence && workOnPlan({ ...context, fence }, this.#id, work.kind)
        : workOnGoal(context, this.#id, work.goal, { fence, sharing, drain, nextOwners: this.#nextOwners });
    const done = Promise.resolve(working)
      .catch((error: unknown) =>
        hasCode(error, "LEASE_HELD") ? sleep(RETRY_LEASE_MS) : this.fail(error, controller.signal),
      )
      .finally(() => {
        freeSlot();
        this.#running.delete(work.goal);
        wakeup.wake();
      });
    this.#running.set(work.goal, { kind: work.kind, controller, done });
  }

  readonly #watch = (watcher: (reading: StoredPlan) => void): (() => void) => {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  };

  fail(error: unknown, signal: AbortSignal): void {
    this.failure ??= faultIn(error, this.#context, signal);
  }
}

/** Ends the claim of an attached session whose lease has run out. */
async function endClaimIfLapsed(
  { plans, holders }: ProjectContext["store"],
  plan: Plan,
  { id, attachment }: Goal,
): Promise<void> {
  const session = attachment?.holder?.session;
  if (session === undefined || (await holders.lives(session))) return;
  await plans.attached(plan.id, id, session, { kind: "lapse", live: [] }).catch((error: unknown) => {
    if (!hasCode(error, "LEASE_LOST")) throw error; // it was released meanwhile
  });
}
