// Several connections, each like a process of its own, that write at the same moment.

import { expect, test } from "vitest";
import { migrate } from "../../../src/store/migrate.ts";
import { MIGRATIONS } from "../../../src/store/migrations.ts";
import type { Store } from "../../../src/store/store.ts";
import { evidenceOf, newPlan } from "../../core/plans.ts";
import { newDatabase } from "./database.ts";
import { all, create, holder, newSite, note, range, underWay } from "./stores.ts";

async function crowd() {
  const site = await newSite();
  const stores = [site.store, await site.another(), await site.another()];
  for (const index of stores.keys()) await site.store.holders.beat(holder(`h${index}`), 30);
  const each = <T>(act: (store: Store, id: string) => Promise<T>): Promise<T[]> =>
    Promise.all(stores.map((store, index) => act(store, `h${index}`)));
  /** "won", or the code of the refusal, for each. */
  const race = async (act: (store: Store, id: string) => Promise<unknown>): Promise<string[]> => {
    const outcomes = await each((store, id) =>
      act(store, id).then(
        () => "won",
        (error) => error.code,
      ),
    );
    return outcomes.sort();
  };
  return { store: site.store, each, race };
}

test("commits to one plan each get a revision of their own, and none is lost", async () => {
  const { store, each } = await crowd();
  await create(store);
  await each(async ({ plans }, id) => {
    for (const n of range(1, 3))
      await plans.commit("plan", { type: "say", goal: "G1", text: id + n, delivery: "inbox" });
  });
  expect((await all(store.ledger.entries("plan", 0, 99))).map(({ revision }) => revision)).toEqual(range(1, 10));
  for (const { plan } of await each(({ plans }) => plans.read("plan"))) {
    expect(new Set(plan.goals[0].messages.map(({ text }) => text)).size).toBe(9);
  }
});

test("commits to different plans share one feed with no gap, each plan's in its own order", async () => {
  const { store, each } = await crowd();
  await each(async (own, id) => {
    await create(own, { id });
    for (const _ of range(2, 3)) await own.plans.commit(id, note("Hello."));
  });
  const entries = (await store.feed.after(0)) ?? [];
  expect(entries.map(({ position }) => position)).toEqual(range(1, 9));
  for (const id of ["h0", "h1", "h2"]) {
    const own = entries.flatMap(({ change }) => (change.type === "plan" && change.id === id ? change.revision : []));
    expect(own).toEqual([1, 2, 3]);
  }
});

test("a key is applied once", async () => {
  const { store, each } = await crowd();
  await create(store);
  const receipts = await each(({ plans }) => plans.commit("plan", note("Once."), "k"));
  expect(receipts.map(({ revision }) => revision)).toEqual([2, 2, 2]);
  expect(receipts.filter(({ repeated }) => !repeated)).toHaveLength(1);
});

test("one gets a plan's id, and one its lease", async () => {
  const { race } = await crowd();
  expect(await race((store) => create(store))).toEqual(["PLAN_EXISTS", "PLAN_EXISTS", "won"]);
  expect(await race(({ plans }, id) => plans.takeLease("plan", null, id))).toEqual(["LEASE_HELD", "LEASE_HELD", "won"]);
});

test("one gets a session's turn, and one its lease", async () => {
  const { store, race } = await crowd();
  await store.sessions.create({ ...newPlan(), id: "chat", mode: "managed", agent: "olly" });
  const sent = await race(({ sessions }, id) =>
    sessions.commit("chat", { type: "send", id, key: null, text: "Hi.", images: [] }),
  );
  expect(sent).toEqual(["TURN_RUNNING", "TURN_RUNNING", "won"]);
  const claimed = await race(({ sessions }, id) => sessions.commit("chat", { type: "takeLease", holder: id }));
  expect(claimed).toEqual(["LEASE_HELD", "LEASE_HELD", "won"]);
});

test("one gets a lock, a primer's slot, and the try of a login", async () => {
  const { each } = await crowd();
  expect((await each(({ holders }, id) => holders.tryLock("job", id))).sort()).toEqual([false, false, true]);
  expect((await each(({ logins }) => logins.takeSlot("login", "07:00"))).sort()).toEqual([false, false, true]);
  const tries = await each(({ logins }, id) =>
    logins.admit("login", id, () => ({ reserve: 0, hold: null, stamp: "" })),
  );
  expect(tries.map(({ admission }) => admission.kind).sort()).toEqual(["busy", "busy", "try"]);
});

test("nothing that is heard of a login is lost", async () => {
  const { store, each } = await crowd();
  await each(({ logins }, name) =>
    logins.record("login", { kind: "usage", windows: [{ name, minutes: 60, used: 0, resetsAt: null }], asked: false }),
  );
  expect((await store.logins.capacity("login")).windows).toHaveLength(3);
});

test("evidence and chunks of one plan each get a position of their own", async () => {
  const { store, each } = await crowd();
  const fence = await underWay(store);
  const { id: _, ...result } = evidenceOf("one", "commit");
  const added = await each(({ evidence }) => evidence.add("plan", fence, "tree", result, { output: "" }));
  expect(added.map(({ id }) => id).sort()).toEqual(["1", "2", "3"]);
  await each(({ transcripts }, text) =>
    transcripts.append("plan", fence, [{ session: "s", role: "owner", kind: "text", text }]),
  );
  expect((await store.transcripts.between("plan", 0, 3)).map(({ text }) => text).sort()).toEqual(["h0", "h1", "h2"]);
});

test("a read sees one state throughout, and holds no writer up", async () => {
  const { db, another } = await newSite();
  const writer = await another();
  const counts = await db.read(async (sql) => {
    const count = async () => (await sql.selectFrom("plans").select("id").execute()).length;
    const before = await count();
    await create(writer);
    return [before, await count()];
  });
  expect([counts, await writer.plans.ids()]).toEqual([[0, 0], ["plan"]]);
});

test("a write that throws leaves nothing, and its error comes back as it is", async () => {
  const { db } = await newSite();
  const error = new Error("Half way.");
  const writing = db.write(async (sql) => {
    await sql.insertInto("locks").values({ name: "job", holder: "h" }).execute();
    throw error;
  });
  await expect(writing).rejects.toBe(error);
  expect(await db.read((sql) => sql.selectFrom("locks").selectAll().execute())).toEqual([]);
});

test("the store's time is in milliseconds since 1970", async () => {
  const db = await (await newDatabase()).connect();
  await migrate(db, MIGRATIONS);
  const before = Date.now();
  const times = [await db.read(async (_, now) => now), await db.write(async (_, now) => now)];
  // A second either way, for a clock that rounds.
  for (const now of times) expect(now > before - 1000 && now < Date.now() + 1000).toBe(true);
});
