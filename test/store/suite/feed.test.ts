import { expect, test } from "vitest";
import { announce } from "../../../src/store/feed.ts";
import type { Store } from "../../../src/store/store.ts";
import { newPlan } from "../../core/plans.ts";
import { create, hold, newSite, note, range, refused, underWay } from "./stores.ts";

const positions = async ({ feed }: Store, after: number) => (await feed.after(after))?.map(({ position }) => position);

test("a new store's feed is empty", async () => {
  const { feed } = (await newSite()).store;
  expect([await feed.head(), await feed.after(0)]).toEqual([0, []]);
});

test("every kind of change is in the feed, in commit order, for any process", async () => {
  const { store, another } = await newSite();
  const chunk = { session: "s", role: "owner", kind: "text", text: "a" } as const;
  await underWay(store);
  const fence = await hold(store, "G1");
  await store.transcripts.append("plan", fence, [chunk]);
  await store.transcripts.append("plan", fence, [chunk, chunk]);
  await store.logins.record("login", { kind: "reset" });
  await store.sessions.create({ ...newPlan(), id: "chat", mode: "managed", agent: "olly" });
  await store.sessions.commit("chat", { type: "send", id: "t1", key: null, text: "Hi.", images: [] });

  const { feed } = await another();
  const changes = [
    ...range(1, 4).map((revision) => ({ type: "plan", id: "plan", revision })),
    { type: "chunks", id: "plan", goal: "G1", after: 0, through: 1 },
    { type: "chunks", id: "plan", goal: "G1", after: 1, through: 3 },
    { type: "agents" },
    ...range(1, 2).map((revision) => ({ type: "session", id: "chat", revision })),
  ];
  expect(await feed.after(0)).toEqual(changes.map((change, index) => ({ position: index + 1, change })));
  expect([await feed.head(), await positions(store, 7), await feed.after(9)]).toEqual([9, [8, 9], []]);
});

test("what changes nothing is not announced", async () => {
  const { store } = await newSite();
  await create(store);
  await store.plans.commit("plan", note("Once."), "k");
  await store.plans.commit("plan", note("Once."), "k");
  await store.plans.commit("plan", { type: "resume" });
  await refused(store.plans.commit("plan", { type: "accept" }));
  expect(await store.feed.head()).toBe(2);
});

test("a position that this store never had is told apart from the end", async () => {
  const { store } = await newSite();
  await create(store);
  expect([await store.feed.after(1), await store.feed.after(2)]).toEqual([[], null]);
});

test("the feed is read a hundred entries at a time", async () => {
  const { store, db } = await newSite();
  await db.write(async (sql) => {
    for (const _ of range(1, 110)) await announce(sql, { type: "agents" });
  });
  expect([await positions(store, 0), await positions(store, 100)]).toEqual([range(1, 100), range(101, 110)]);
});

test("the feed keeps the last 50,000 entries, and a reader that is further behind is told so", async () => {
  const { store, db } = await newSite();
  const rows = [999, 1000, 1001, 50_998].map((position) => ({ position, change: '{"type":"agents"}' }));
  await db.write((sql) => sql.insertInto("feed").values(rows).execute());
  await store.logins.record("login", { kind: "reset" });
  expect(await positions(store, 998)).toEqual([999, 1000, 1001, 50_998, 50_999]);
  await store.logins.record("login", { kind: "reset" });
  expect(await store.feed.after(999)).toBeNull();
  expect(await positions(store, 1000)).toEqual([1001, 50_998, 50_999, 51_000]);
});
