import { describe, expect, test } from "vitest";
import { attachedSession, isDeadHere, thisProcessAs } from "../../../src/store/holders.ts";
import { holder, newSite } from "./stores.ts";

describe("a holder", () => {
  test("lives from its heartbeat until its time is up, and again from the next", async () => {
    const { store, clock } = await newSite();
    const lives = () => store.holders.lives("a");
    expect(await lives()).toBe(false);
    await store.holders.beat(holder("a"), 10);
    clock.now += 9_999;
    expect([await lives(), await store.holders.lives("b")]).toEqual([true, false]);
    clock.now++;
    expect(await lives()).toBe(false);
    await store.holders.beat(holder("a"), 10);
    expect(await lives()).toBe(true);
  });

  test("that is late may still live; one that is proven dead or has left may not", async () => {
    const { store, clock, dead } = await newSite();
    const ids = ["late", "dead", "left"];
    for (const id of ids) await store.holders.beat(holder(id), 10);
    dead.add("dead");
    await store.holders.forget("left");
    expect(await Promise.all(ids.map((id) => store.holders.lives(id)))).toEqual([true, false, false]);
    clock.now += 60_000;
    expect(await Promise.all(ids.map((id) => store.holders.mayLive(id)))).toEqual([true, false, false]);
  });

  test("that died is listed until it is forgotten", async () => {
    const { store, dead } = await newSite();
    for (const id of ["a", "b"]) await store.holders.beat(holder(id), 10);
    dead.add("b");
    expect(await store.holders.dead()).toEqual(["b"]);
    await store.holders.forget("b");
    expect(await store.holders.dead()).toEqual([]);
  });
});

describe("a lock", () => {
  async function locked() {
    const site = await newSite();
    await site.store.holders.beat(holder("a"), 10);
    for (const id of ["b", "c"]) await site.store.holders.beat(holder(id), 100);
    expect(await site.store.holders.tryLock("job", "a")).toBe(true);
    return { ...site, holders: site.store.holders };
  }

  test("has one holder, which cannot take it twice, and holds no other name", async () => {
    const { holders } = await locked();
    expect([await holders.tryLock("job", "b"), await holders.tryLock("job", "a")]).toEqual([false, false]);
    expect(await holders.tryLock("other", "b")).toBe(true);
  });

  test("is given up only by its own holder, and by name", async () => {
    const { holders } = await locked();
    await holders.unlock("job", "b");
    await holders.unlock("other", "a");
    expect(await holders.tryLock("job", "b")).toBe(false);
    await holders.unlock("job", "a");
    expect(await holders.tryLock("job", "b")).toBe(true);
  });

  test.each([
    ["is late", ({ clock }) => (clock.now += 10_000)],
    ["is dead", ({ dead }) => dead.add("a")],
  ])("passes to one other when its holder %s", async (_, lose) => {
    const site = await locked();
    lose(site);
    expect([await site.holders.tryLock("job", "b"), await site.holders.tryLock("job", "c")]).toEqual([true, false]);
  });

  test("goes with a holder that leaves, even if that comes back, and others' locks stay", async () => {
    const { holders } = await locked();
    await holders.tryLock("other", "b");
    await holders.forget("a");
    await holders.beat(holder("a"), 10);
    expect([await holders.tryLock("job", "c"), await holders.tryLock("other", "c")]).toEqual([true, false]);
  });
});

test("only a process of this machine can be proven dead: its id is free, or another has it now", () => {
  const self = thisProcessAs("w1");
  expect(self).toMatchObject({ id: "w1", pid: process.pid });
  const gone = { ...self, pid: 2 ** 22 + 1 };
  const holders = [self, gone, { ...self, started: "earlier" }, { ...gone, machine: "far" }, attachedSession("s")];
  expect(holders.map(isDeadHere)).toEqual([false, true, true, false, false]);
});

test("a lock that was found free is not taken from one who was quicker", async () => {
  const { store, db } = await newSite();
  await store.holders.tryLock("job", "gone");
  // On a server, another's commit can fall between the look and the write.
  store.holders.isLive = async (sql) => {
    await sql.updateTable("locks").set({ holder: "quicker" }).execute();
    return false;
  };
  expect(await store.holders.tryLock("job", "slower")).toBe(false);
  expect(await db.read((sql) => sql.selectFrom("locks").selectAll().execute())).toEqual([
    { name: "job", holder: "quicker" },
  ]);
});
