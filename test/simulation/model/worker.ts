// A model of src/worker: it asks the core what is owed, in the same order, and performs it on the model repository.

import { type chooseAgent, roleOwed, sameWait } from "../../../src/core/capacity/waits.ts";
import { Failure, hasCode } from "../../../src/core/errors.ts";
import { roleAt } from "../../../src/core/goal/steps.ts";
import { agentsFor } from "../../../src/core/goal/turns.ts";
import { overBudget } from "../../../src/core/plan/budget.ts";
import { goalOrPlanning, goalsAndPlanning } from "../../../src/core/plan/find-goals.ts";
import { leaseOf } from "../../../src/core/plan/leases.ts";
import { hasWork, next, type Work, workOf } from "../../../src/core/plan/next.ts";
import type { Goal, Plan, Wait } from "../../../src/core/plan/state.ts";
import { Crash, Process } from "../process.ts";
import type { Script, World } from "../world.ts";
import { GOAL_EFFECTS, PLAN_EFFECTS } from "./effects.ts";
import { type Holder, send, type Task, unlessRefused } from "./holder.ts";
import { firePrimer } from "./primer.ts";
import { takeTurn } from "./turn.ts";

export function startWorker(world: World): Process {
  const process = new Process(world);
  process.remote = world.random.chance(0.25);
  world.spawn(process, standBy(process, world.random.int(1, 3)));
  if (world.logins?.schedule) world.spawn(process, firePrimer(process, world.logins));
  return process;
}

async function* standBy(process: Process, parallel: number): Script {
  const { world, driving } = process;
  const freeSlots = { goals: parallel };
  while (!process.stopping) {
    for (const [id, { plan }] of world.plans) {
      const free = !driving.has(id) && (!world.isLive(plan.lease?.holder) || world.fault(0.05));
      if (!free || !(hasWork(plan) || (await agentIsBack(process, plan)))) continue;
      driving.add(id);
      world.spawn(process, drive({ world, process, id, holder: world.name("w") }, freeSlots));
    }
    yield world.random.int(1, world.pace.look);
  }
  while (driving.size > 0) yield world.pace.look;
  process.dead = true;
}

async function chooseFor(process: Process, plan: Plan, goal: Goal): Promise<ReturnType<typeof chooseAgent> | null> {
  const role = roleOwed(goal);
  if (!role) return null;
  const agents = agentsFor(plan, goal, role);
  return process.world.logins?.choose(process, agents, plan.budget.reserve) ?? { agent: agents[0] ?? "" };
}

async function agentIsBack(process: Process, plan: Plan): Promise<boolean> {
  for (const goal of plan.phase.kind === "active" ? goalsAndPlanning(plan) : []) {
    const choice = goal.wait && (await chooseFor(process, plan, goal));
    if (choice && !("wait" in choice && choice.wait.kind === "user")) return true;
  }
  return false;
}

async function* heartbeat({ world, process, holder }: Holder, state: { over: boolean }): Script {
  for (yield world.pace.lease / 2; !state.over; yield world.pace.lease / 2) await process.beat(holder);
}

async function* drive(driver: Holder, freeSlots: { goals: number }): Script {
  const { world, process, id, holder } = driver;
  const state = { over: false };
  await process.beat(holder);
  world.spawn(process, heartbeat(driver, state));
  yield world.random.int(0, 100);
  const taken = await unlessRefused(send(driver, { type: "takeLease", goal: null, holder, live: [] }));
  if (taken) yield* new Driver(driver, taken, freeSlots).run();
  state.over = true;
  process.driving.delete(id);
}

class Driver {
  readonly #task: Task;
  readonly #freeSlots: { goals: number };
  readonly #running = new Map<string | null, Task["stop"]>();
  #failure: Failure | null = null;

  constructor(driver: Holder, { epoch }: Plan, freeSlots: { goals: number }) {
    this.#task = { ...driver, fence: { goal: null, epoch }, stop: { asked: false } };
    this.#freeSlots = freeSlots;
  }

