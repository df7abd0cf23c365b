// A queue's process. It runs the real intake and item worker (src/delivery/items), and can die or freeze at each request.

import assert from "node:assert/strict";
import { hasCode } from "../../../src/core/errors.ts";
import { decideItem } from "../../../src/core/items/decide.ts";
import { createPlan } from "../../../src/core/plan/create.ts";
import { decide } from "../../../src/core/plan/decide.ts";
import { Intake } from "../../../src/delivery/items/intake.ts";
import { ItemWorker } from "../../../src/delivery/items/item-worker.ts";
import type { Store } from "../../../src/store/store.ts";
import { Process } from "../process.ts";
import type { Script, World } from "../world.ts";
import { LABEL, MISHAP, type Tracker } from "./forge.ts";
import { newPlan } from "./outlines.ts";

export const POLL_MS = 10_000;
export const AT_ONCE = 2;
export const FOLLOW_UPS = 2;

export function startItemWorker(world: World, tracker: Tracker): Process {
  const process = new Process(world);
  const holder = world.name("q");
  process.remote = world.random.chance(0.15);
  const beats = async function* (): Script {
    for (; ; yield world.pace.lease / 2) await process.beat(holder);
  };
  world.spawn(process, beats());
  world.spawn(
    process,
    stepwise(async (sleep) => {
      await sleep(5);
      await work(process, holder, tracker, sleep);
    }),
  );
  return process;
}

/** Runs plain async code as a script. Others run only where it calls `sleep`. */
async function* stepwise(body: (sleep: (ms: number) => Promise<void>) => Promise<void>): Script {
  let [arrive, fail, wake] = [(_ms: number) => {}, (_error: unknown) => {}, () => {}];
  const sleep = (ms: number): Promise<void> =>
    new Promise((resolve) => {
      wake = resolve;
      arrive(ms);
    });
  wake = () => void body(sleep).catch((error) => fail(error));
  for (;;) {
    yield await new Promise<number>((resolve, reject) => {
      [arrive, fail] = [resolve, reject];
      wake();
    });
  }
}

async function work(
  process: Process,
  holder: string,
  tracker: Tracker,
  sleep: (ms: number) => Promise<void>,
): Promise<void> {
  const { world } = process;
  const { random } = world;
  const pause = async (): Promise<void> => {
    if (world.fault(0.01)) {
      process.dead = true;
      world.note("item worker killed", holder);
    } else if (world.fault(0.004)) {
      process.frozenUntil = world.now + random.int(world.pace.lease, world.pace.lease * 5);
      world.note("item worker frozen", holder);
    }
    await sleep(random.int(1, 300));
  };
  const surprises: string[] = [];
  const progress = (text: string): void => {
    world.report.trace?.(`${holder}: ${text}`);
    if (text.includes("is not taken. The issue")) world.note("item refused");
    if (text.endsWith("tried again.") && !text.includes(MISHAP)) surprises.push(text);
  };
  const store = watched(process);
  const tools = { store, holder, ...tracker.connect(pause), pollMs: POLL_MS, progress, tell: progress };
  const worker = new ItemWorker(tools);
  const intake = new Intake(tools, {
    ...{ repoId: "repo", remote: "origin", label: LABEL, atOnce: () => AT_ONCE, keyOf: (number) => `#${number}` },
    async makePlan({ text }, _base, alongside): Promise<void> {
      await pause();
      const made = { ...newPlan(world, world.name("plan"), 0), text, draft: false, base: tracker.branches.get("main") };
      Object.assign(made.settings.limits, { followUps: FOLLOW_UPS, turns: 8 });
      await store.plans.create((now) => createPlan(made, now), alongside);
      await world.inspect(made.id);
      world.note("issue taken", text);
    },
  });
  const open = () => store.items.list({ unsettled: true });
  for (; ; await sleep(POLL_MS)) {
    try {
      await worker.poll(await open(), world.now);
      await intake.takeIssues();
    } catch (error) {
      if (!hasCode(error, "FORGE_FAILED")) throw error;
    }
    for (const { id } of await open()) await worker.tend(id, "due");
    if (surprises.length > 0) throw new Error(`An item's work failed for no mishap: ${surprises[0]}`);
  }
}

/** Shows the oracles each command that an item gives its plan. */
function watched({ store, world }: Process): Store {
  const items = Object.create(null);
  for (const name of ["create", "read", "ofIssue", "list"]) items[name] = store.items[name].bind(store.items);
  items.takeLease = async (id, holder) => {
    const { item } = await store.items.read(id);
    const taken = await store.items.takeLease(id, holder);
    if (item.lease) world.note("item taken over", id);
    return taken;
  };
  items.commit = async (id, command) => {
    const state = await store.items.read(id);
    const result = await store.items.commit(id, command).catch((error) => {
      world.note(`item ${error.code}`);
      throw error;
    });
    world.note(
      `item ${command.type === "round" ? command.round.kind : command.type}`,
      world.report.trace ? JSON.stringify(command) : "",
    );
    assert.equal(command.epoch, state.item.epoch, "A worker wrote to an item after it was replaced.");
    if (result.item.phase.kind !== state.item.phase.kind) world.note(`item ${result.item.phase.kind}`);
    for (const given of decideItem(state, command, world.now).commands) {
      const before = world.latest(state.plan.id);
      const { plan, entries } = decide(before.plan, given, world.now);
      const after = { ...before, plan, revision: before.revision + Number(entries.length > 0) };
      const receipt = { ...after, entries, repeated: false };
      // The store writes the goals that are new objects.
      const written = plan.goals.flatMap((goal, position) => (goal === before.plan.goals[position] ? [] : position));
      world.plans.set(plan.id, after);
      world.note(`item gives ${given.type}${given.question ? " at the bound" : ""}`);
      for (const oracle of world.oracles)
        oracle.commit?.({ id: plan.id, command: given, before, after, receipt, error: null, entries, written });
      world.ring(plan.id);
    }
    return result;
  };
  return { ...store, items };
}
