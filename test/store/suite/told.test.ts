// What others are told of changes to items, logins and tips.

import { expect, test } from "vitest";
import { create, newSite, START } from "./stores.ts";

const ITEM = { repoId: "repo", remote: "origin" };

async function subscribed() {
  const { store, db } = await newSite();
  await store.outbox.subscribe("home", ["phone"]);
  return { ...store, store, db, owed: async () => (await store.outbox.unsent()).rows.map((row) => row.notification) };
}

test("like news of two items is owed for each, in the order that it came, and names the item's plan", async () => {
  const { store, items, owed } = await subscribed();
  await create(store);
  await items.create({ ...ITEM, id: "a", plan: "plan", refusal: "Not a." });
  await items.create({ ...ITEM, id: "b", plan: null, refusal: "Not b." });
  for (const id of ["a", "b"]) {
    await items.takeLease(id, "w1");
    await items.commit(id, { type: "troubled", problem: `Down for ${id}.`, epoch: 1 });
  }
  expect((await owed()).map(({ plan, text }) => [plan, text])).toEqual([
    ["plan", "Not a."],
    ["plan", "Down for a."],
    [null, "Not b."],
    [null, "Down for b."],
  ]);
});

test("two logins that are signed out alike are both owed", async () => {
  const { logins, owed } = await subscribed();
  for (const id of ["a", "b"]) await logins.record(id, { kind: "signed_out", stamp: "", startedAt: START, luck: 0.5 });
  expect((await owed()).map(({ login }) => login.id)).toEqual(["a", "b"]);
});

test("the targets of a store that was a file belong to any home", async () => {
  const { db, outbox } = await subscribed();
  await db.write((sql) => sql.insertInto("notify_targets").values({ home: "", target: "desk" }).execute());
  expect(await outbox.targetsOf("other")).toEqual(["desk"]);
});

test("the feed names the plan of an item that has changed, and each change to tips", async () => {
  const { store, items, tips, feed } = await subscribed();
  await create(store);
  await items.create({ ...ITEM, id: "a", plan: "plan" });
  const head = await feed.head();
  await items.takeLease("a", "w1");
  const tip = await tips.add("repo", "Use make.");
  await tips.remove("repo", tip.id);
  await tips.take("repo", [tip]);
  expect((await feed.after(head)).map(({ change }) => change)).toEqual([
    { type: "plan", id: "plan", revision: 1 },
    ...Array(3).fill({ type: "tips" }),
  ]);
});
