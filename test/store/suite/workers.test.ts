import { expect, test } from "vitest";
import type { WorkerReport } from "../../../src/core/capacity/workers.ts";
import type { Store } from "../../../src/store/store.ts";
import { holder, newSite, START } from "./stores.ts";

const WEEK = 7 * 24 * 3_600_000;

function worker(id: string, place: string): WorkerReport {
  const idle = { agents: ["olly"], parallel: 1, goals: [], draining: false, unfit: {} };
  return { ...holder(id), ...idle, place, version: "1", everyMs: 1000 };
}

const ids = async ({ workers }: Store) => (await workers.list()).map(({ id }) => id);

test("a worker is listed as it last reported, until it leaves", async () => {
  const { store, clock } = await newSite();
  await store.workers.arrive(worker("w1", "a"));
  await store.workers.arrive(worker("w2", "b"));
  clock.now += 500;
  const draining = { ...worker("w1", "a"), draining: true };
  await store.workers.report(draining);
  expect(await store.workers.list()).toEqual([
    { ...draining, seenAt: START + 500, silentMs: 0, lost: false },
    { ...worker("w2", "b"), seenAt: START, silentMs: 500, lost: false },
  ]);
  await store.workers.leave("w1");
  expect(await ids(store)).toEqual(["w2"]);
});

test("workers are listed by place, then by id", async () => {
  const { store } = await newSite();
  for (const [id, place] of ["4b", "1c", "3a", "2b", "5d"]) await store.workers.arrive(worker(id, place));
  expect(await ids(store)).toEqual(["3", "2", "4", "1", "5"]);
});

test("one is lost when it is proven dead, or has missed three reports", async () => {
  const { store, clock, dead } = await newSite();
  const lost = async () => (await store.workers.list()).map((each) => each.lost);
  await store.workers.arrive(worker("w1", "a"));
  await store.workers.arrive(worker("w2", "b"));
  dead.add("w1");
  clock.now += 3000;
  expect(await lost()).toEqual([true, false]);
  clock.now++;
  expect(await lost()).toEqual([true, true]);
});

test("a new one takes the place of the lost in its home, and of none that lives", async () => {
  const { store, dead } = await newSite();
  for (const each of [worker("dead", "a"), worker("live", "a"), worker("far", "b")]) await store.workers.arrive(each);
  dead.add("dead").add("far");
  await store.workers.arrive(worker("new", "a"));
  expect(await ids(store)).toEqual(["live", "new", "far"]);
});

test("one that went without a word is forgotten after a week", async () => {
  const { store, clock } = await newSite();
  await store.workers.arrive(worker("gone", "a"));
  clock.now += WEEK;
  await store.workers.arrive(worker("w1", "b"));
  expect(await ids(store)).toEqual(["gone", "w1"]);
  clock.now++;
  await store.workers.arrive(worker("w2", "c"));
  expect(await ids(store)).toEqual(["w1", "w2"]);
});
