import { expect, test } from "vitest";
import { createPlan } from "../../../src/core/plan/create.ts";
import type { Import } from "../../../src/store/imports.ts";
import { publicEntry } from "../../../src/store/ledger.ts";
import { ROWS_PER_STATEMENT } from "../../../src/store/rows.ts";
import { type Given, newPlan } from "../../core/plans.ts";
import { all, create, newSite, note, range, refused, START } from "./stores.ts";

const past = (text: string, at = 1) => ({ kind: "note", goal: "G1", text, data: { text }, at });

function importOf(more: Partial<Import> = {}, given: Given = {}): Import {
  return { make: (now) => createPlan(newPlan(given), now), isSame: () => false, history: [], evidence: [], ...more };
}

test("an imported plan keeps its history, and the import is the revision after that", async () => {
  const { store, another } = await newSite();
  await store.imports.add(importOf({ history: [[past("a", 5), past("b", 5)], [past("c", 6)]] }));
  const { plan, entries } = createPlan(newPlan(), START);
  expect(await (await another()).plans.read("plan")).toEqual({ plan, revision: 3, live: [], driven: false });
  expect(await all(store.ledger.entries("plan", 0, 3))).toEqual([
    { ...past("a", 5), revision: 1 },
    { ...past("b", 5), revision: 1 },
    { ...past("c", 6), revision: 2 },
    { ...entries[0], revision: 3, at: START },
  ]);
  expect(await store.plans.commit("plan", note("Next."))).toMatchObject({ revision: 4 });
});

test("history of an unknown kind, or with unsound figures, is read as foreign and printed as it came", async () => {
  const { store } = await newSite();
  const entry = (kind: string, data: object) => ({ ...past("a"), kind, data: { ...data, imported: true } });
  const history = [
    entry("constructor", {}),
    entry("checks.passed", { evidence: [null] }),
    entry("turn.ended", { cost: 1 }),
  ];
  await store.imports.add(importOf({ history: [history] }));
  const read = await all(store.ledger.entries("plan", 0, 1));
  expect(read.map(({ kind }) => kind)).toEqual(["foreign", "foreign", "turn.ended"]);
  expect(read.map(publicEntry)).toEqual(history.map((each) => ({ ...each, revision: 1, at: expect.any(String) })));
});

test("one with no history is revision 1", async () => {
  const { store } = await newSite();
  await store.imports.add(importOf());
  expect(await store.plans.read("plan")).toMatchObject({ revision: 1, plan: { goals: [{ title: "One" }] } });
});

test("imported evidence is only claimed, remembers what it claimed, and spares no check", async () => {
  const { store } = await newSite();
  const record = { id: "7", command: "one", outcome: "exited", exitCode: 0 };
  const again = { command: "one", outcome: "claimed", claimedOutcome: "timeout" };
  const evidence = [record, again].map((each) => ({ at: 5, record: each, output: "fine" }));
  await store.imports.add(importOf({ evidence }));
  expect(await all(store.evidence.all("plan"))).toEqual([
    { ...record, id: "1", outcome: "claimed", claimedOutcome: "exited", at: 5, output: "fine" },
    { ...again, id: "2", at: 5, output: "fine" },
  ]);
  expect(await store.evidence.latest((await store.plans.read("plan")).plan, "one", "")).toBeNull();
});

test.each([ROWS_PER_STATEMENT, 2.5 * ROWS_PER_STATEMENT])(
  "a revision of %i entries is imported whole",
  async (count) => {
    const { store } = await newSite();
    const texts = range(1, count).map(String);
    await store.imports.add(importOf({ history: [texts.map((text) => past(text))] }));
    expect((await all(store.ledger.entries("plan", 0, 1))).map(({ text }) => text)).toEqual(texts);
  },
);

test("an id that is taken, in any repository, is refused", async () => {
  const { store } = await newSite();
  await create(store, { repo: { id: "other", path: "/other" } });
  expect(await refused(store.imports.add(importOf()))).toBe('PLAN_EXISTS: There is a plan named "plan" already.');
});

test("the same plan is refused under another id, but only in the same repository", async () => {
  const { store } = await newSite();
  await create(store, { id: "unlike", text: "unlike" });
  await create(store, { id: "first", text: "same" });
  const isSame: Import["isSame"] = ({ brief }) => brief.text === "same";
  expect(await refused(store.imports.add(importOf({ isSame })))).toMatch(/^PLAN_EXISTS: .*"first"/);
  await store.imports.add(importOf({ isSame }, { repo: { id: "other", path: "/other" } }));
  await store.imports.add(importOf({}, { id: "new" }));
  expect((await store.plans.ids()).sort()).toEqual(["first", "new", "plan", "unlike"]);
});

test("an import that fails half way leaves nothing", async () => {
  const { store } = await newSite();
  const evidence = [{ at: 5, record: {}, output: null as never }];
  await expect(store.imports.add(importOf({ history: [[past("a")]], evidence }))).rejects.toThrow(/null/i);
  expect([await store.plans.ids(), await all(store.ledger.entries("plan", 0, 9))]).toEqual([[], []]);
  expect(await store.feed.after(0)).toEqual([]);
});
