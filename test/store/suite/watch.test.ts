import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextRound } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import type { Plan } from "../../../src/core/plan/state.ts";
import { HOUR } from "../../../src/core/time.ts";
import { ChangeSignal } from "../../../src/store/change-signal.ts";
import type { Plans } from "../../../src/store/plans.ts";
import { observePlan, Wakeup, watchPlan } from "../../../src/store/watch.ts";
import { apart } from "../../core/plans.ts";
import { scratchFolder } from "../../system/support.ts";
import { create, newSite, note, underWay } from "./stores.ts";

/** Whether it is over within a few rounds of the event loop, however long those take. */
function isOver(wait: Promise<void>): Promise<boolean> {
  const rounds = nextRound().then(nextRound).then(nextRound);
  return Promise.race([wait.then(() => true), rounds.then(() => false)]);
}

describe("a bell", () => {
  test("ends a wait when it rings", async () => {
    const bell = new Wakeup();
    const wait = bell.wait(HOUR);
    expect(await isOver(wait)).toBe(false);
    bell.wake();
    expect(await isOver(wait)).toBe(true);
  });

  test("keeps a ring for the next wait, and no further", async () => {
    const bell = new Wakeup();
    onTestFinished(bell.wake);
    bell.wake();
    expect([await isOver(bell.wait(HOUR)), await isOver(bell.wait(HOUR))]).toEqual([true, false]);
  });
});

describe("an observer", () => {
  const reading = (kind: string, driven: boolean) => ({ plan: { phase: { kind }, goals: [] }, driven });
  /** How many of the readings it is shown. */
  async function shown(readings: object[], { isLooking = true, signal = new AbortController().signal } = {}) {
    let count = 0;
    let wake = (_: null): void => {};
    const onCommit = (listener) => {
      wake = listener;
      return () => {};
    };
    const read = async () => readings[count] ?? expect.unreachable("It read on.");
    await observePlan({ onCommit, read } as Plans, "plan", signal, async () => {
      count++;
      wake(null);
      return isLooking;
    });
    return count;
  }

  test("is shown a plan until it is finished and its last worker has left", async () => {
    expect(await shown([reading("paused", false), reading("done", true), reading("done", false)])).toBe(3);
  });

  test("stops when nobody looks, or when it is aborted", async () => {
    expect(await shown([reading("active", true)], { isLooking: false })).toBe(1);
    await expect(shown([reading("done", false)], { signal: AbortSignal.abort("Stop.") })).rejects.toBe("Stop.");
  });
});

describe("a watcher", () => {
  test("is woken by commits to its plan, until it stops", async () => {
    const { store } = await newSite();
    await create(store);
    const { plans } = store;
    const bell = Object.assign(new Wakeup(), { rings: 0 });
    Object.assign(bell, { wake: () => bell.rings++, wait: async () => {} });
    const watcher = watchPlan(plans, "plan", bell);
    expect((await watcher.next()).value).toMatchObject({ revision: 1 });
    const before = bell.rings;
    await plans.commit("plan", note("Hi."));
    expect(bell.rings).toBeGreaterThan(before);
    expect((await watcher.next()).value).toMatchObject({ revision: 2 });
    await watcher.return(null);
    const atEnd = bell.rings;
    await plans.commit("plan", note("More."));
    expect(bell.rings).toBe(atEnd);
  });

  test("sees what another process commits", async () => {
    const { store, another } = await newSite();
    await create(store);
    const seen = new Set<number>();
    for await (const { revision } of watchPlan(store.plans, "plan")) {
      if (seen.add(revision).size === 2) break;
      await (await another()).plans.commit("plan", note("Hi."), "once");
    }
    expect([...seen]).toEqual([1, 2]);
  });

  const wait = { kind: "time", until: 1, text: "Limited." };
  const waits = (plan: Plan, second = {}) => ({
    ...plan,
    goals: [
      { ...plan.goals[0], wait },
      { ...plan.goals[1], ...second },
    ],
  });

  test.each([
    ["often at a plan that goes on", 100, (plan) => ({ plan })],
    ["seldom at a plan that only waits", 1000, (plan) => ({ plan: waits(plan) })],
    ["often if one goal waits and another is held", 100, (plan) => ({ plan: waits(plan, { lease: plan.lease }) })],
    ["often if nobody drives the plan that waits", 100, (plan) => ({ plan: waits(plan), driven: false })],
    ["often if the plan is paused", 100, (plan) => ({ plan: { ...waits(plan), phase: { kind: "paused" } } })],
    ["seldom where the database tells of each commit", 1000, (plan) => ({ plan, pushes: true })],
  ])("looks %s", async (_, expected, as) => {
    const { store } = await newSite();
    await underWay(store, { goals: apart("One", "Two") });
    const { pushes = false, ...reading } = { driven: true, ...as((await store.plans.read("plan")).plan) };
    const plans = { pushes, read: async () => reading, onCommit: () => () => {} } as unknown as Plans;
    const pauses: number[] = [];
    const watcher = watchPlan(plans, "plan", Object.assign(new Wakeup(), { wait: async (ms) => void pauses.push(ms) }));
    await watcher.next();
    await watcher.next();
    expect(pauses).toEqual([expected]);
  });
});

test.each([
  ["that it can watch", true],
  ["that it cannot watch", false],
])(
  "the change signal of a home %s tells those who listen of each change, until it is stopped",
  async (_, watchable) => {
    const { store, another } = await newSite();
    const [home, other, changes, stop] = [scratchFolder(), await another(), new ChangeSignal(), new AbortController()];
    onTestFinished(() => stop.abort());
    const beats = { heard: 0, unheard: 0 };
    let wake = (): void => {};
    const nextBeat = () =>
      new Promise<void>((resolve) => {
        wake = resolve;
      });
    changes.listen(() => beats.unheard++)();
    changes.listen(() => {
      beats.heard++;
      wake();
    });
    const running = changes.run(store.feed, watchable ? home : join(home, "missing"), stop.signal);
    await Promise.race([nextBeat(), running]);
    const second = nextBeat();
    await create(other);
    writeFileSync(join(home, "store.db-wal"), ""); // this store's own file is elsewhere
    await Promise.race([second, running]);
    stop.abort();
    await running;
    expect(beats).toEqual({ heard: 2, unheard: 0 });
  },
);
