// What was stored, by this version or by an older one, is read back as it was meant.

import { expect, test } from "vitest";
import { thisProcessAs } from "../../../src/store/holders.ts";
import { MIGRATIONS } from "../../../src/store/migrations.ts";
import { readState } from "../../../src/store/state-upgrades.ts";
import { guarded, proofOf } from "../../core/plan-driver.ts";
import { evidenceOf } from "../../core/plans.ts";
import { create, newSite, underWay } from "./stores.ts";

const REPAIR = "Repair the final checks";
const goalOfVersion1 = (more: object) =>
  readState("goal", JSON.stringify({ step: { kind: "working" }, base: "tip", snapshot: null, ...more }));

test("the names of released migrations, by which a store is recognised, are as they were", () => {
  expect(MIGRATIONS.slice(5, 9).map(({ name }) => name)).toEqual([
    "state versions",
    "test results",
    "tips, artifacts and command runs",
    "work items and requests",
  ]);
});

test("a goal of version 1 keeps a proof that is its own, though it is of the tip", () => {
  const proof = proofOf("tip", ["one"]);
  const own = [{ title: "Other" }, { title: REPAIR, snapshot: { commit: "tip" } }];
  expect(own.map((more) => goalOfVersion1({ proof, ...more }).proof?.commit)).toEqual(["tip", "tip"]);
});

test("a repair goal of version 1 is to repair a setup that failed, or a check that did not end by itself", () => {
  const [setup, stopped] = [
    evidenceOf("setup", "tip", { exitCode: 1 }),
    evidenceOf("one", "tip", { outcome: "timeout" }),
  ];
  const toRepair = (more: object) => goalOfVersion1({ title: REPAIR, proof: proofOf("tip", [], [], more) }).toRepair;
  expect([toRepair({ failedSetup: setup }), toRepair({ evidence: [stopped] })]).toEqual([[setup], [stopped]]);
});

test("a goal of version 2 that landed unreviewed keeps its guarded changes, as accepted by nobody", () => {
  const landed = (proof: object | null) =>
    readState("goal", JSON.stringify({ version: 2, step: { kind: "done" }, proof, approval: null })).landedChanges;
  const proof = proofOf("c1", ["one"], [], { guarded: guarded("test") });
  expect([landed(proof), landed(null)]).toEqual([[{ ...proof.guarded[0], acceptedBy: null }], []]);
});

test("a plan of an older version is listed as one of this version", async () => {
  const { store, db } = await newSite();
  await create(store);
  const state = JSON.stringify({ version: 2, settings: {} });
  await db.write((sql) => sql.updateTable("plans").set({ state }).execute());
  expect(await store.plans.withoutGoals()).toMatchObject([{ settings: { limits: { followUps: 6 } } }]);
});

test("a plan with no goals yet has none for another process", async () => {
  const { store, another } = await newSite();
  await create(store, { goals: [] });
  expect((await (await another()).plans.read("plan")).plan.goals).toEqual([]);
});

test("evidence keeps the names of artifacts that come without their content", async () => {
  const { store } = await newSite();
  const artifacts = { files: [{ id: "a", name: "a", bytes: 1, type: "image/png" }], leftOut: [], leftOutCount: 0 };
  const result = { ...evidenceOf("one", "commit"), artifacts };
  expect(await store.evidence.add("plan", await underWay(store), "tree", result, { output: "" })).toEqual(result);
});

test("each holder of one process has an id of its own", () => {
  expect(thisProcessAs().id).not.toBe(thisProcessAs().id);
});
