import { expect, test } from "vitest";
import { nextOfItem } from "../../../src/core/items/next.ts";
import { createPlan } from "../../../src/core/plan/create.ts";
import { insertItem } from "../../../src/store/items.ts";
import { newPlan } from "../../core/plans.ts";
import { create, holder, newSite, refused } from "./stores.ts";

const ID = "forge/acme/app#1/1";
const ISSUE = { key: "forge/acme/app#1", number: 1, url: "issue", title: "Issue", labelling: "1", digest: "" };
const STOP = { type: "sawTalk", pull: null, stop: "The issue is closed.", remarks: [], asked: {} } as const;

const take = (store, id = "plan") =>
  store.plans.create(
    (now) => createPlan(newPlan({ id }), now),
    (sql, now, plan) =>
      insertItem(sql, now, { id: ID, repoId: "repo", remote: "origin", plan: id, issue: ISSUE }, plan),
  );

test("of two processes that take one issue, only one makes a plan", async () => {
  const { store, another } = await newSite();
  const other = await another();
  const results = await Promise.allSettled([take(store, "one"), take(other, "two")]);
  expect(results.map(({ reason }) => reason?.code).sort()).toEqual(["WRONG_STATE", undefined]);
  expect(await store.plans.ids()).toEqual([(await store.items.ofIssue(ISSUE.key)).item.plan]);
});

test("a live holder keeps its item, and one that was replaced changes neither the item nor its plan", async () => {
  const { store, clock } = await newSite();
  await take(store);
  await store.holders.beat(holder("w1"), 30);
  await store.items.takeLease(ID, "w1");
  expect(await refused(store.items.takeLease(ID, "w2"))).toMatch(/^LEASE_HELD/);

  clock.now += 31_000;
  expect((await store.items.read(ID)).followed).toBe(false);
  await store.items.takeLease(ID, "w2");
  expect(await refused(store.items.commit(ID, { ...STOP, epoch: 1 }))).toMatch(/^LEASE_LOST/);
  expect((await store.plans.read("plan")).plan.phase.kind).toBe("active");

  await store.items.commit(ID, { ...STOP, epoch: 2 });
  expect((await store.plans.read("plan")).plan.phase.kind).toBe("paused");
  expect((await store.items.ofPlan("plan")).item.phase).toMatchObject({ kind: "stopped", pausedPlan: true });
});

test("an item moves to another store with its plan, so that its issue is not taken again there", async () => {
  const [{ store: from }, { store: to }] = [await newSite(), await newSite()];
  const { plan, revision } = await take(from);
  await to.moves.takePlan(from.moves, "plan", {
    plan: { ...plan, id: "moved", repo: { ...plan.repo, id: "shared" } },
    revision,
  });
  expect(await to.items.list({ repo: "shared", unsettled: true })).toMatchObject([{ id: ID, plan: "moved" }]);
});

const BARE = { repoId: "repo", remote: "origin" };

test("an item for a plan that exists is made once, and is read with that plan as it is now", async () => {
  const { store } = await newSite();
  await create(store);
  await store.items.create({ ...BARE, id: "own", plan: "plan" });
  expect(await refused(store.items.create({ ...BARE, id: "own", plan: "plan" }))).toBe(
    "WRONG_STATE: Another process has just taken plan.",
  );
  const earlier = await store.items.read("own");
  await store.plans.commit("plan", { type: "pause", by: "user" });
  expect(await store.items.read("own", earlier)).toMatchObject({ revision: 2, plan: { phase: { kind: "paused" } } });
});

test("an item without a plan is written too, and is listed by its repository and until it is settled", async () => {
  const { store } = await newSite();
  const { items } = store;
  await items.create({ ...BARE, id: "refused", plan: null, issue: ISSUE, refusal: "No." });
  await items.create({ ...BARE, id: "silent", repoId: "other", plan: null, refusal: "No." });
  const listed = async (filter?: object) => (await items.list(filter)).map(({ id }) => id);
  expect([await listed(), await listed({ repo: "other" }), await listed({ unsettled: true })]).toEqual([
    ["refused", "silent"],
    ["silent"],
    ["refused"],
  ]);
  const taken = await items.takeLease("refused", "w1");
  expect(taken).toMatchObject({ plan: null, revision: 0, followed: false, news: [] });
  const [{ key, version }] = nextOfItem(taken);
  await items.commit("refused", { type: "wrote", key, version, epoch: 1 });
  expect(await listed({ unsettled: true })).toEqual([]);
});

test("a change to an item is given back with its plan and told as one of that plan, and no change is not told", async () => {
  const { store } = await newSite();
  await take(store);
  await store.items.takeLease(ID, "w1");
  const trouble = () => store.items.commit(ID, { type: "troubled", problem: "Down.", epoch: 1 });
  const before = await store.feed.head();
  expect(await trouble()).toMatchObject({ item: { problem: "Down." }, plan: { id: "plan" }, revision: 1 });
  const after = await store.feed.head();
  await trouble();
  expect([after > before, await store.feed.head()]).toEqual([true, after]);
});
