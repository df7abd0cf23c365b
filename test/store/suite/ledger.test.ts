import { expect, test } from "vitest";
import { createPlan } from "../../../src/core/plan/create.ts";
import { publicEntry } from "../../../src/store/ledger.ts";
import { apart, newPlan } from "../../core/plans.ts";
import { all, create, hold, newSite, note, range, START, underWay } from "./stores.ts";

const say = (goal: string, text: string) => ({ type: "say", goal, text, delivery: "inbox" }) as const;

test("the ledger has each revision's entries in order, with the time of their commit", async () => {
  const { store, clock } = await newSite();
  await underWay(store);
  await create(store, { id: "other" });
  clock.now += 5;
  await hold(store, "G1");
  await store.plans.commit("plan", note("Later."));

  const entry = { revision: 4, at: START + 5, goal: "G1" };
  expect(await all(store.ledger.entries("plan", 3, 4))).toEqual([
    { ...entry, kind: "lease.taken", text: "Worker w1 holds the goal.", data: { holder: "w1", epoch: 2 } },
    { ...entry, kind: "goal.started", text: "Started: One", data: { base: "base" } },
  ]);
  expect((await all(store.ledger.entries("plan", 0, 99))).map(({ revision }) => revision)).toEqual([1, 2, 3, 4, 4, 5]);
  expect(await all(store.ledger.entries("plan", 5, 5))).toEqual([]);
});

test("a long history is read with nothing missed or repeated", async () => {
  const { store } = await newSite();
  const history = range(1, 1100).map((at) => [{ kind: "note", goal: null, text: "", data: {}, at }]);
  await store.imports.add({ make: (now) => createPlan(newPlan(), now), isSame: () => false, history, evidence: [] });
  const revisions = (await all(store.ledger.entries("plan", 7, 1050))).map(({ revision }) => revision);
  expect(revisions).toEqual(range(8, 1050));
});

test("a goal's recent entries are the last few of the kinds asked for, oldest first", async () => {
  const { store } = await newSite();
  await underWay(store, { goals: apart("One", "Two") });
  await create(store, { id: "other" });
  await store.plans.commit("plan", say("G1", "a"));
  await hold(store, "G1");
  await store.plans.commit("plan", say("G1", "b"));
  await store.plans.commit("other", say("G1", "elsewhere"));
  const { plan } = await store.plans.commit("plan", say("G2", "c"));

  const recent = async (kinds: string[], most: number) =>
    (await store.ledger.recent(plan, "G1", kinds, most)).map(({ kind, data }) => data.text ?? kind);
  expect(await recent(["message.sent"], 9)).toEqual(["a", "b"]);
  expect(await recent(["message.sent", "lease.taken", "goal.started"], 3)).toEqual([
    "lease.taken",
    "goal.started",
    "b",
  ]);
});

test("the plan's own recent entries are none of its goals'", async () => {
  const { store } = await newSite();
  await underWay(store);
  await hold(store, "G1");
  const { plan } = await store.plans.read("plan");
  expect(await store.ledger.recent(plan, null, ["lease.taken"], 9)).toMatchObject([{ goal: null }]);
});

test("an imported entry is foreign if its kind is not ours, or if its figures cannot be added up", async () => {
  const { store } = await newSite();
  const sound = [{}, { role: "owner", agent: "a", tokens: 1, cost: null, evidence: [{ durationMs: 1 }] }];
  const unsound = [{ role: 1 }, { tokens: "1" }, { evidence: 1 }, { evidence: [{ durationMs: 1 }, null] }];
  const entry = (kind: string, data: object) => ({ kind, goal: null, text: "", data, at: 1 });
  const history = [
    [...sound, ...unsound].map((data) => entry("note", { ...data, imported: true })),
    [entry("note", { role: 1 }), entry("foreign", { n: 1 })],
  ];
  await store.imports.add({ make: (now) => createPlan(newPlan(), now), isSame: () => false, history, evidence: [] });
  const entries = await all(store.ledger.entries("plan", 0, 2));
  expect(entries.map(({ kind }) => kind).join(" ")).toBe("note note foreign foreign foreign foreign note foreign");
  expect(publicEntry(entries.at(-1))).toMatchObject({ kind: "foreign", data: { n: 1 } });
});

test("what belongs to a plan that was replaced is told apart", async () => {
  const { store } = await newSite();
  expect(await store.ledger.before((await create(store)).plan)).toBe(0);
  for (const text of ["first", "second"]) {
    await store.plans.commit("plan", say("G1", text));
    await store.plans.commit("plan", { type: "replace", plan: newPlan() });
  }
  const { plan } = await store.plans.commit("plan", say("G1", "third"));
  expect(await store.ledger.before(plan)).toBe(4);
  expect(await store.ledger.recent(plan, "G1", ["message.sent"], 9)).toMatchObject([{ data: { text: "third" } }]);
});

test("an entry is shown with its time in ISO form", () => {
  const entry = { revision: 2, kind: "note", goal: "G1", text: "Hello.", data: { n: 1 } };
  expect(publicEntry({ ...entry, at: START })).toEqual({ ...entry, at: "2030-01-01T00:00:00.000Z" });
});
