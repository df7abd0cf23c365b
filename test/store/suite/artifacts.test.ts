import { expect, test } from "vitest";
import { MOST } from "../../../src/core/proof/artifact-bounds.ts";
import { evidenceOf } from "../../core/plans.ts";
import { newSite, note, refused, underWay } from "./stores.ts";

/** Each text is a file's id and name too. Its content has bytes that no text column could hold. */
function written(...texts: string[]) {
  const contents = new Map(texts.map((text) => [text, Buffer.from(`\0\xff${text}`, "latin1")]));
  const files = [...contents].map(([id, { length }]) => ({ id, name: id, bytes: length, type: "image/png" as const }));
  return { artifacts: { files, leftOut: [], leftOutCount: 0 }, contents };
}

function keep(store, fence, ...texts: string[]) {
  const { id: _, ...result } = evidenceOf("one", "commit");
  const { artifacts, contents } = written(...texts);
  return store.evidence.add("plan", fence, "tree", { ...result, artifacts }, { output: "", contents });
}

test("artifacts are stored with their evidence, once each, and move with their plan", async () => {
  const [{ store }, { store: shared }] = [await newSite(), await newSite()];
  const fence = await underWay(store);
  expect(await refused(keep(store, { ...fence, epoch: 99 }, "stale"))).toMatch(/^LEASE_LOST/);
  await keep(store, fence, "a", "b");
  expect((await keep(store, fence, "b", "c")).artifacts).toEqual(written("b", "c").artifacts);
  expect([...(await store.artifacts.sizes("plan"))].sort()).toEqual(["a", "b", "c"].map((id) => [id, 3]));

  const { plan, revision } = await store.plans.read("plan");
  await shared.moves.takePlan(store.moves, "plan", { plan: { ...plan, id: "moved" }, revision });
  for (const [id, content] of written("a", "b", "c").contents)
    expect(await shared.artifacts.read("moved", id)).toEqual(content);
  expect(await shared.artifacts.read("plan", "a")).toBeNull();
});

test("a plan that is full names what it has no room for, and gets room back only at its own revision", async () => {
  const { store, db } = await newSite();
  const fence = await underWay(store);
  const large = { plan_id: "plan", id: "large", bytes: MOST.plan - 4, data: "" };
  await db.write((sql) => sql.insertInto("artifacts").values(large).execute());
  expect((await keep(store, fence, "a", "b")).artifacts).toEqual({
    files: written("a").artifacts.files,
    leftOut: [{ name: "b", why: "no_room" }],
    leftOutCount: 1,
  });

  const { revision } = await store.plans.commit("plan", note("Hi."));
  expect(await store.artifacts.remove("plan", revision - 1, ["large"])).toBe(false);
  expect(await store.artifacts.remove("plan", revision, ["large"])).toBe(true);
  expect((await keep(store, fence, "a", "b")).artifacts.leftOutCount).toBe(0);
});

test("an owner's files fill a plan to its last byte, and those that were left out before stay named", async () => {
  const { store, db } = await newSite();
  await underWay(store);
  const large = { plan_id: "plan", id: "large", bytes: MOST.plan - 3, data: "" };
  await db.write((sql) => sql.insertInto("artifacts").values(large).execute());
  const { artifacts, contents } = written("a");
  const given = { ...artifacts, leftOut: [{ name: "key", why: "secret" }], leftOutCount: 1 };
  expect(await store.artifacts.add("plan", given, contents)).toEqual(given);
  expect(await store.artifacts.read("plan", "a")).toEqual(contents.get("a"));
  expect(await store.artifacts.remove("gone", 1, ["a"])).toBe(false);
});
