// What the store asks of a database that is a server: which lock each write takes, and word of others' commits.

import { expect, test } from "vitest";
import type { Database, FeedChange, Scope } from "../../../src/store/database.ts";
import { announce, holdBackEntries } from "../../../src/store/feed.ts";
import { storeOn } from "../../../src/store/store.ts";
import { Wakeup, watchPlan } from "../../../src/store/watch.ts";
import { newPlan } from "../../core/plans.ts";
import { create, holder, newSite, note } from "./stores.ts";

/** The real database, behind a server that notes each write's lock and tells what the test has it tell. */
async function onServer() {
  const { db } = await newSite();
  const listeners = new Set<(change: FeedChange | null) => void>();
  const scopes: (Scope | undefined)[] = [];
  const server: Database = {
    ...db,
    server: {
      name: "server",
      listen(listener) {
        listeners.add(listener);
        return () => listeners.delete(listener);
      },
    },
    write(work, scope) {
      scopes.push(scope);
      return db.write(work, scope);
    },
  };
  const tell = (change: FeedChange | null): void => {
    for (const listener of listeners) listener(change);
  };
  return { db, store: storeOn(server, () => false), scopes, tell };
}

test("all writes to a plan lock that plan, and only a claim does not wait for it", async () => {
  const { store, scopes } = await onServer();
  await create(store);
  await store.plans.takeLease("plan", null, "w1");
  await store.plans.commit("plan", note("Hi."));
  await store.plans.fenced("plan", { goal: null, epoch: 1 }, async () => {});
  expect(scopes).toEqual([undefined, { plan: "plan", skipLocked: true }, { plan: "plan" }, { plan: "plan" }]);
});

test("writes to one session, holder, lock or worker share a lock of their own", async () => {
  const { store, scopes } = await onServer();
  const { repo, author, settings, base } = newPlan();
  await store.sessions.create({ id: "chat", repo, author, settings, base, mode: "managed", agent: "olly" });
  await store.sessions.commit("chat", { type: "send", id: "t1", key: null, text: "Hi.", images: [] });
  await store.sessions.commit("chat", { type: "takeLease", holder: "w1" });
  await store.sessions.append("chat", 1, "t1", []);
  await store.holders.beat(holder("w1"), 30);
  await store.holders.tryLock("job", "w1");
  await store.holders.unlock("job", "w1");
  await store.workers.report({ id: "w1" });
  await store.workers.leave("w1");
  const names = ["session chat", "session chat", "session chat", "holder w1", "lock job", "lock job"];
  expect(scopes.slice(1)).toEqual([...names, "worker w1", "worker w1"].map((name) => ({ name })));
});

test("a listener hears of others' commits to plans, and of any that may have been missed, until it stops", async () => {
  const { db, store, tell } = await onServer();
  const file = storeOn({ ...db, server: undefined }, () => false);
  expect([store.plans.pushes, file.plans.pushes, file.feed.listen(() => {})]).toEqual([true, false, null]);
  const heard: unknown[] = [];
  const stops = [store.plans.onCommit((id) => heard.push(id)), store.feed.listen(() => heard.push("feed"))];
  tell({ type: "plan", id: "plan", revision: 2 });
  tell({ type: "session", id: "chat", revision: 2 });
  tell(null);
  for (const stop of stops) stop?.();
  tell(null);
  expect(heard).toEqual(["plan", "feed", "feed", null, "feed"]);
});

test("a watcher is woken for its own plan and for what was missed, and not for another plan", async () => {
  const { store, tell } = await onServer();
  await create(store);
  let rings = 0;
  await watchPlan(store.plans, "plan", Object.assign(new Wakeup(), { wake: () => rings++ })).next();
  const ringsAfter = (change: FeedChange | null): number => {
    tell(change);
    return rings;
  };
  const commit = (id: string) => ({ type: "plan", id, revision: 2 }) as const;
  expect([commit("other"), commit("plan"), null].map(ringsAfter)).toEqual([0, 1, 2]);
});

test("entries of the feed that the database holds back are not written by the store", async () => {
  const { db, store } = await onServer();
  const held = await db.write(async (sql) => {
    const entries = holdBackEntries(sql);
    await announce(sql, { type: "agents" });
    return entries;
  });
  expect([held, await store.feed.head()]).toEqual([[{ type: "agents" }], 0]);
});
