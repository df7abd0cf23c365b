import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createGoal, createPlanning } from "../../../src/core/plan/create.ts";
import { DEFAULT_LIMITS } from "../../../src/core/plan/settings.ts";
import { failuresOf } from "../../../src/core/proof/evidence.ts";
import { finalFailureOf } from "../../../src/core/proof/runs.ts";
import { viewPlan } from "../../../src/core/views/status.ts";
import { migrate } from "../../../src/store/migrate.ts";
import { MIGRATIONS } from "../../../src/store/migrations.ts";
import { readState } from "../../../src/store/state-upgrades.ts";
import { storeOn } from "../../../src/store/store.ts";
import { guarded, proofOf } from "../../core/plan-driver.ts";
import { goal } from "../../core/plans.ts";
import { dump } from "../../faults/support.ts";
import { scratchFolder } from "../../system/support.ts";
import { newDatabase } from "./database.ts";
import { create, newSite, note, refused } from "./stores.ts";

const RELEASE = join(import.meta.dirname, "../releases/0.1.0-schema-5");

async function releasedRows() {
  const home = scratchFolder();
  copyFileSync(`${RELEASE}.db`, join(home, "store.db"));
  return dump(home);
}

/** A goal's row as the release wrote it. */
async function releasedGoal(more: object) {
  return { ...JSON.parse((await releasedRows()).goals[0].state), ...more };
}

const keysOf = (state: object) => Object.keys(state).sort();

test("the rows of schema 5 are read whole, and again once some of them were written anew", async () => {
  const db = await (await newDatabase()).connect();
  await migrate(db, MIGRATIONS.slice(0, 5));
  const { migrations: _, ...tables } = await releasedRows();
  await db.write(async (sql) => {
    for (const [table, rows] of Object.entries(tables))
      for (const row of rows) await sql.insertInto(table).values(row).execute();
  });
  await migrate(db, MIGRATIONS);

  const answers = JSON.parse(readFileSync(`${RELEASE}.json`, "utf8"));
  const read = (id: string) => storeOn(db, () => true).plans.read(id);
  for (const id of ["greet", "asking"]) {
    const reading = await read(id);
    expect(viewPlan(reading)).toMatchObject(answers[`/plans/${id}`]);
    for (const one of reading.plan.goals) expect(keysOf(one)).toEqual(keysOf(createGoal("G1", goal("A"), [], 0)));
    expect(keysOf(reading.plan.settings.limits)).toEqual(keysOf(DEFAULT_LIMITS));
  }
  const answer = { type: "answer", goal: null, text: "Go on.", accept: false, by: "user" } as const;
  const { plan } = await storeOn(db, () => true).plans.commit("asking", answer);
  expect((await read("asking")).plan).toEqual(plan);
});

test("a goal of version 1 keeps its checkout, its machine, its agents and its turn's messages", async () => {
  const seats = { owner: { agent: 1, failures: 2, backoffs: 0 } };
  const turn = { role: "owner", carries: [3] };
  const old = await releasedGoal({ generation: 1_700_000_000_001, place: "there", seats, turn });
  const { generation: _g, place: _p, seats: _s, ...same } = old;
  expect(readState("goal", JSON.stringify(old))).toEqual({
    ...same,
    proof: { ...old.proof, comparisons: [], lost: [] },
    landedChanges: [],
    checkoutId: "1700000000001",
    machine: "there",
    roles: seats,
    turn: { role: "owner", messages: [3] },
  });
});

test("the planner's goal of version 1 becomes the planning, with whose checks are whose", async () => {
  const criteria = [{ id: "C1", text: "", check: "lint" }];
  const old = await releasedGoal({ id: "PLAN", criteria, otherChecks: ["suite"] });
  const { planning } = readState("plan", JSON.stringify({ planning: old, settings: {} }));
  expect(planning).toMatchObject({
    usersChecks: ["suite"],
    proposedChecks: ["lint"],
    spent: old.spent,
    step: old.step,
  });
  expect(keysOf(planning)).toEqual(keysOf(createPlanning([], 0)));
});

test.each([
  ["that has not started", null, null],
  ["that is at work", "tip", null],
  ["that was checked since", "older", "tip"],
])("a repair goal of version 1 %s still tells its owner what fails", async (_, base, proven) => {
  const proof = proofOf("tip", ["one", "suite"], ["suite"]);
  const old = await releasedGoal({ title: "Repair the final checks", otherChecks: ["one", "suite"], base, proof });
  const repair = readState("goal", JSON.stringify(old));
  expect(repair.isRepair).toBe(true);
  expect(repair.proof?.commit ?? null).toBe(proven);
  expect(failuresOf({ settings: { checks: [] } }, repair)).toEqual([proof.evidence[1]]);
});

test("a final run of version 1 that failed only with the originals names that failure", () => {
  const final = proofOf("tip", ["one", "suite"], ["suite"]);
  final.evidence[1].commit = "put-back";
  const plan = readState("plan", JSON.stringify({ planning: null, final, settings: {} }));
  expect(finalFailureOf(plan.final)).toMatchObject({ evidence: [{ command: "suite", exitCode: 1 }] });
});

test("a landed goal of version 2 keeps its guarded changes marked, with who accepted each", () => {
  const proof = proofOf("c1", ["one"], [], { guarded: guarded("accepted", "excused") });
  const old = {
    version: 2,
    step: { kind: "done" },
    proof,
    approval: { commit: "c1", by: "user", accepted: ["accepted"] },
  };
  expect(readState("goal", JSON.stringify(old)).landedChanges).toEqual([
    { ...proof.guarded[0], acceptedBy: "user" },
    { ...proof.guarded[1], acceptedBy: null },
  ]);
  expect(readState("goal", JSON.stringify({ ...old, step: { kind: "reviewing" } })).landedChanges).toEqual([]);
});

test("a plan that a newer version wrote is refused, and left as it is", async () => {
  const { store, db, another } = await newSite();
  await create(store);
  const state = JSON.stringify({ version: 99 });
  await db.write((sql) => sql.updateTable("goals").set({ state }).execute());
  expect(await refused((await another()).plans.commit("plan", note("Hello.")))).toMatch(/^STORE_TOO_NEW: A newer/);
  expect(await db.read((sql) => sql.selectFrom("goals").select("state").execute())).toEqual([{ state }]);
});
