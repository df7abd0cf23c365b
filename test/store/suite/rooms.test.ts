import { describe, expect, test } from "vitest";
import { DISCORD_LOCK } from "../../../src/store/discord-state.ts";
import type { Chunk } from "../../../src/store/transcripts.ts";
import { apart } from "../../core/plans.ts";
import { create, hold, holder, newSite, note, refused, START, underWay } from "./stores.ts";

/** With the lock held by "door". */
async function speaking() {
  const site = await newSite();
  await site.store.holders.beat(holder("door"), 30);
  await site.store.holders.tryLock(DISCORD_LOCK, "door");
  return { ...site, rooms: site.store.rooms };
}

test("a record is what was last kept under its name", async () => {
  const { rooms } = await speaking();
  await rooms.keep("door", "a", { read: 1 });
  await rooms.keep("door", "b", [1]);
  await rooms.keep("door", "a", { read: 2 });
  expect([await rooms.record("a"), await rooms.record("b"), await rooms.record("c")]).toEqual([{ read: 2 }, [1], null]);
});

test("a door that was replaced can write nothing", async () => {
  const { store, rooms, dead } = await speaking();
  await rooms.requireSpeaker("door");
  dead.add("door");
  expect(await rooms.speaker()).toBe("door");
  await store.holders.tryLock(DISCORD_LOCK, "next");
  const lost = "LEASE_LOST: Another `serve` speaks to Discord now.";
  expect(await refused(rooms.requireSpeaker("door"))).toBe(lost);
  expect(await refused(rooms.keep("door", "a", 1))).toBe(lost);
  expect(await refused(rooms.mark("door", "plan", { thread: "t" }))).toBe(lost);
  expect([await rooms.record("a"), await rooms.threads()]).toEqual([null, new Map()]);
  await store.holders.unlock(DISCORD_LOCK, "next");
  expect(await rooms.speaker()).toBeNull();
});

test("a mark changes only what it names", async () => {
  const { rooms } = await speaking();
  await rooms.mark("door", "one", { thread: "t1" });
  await rooms.mark("door", "one", { settled: 3 });
  await rooms.mark("door", "two", { room: "r" });
  expect(await rooms.threads()).toEqual(new Map([["t1", "one"]]));
});

test("a plan is unsettled, oldest first, until its last revision has been told", async () => {
  const { store, rooms, clock } = await speaking();
  for (const id of ["c", "b", "a"]) {
    clock.now++;
    await create(store, { id });
  }
  await rooms.mark("door", "a", { room: "r" });
  await rooms.mark("door", "b", { settled: 1 });
  expect(await rooms.unsettled()).toEqual(["c", "a"]);
  await store.plans.commit("b", note("More."));
  expect(await rooms.unsettled()).toEqual(["c", "b", "a"]);
});

test("a room has all of its plans that go on, then the last few that are over", async () => {
  const { store, db, rooms, clock } = await speaking();
  const phases = { a: "active", b: "done", c: "paused", d: "cancelled", e: "done", far: "active" };
  for (const [id, phase] of Object.entries(phases)) {
    clock.now++;
    await create(store, { id });
    await db.write((sql) => sql.updateTable("plans").set({ phase }).where("id", "=", id).execute());
    await rooms.mark("door", id, { room: id === "far" ? "other" : "r", thread: `t${id}` });
  }
  expect(await rooms.plansIn("r", 2)).toEqual(["c", "a", "e", "d"].map((id) => ({ id, thread: `t${id}` })));
});

test("a message is known by its key to have been committed to a plan", async () => {
  const { store, rooms } = await speaking();
  await create(store);
  await store.plans.commit("plan", note("Hi."), "k");
  const asked = ["plan k", "plan other", "other k"].map((each) => rooms.hasCommitted(...each.split(" ")));
  expect(await Promise.all(asked)).toEqual([true, false, false]);
});

describe("an agent's last words", () => {
  const chunk = (said: string, session = "s"): Chunk => {
    const [kind, text] = said.split(":");
    return { session, role: "owner", kind, text };
  };

  test.each([
    ["are nothing if nothing was said", [], ""],
    ["are all of its text if it called no tool", ["text:a", "thought:x", "text:b"], "ab"],
    ["follow its last call", ["prompt:x", "text:a", "tool:x", "text:b", "text:c"], "bc"],
    ["come before the calls that it ended with", ["text:a", "tool:x", "text:b", "tool:x", "output:x"], "b"],
    ["follow the last prompt", ["text:a", "prompt:x", "text:b"], "b"],
    ["are not those of the turn before", ["text:a", "prompt:x", "tool:x"], ""],
  ])("%s", async (_, turn, words) => {
    const { store, clock } = await newSite();
    await underWay(store, { goals: apart("One", "Two") });
    const [one, two] = [await hold(store, "G1"), await hold(store, "G2")];
    await store.transcripts.append("plan", one, [...turn.map((said) => chunk(said)), chunk("text:x", "another")]);
    await store.transcripts.append("plan", two, [chunk("text:x")]);
    clock.now++;
    await store.transcripts.append("plan", one, [chunk("text:later")]);
    expect(await store.rooms.lastWords("plan", "G1", "s", START)).toBe(words);
  });
});
