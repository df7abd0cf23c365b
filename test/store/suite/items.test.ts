import { expect, test } from "vitest";
import { createPlan } from "../../../src/core/plan/create.ts";
import { insertItem } from "../../../src/store/items.ts";
import { newPlan } from "../../core/plans.ts";
import { holder, newSite, refused } from "./stores.ts";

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