  async *run(): Script {
    const task = this.#task;
    const { world, process, id, fence } = task;
    for (; ; yield { atMost: world.pace.look, plan: id }) {
      const { plan } = world.latest(id);
      if (plan.lease?.epoch !== fence.epoch || process.stopping || this.#failure) break;
      await unlessRefused(this.#schedule(plan));
      if (this.#running.size > 0 || hasWork(plan)) continue;
      yield world.random.int(0, 300);
      if (await unlessRefused(send(task, { type: "release", fence, ifIdle: true }))) return;
    }
    for (const stop of this.#running.values()) stop.asked = true;
    while (this.#running.size > 0) yield { atMost: world.pace.look, plan: id };
    const failure = this.#failure;
    if (failure)
      await unlessRefused(send(task, { type: "halted", fence, code: failure.code, message: failure.message }));
    await unlessRefused(send(task, { type: "release", fence, ifIdle: false }));
  }

  async #schedule(plan: Plan): Promise<void> {
    const { world, process, fence } = this.#task;
    const active = plan.phase.kind === "active";
    if (!active) for (const stop of this.#running.values()) stop.asked = true;
    if (active && overBudget(plan, world.now)) return void (await send(this.#task, { type: "ticked", fence }));
    const waits: Record<string, Wait | null> = {};
    for (const work of next(plan).filter(({ goal }) => !this.#running.has(goal))) {
      const goal = work.goal === null ? null : goalOrPlanning(plan, work.goal);
      const choice = goal && (await chooseFor(process, plan, goal));
      const wait = choice && "wait" in choice ? choice.wait : null;
      if (!wait && (!goal || this.#freeSlots.goals > 0)) this.#start(work);
      else if (goal && !sameWait(goal.wait, wait)) waits[goal.id] = wait;
    }
    if (Object.keys(waits).length > 0) await send(this.#task, { type: "waiting", waits, fence });
  }

  #start(work: Work): void {
    const task = { ...this.#task, stop: { asked: false } };
    this.#running.set(work.goal, task.stop);
    this.#freeSlots.goals -= Number(work.goal !== null);
    task.world.spawn(task.process, this.#perform(task, work));
  }

  async *#perform(task: Task, work: Work): Script {
    try {
      yield* work.goal === null ? workOnPlan(task, work.kind) : workOnGoal(task, work.goal);
    } catch (error) {
      if (hasCode(error, "GIT_FAILED")) this.#failure ??= error;
      // The real worker would halt the plan on any other refusal, so here one fails the run.
      else if (!hasCode(error, "STALE_RESULT", "LEASE_LOST")) throw error;
    }
    this.#freeSlots.goals += Number(work.goal !== null);
    this.#running.delete(work.goal);
    task.world.ring(task.id);
  }
}

async function* workOnPlan(task: Task, kind: keyof typeof PLAN_EFFECTS): Script {
  const { plan, revision } = await task.process.store.plans.read(task.id);
  if (next(plan)[0]?.kind !== kind) return;
  yield* takeTime(task, kind);
  await send(task, { ...(await PLAN_EFFECTS[kind](task, plan)), fence: task.fence }, revision);
}

async function* workOnGoal(driver: Task, id: string): Script {
  const { holder, process } = driver;
  const { epoch } = await send(driver, { type: "takeLease", goal: id, holder, live: [], fence: driver.fence });
  const task = { ...driver, fence: { goal: id, epoch } };
  const release = (): Promise<unknown> =>
    unlessRefused(send(task, { type: "release", fence: task.fence, ifIdle: false }));
  for (; ; yield task.world.random.int(0, 300)) {
    const { plan, revision } = await process.store.plans.read(task.id);
    // A goal that lands or asks has let go already, and the real worker's release is then refused.
    if (leaseOf(plan, id)?.epoch !== epoch) return task.world.fault(0.2) ? void (await release()) : undefined;
    try {
      if (!(yield* step(task, plan, goalOrPlanning(plan, id), revision))) return void (await release());
    } catch (error) {
      if (hasCode(error, "STALE_RESULT")) continue;
      if (error instanceof Failure) await release();
      throw error;
    }
  }
}

/** False if there is nothing that this holder can do. An overtaken step runs on, so that its result comes late. */
async function* step(task: Task, plan: Plan, goal: Goal, revision: number): Script<boolean> {
  const kind = workOf(plan, goal)?.kind;
  if (!kind || kind === "start" || kind === "watch" || (task.stop.asked && kind !== "save")) return false;
  if (kind === "turn") {
    const choice = await chooseFor(task.process, plan, goal);
    if (!choice || "wait" in choice) return false;
    yield* takeTurn(task, { plan, goal, revision, role: roleAt(goal.step) ?? "owner", agent: choice.agent });
    return true;
  }
  yield* takeTime(task, kind);
  const result = await GOAL_EFFECTS[kind](task, plan, goal);
  await send(task, { ...result, fence: task.fence, attempt: goal.attempt }, revision);
  return true;
}

async function* takeTime({ world, process }: Task, kind: Work["kind"]): Script {
  yield world.moment();
  if (kind === world.poison && world.fault(0.7)) {
    process.dead = true;
    throw new Crash();
  }
  if (world.fault(0.005)) throw new Failure("GIT_FAILED", "git failed.");
}
