import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createPlan } from "../../../src/core/plan/create.ts";
import * as rules from "../../../src/core/plan/decide.ts";
import { goal, newPlan } from "../../core/plans.ts";
import { all, create, newSite, note, range, refused, START, underWay } from "./stores.ts";

const steer = (given) => ({ type: "steer", steer: given, reason: "So.", by: "user" }) as const;

describe("a new plan", () => {
  test("is revision 1, at the store's time, and another process reads it whole", async () => {
    const { store, another } = await newSite();
    const given = { goals: [goal("One"), goal("Two")], text: "# Plan\n\n'é' \"😀\" \\ %" };
    const { plan } = createPlan(newPlan(given), START);
    expect(await create(store, given)).toEqual({ plan, revision: 1 });
    expect(await (await another()).plans.read("plan")).toEqual({ plan, revision: 1, live: [], driven: false });
  });

  test("cannot take another's id", async () => {
    const { store } = await newSite();
    await create(store, { text: "first" });
    expect(await refused(create(store, { text: "second" }))).toBe('PLAN_EXISTS: There is a plan named "plan" already.');
    expect((await store.plans.read("plan")).plan.brief.text).toBe("first");
  });

  test("is offered the first id that is free", async () => {
    const { store } = await newSite();
    expect(await store.plans.freeId("fix")).toBe("fix");
    for (const id of ["fix", "fix-2", "fix-4", "fixture"]) await create(store, { id });
    expect([await store.plans.freeId("fix"), await store.plans.freeId("fi")]).toEqual(["fix-3", "fi"]);
  });
});

test("a plan that is not there is named", async () => {
  const { store } = await newSite();
  const missing = 'NO_PLAN: There is no plan named "gone". `steadyhand list --all` shows every plan.';
  expect(await refused(store.plans.read("gone"))).toBe(missing);
  expect(await refused(store.plans.commit("gone", note("Hello.")))).toBe(missing);
});

test("plans are listed newest first, those of one moment by id, and by repository if asked", async () => {
  const { store, clock } = await newSite();
  await create(store, { id: "z" });
  clock.now++;
  await create(store, { id: "a", repo: { id: "other", path: "/other" } });
  await create(store, { id: "b" });
  expect(await store.plans.ids()).toEqual(["b", "a", "z"]);
  expect([await store.plans.ids("repo"), await store.plans.ids("other")]).toEqual([["b", "z"], ["a"]]);
});

test("only active plans may be owed work, oldest first", async () => {
  const { store, clock } = await newSite();
  for (const id of ["c", "paused", "b", "draft", "a"]) {
    await create(store, { id, draft: id === "draft" });
    clock.now++;
  }
  await store.plans.commit("paused", { type: "pause" });
  expect(await store.plans.active()).toEqual(["c", "b", "a"]);
});

describe("a commit", () => {
  test("is the next revision, and gives back its entries", async () => {
    const { store } = await newSite();
    await create(store);
    expect(await store.plans.commit("plan", { type: "pause" })).toEqual({
      plan: expect.objectContaining({ phase: { kind: "paused", cause: null } }),
      revision: 2,
      repeated: false,
      entries: [{ kind: "plan.paused", goal: null, text: "Paused.", data: {} }],
    });
  });

  test("that asks for what is so already makes no revision", async () => {
    const { store } = await newSite();
    await create(store);
    await store.plans.commit("plan", { type: "pause" });
    expect(await store.plans.commit("plan", { type: "pause" })).toMatchObject({ revision: 2, entries: [] });
  });

  test("that is refused leaves nothing", async () => {
    const { store } = await newSite();
    const made = await create(store);
    expect(await refused(store.plans.commit("plan", { type: "accept" }))).toMatch(/^WRONG_STATE/);
    expect(await store.plans.read("plan")).toMatchObject(made);
  });

  test("of steering that is refused goes into the ledger all the same", async () => {
    const { store } = await newSite();
    const { plan } = await create(store);
    expect(await refused(store.plans.commit("plan", steer({ kind: "drop", goal: "G9" })))).toMatch(/^NO_GOAL/);
    expect(await store.plans.read("plan")).toMatchObject({ plan, revision: 2 });
    expect(await all(store.ledger.entries("plan", 1, 2))).toMatchObject([{ kind: "steer.refused" }]);
  });

  test("touches no other plan", async () => {
    const { store, another } = await newSite();
    await create(store);
    const other = await create(store, { id: "other", text: "other", goals: [goal("Other")] });
    await store.plans.commit("plan", { type: "replace", plan: newPlan({ text: "new", goals: [goal("New")] }) });
    expect(await (await another()).plans.read("other")).toEqual({ ...other, live: [], driven: false });
  });

  test("is told to this process's listeners, until they stop", async () => {
    const { store } = await newSite();
    await create(store);
    const told: string[] = [];
    const stop = store.plans.onCommit((id) => told.push(id));
    await store.plans.commit("plan", note("One."));
    stop();
    const toldOnce = [...told];
    // A database server tells of it too, sooner or later.
    expect(toldOnce).toEqual(store.plans.pushes ? expect.arrayContaining(["plan"]) : ["plan"]);
    await store.plans.commit("plan", note("Two."));
    expect(told).toEqual(toldOnce);
  });
});

describe("a process that has read a plan before", () => {
  test("keeps the parts that have not changed, and reads only the rest", async () => {
    const { store, another } = await newSite();
    await create(store, { goals: [goal("One"), goal("Two")] });
    const reader = await another();
    const { plan: before } = await reader.plans.read("plan");
    expect((await reader.plans.read("plan")).plan).toBe(before);

    const { plan } = await store.plans.commit("plan", steer({ kind: "reword", goal: "G2", title: "Second" }));
    const { plan: after } = await reader.plans.read("plan");
    expect(after).toEqual(plan);
    expect(after.goals[0]).toBe(before.goals[0]);
    expect(after.brief).toBe(before.brief);
  });

  test("does not read its own commit back", async () => {
    const { store } = await newSite();
    await create(store);
    const { plan } = await store.plans.commit("plan", { type: "pause" });
    expect((await store.plans.read("plan")).plan).toBe(plan);
  });

  test("keeps what it knows when a repeated key answers with an older revision", async () => {
    const { store } = await newSite();
    await create(store);
    await store.plans.commit("plan", note("Once."), "k");
    const { plan } = await store.plans.commit("plan", { type: "pause" });
    await store.plans.commit("plan", note("Once."), "k");
    expect((await store.plans.read("plan")).plan).toBe(plan);
  });

  test("follows goals that are added, moved and replaced by fewer, and a new brief", async () => {
    const { store, another, clock } = await newSite();
    await create(store, { goals: [goal("One"), goal("Two")], text: "old" });
    await create(store, { id: "younger" });
    const reader = await another();
    clock.now++;
    for (const command of [
      steer({ kind: "add", goals: [goal("Three")] }),
      steer({ kind: "reorder", goals: ["G3"] }),
      { type: "replace", plan: newPlan({ goals: [goal("Only")], text: "new" }) } as const,
    ]) {
      await reader.plans.read("plan");
      const { plan } = await store.plans.commit("plan", command);
      expect((await reader.plans.read("plan")).plan).toEqual(plan);
      expect((await (await another()).plans.read("plan")).plan).toEqual(plan);
    }
    expect(await store.plans.ids()).toEqual(["plan", "younger"]);
  });
});

describe("a key", () => {
  test("makes the same command again change nothing, and give its first result", async () => {
    const { store, another } = await newSite();
    await create(store);
    const first = await store.plans.commit("plan", note("Once."), "k");
    const { plan } = await store.plans.commit("plan", { type: "pause" });
    for (const { plans } of [store, await another()]) {
      expect(await plans.commit("plan", note("Once."), "k")).toEqual({
        plan,
        revision: 2,
        repeated: true,
        entries: [{ ...first.entries[0], revision: 2, at: START }],
      });
      expect(await plans.read("plan")).toMatchObject({ plan, revision: 3 });
    }
  });

  test("gives back every entry of the first result, in order", async () => {
    const { store } = await newSite();
    await create(store, { draft: true });
    const accept = { type: "accept", budget: { tokens: 5 } } as const;
    await store.plans.commit("plan", accept, "k");
    const { entries } = await store.plans.commit("plan", accept, "k");
    expect(entries.map(({ kind }) => kind)).toEqual(["plan.accepted", "budget.set"]);
  });

  test("that was bound before commands carried their actor still repeats, but not for an agent", async () => {
    const { store, db } = await newSite();
    await create(store);
    const bound = { plan_id: "plan", key: "k", command: '{"type":"note","text":"One."}', revision: 1 };
    await db.write((sql) => sql.insertInto("command_keys").values(bound).execute());
    expect(await store.plans.commit("plan", note("One."), "k")).toMatchObject({ revision: 1, repeated: true });
    expect(await refused(store.plans.commit("plan", { ...note("One."), by: "agent" }, "k"))).toMatch(/^USER_ONLY/);
  });

  test("stays free, and the plan as it was, if what is written alongside fails", async () => {
    const { store } = await newSite();
    await create(store);
    await expect(
      store.plans.commit("plan", note("One."), "k", () => Promise.reject(new Error("No."))),
    ).rejects.toThrow();
    expect(await store.plans.commit("plan", note("Two."), "k")).toMatchObject({ revision: 2, repeated: false });
  });

  test("cannot be used for another command", async () => {
    const { store } = await newSite();
    await create(store);
    await store.plans.commit("plan", note("One."), "k");
    expect(await refused(store.plans.commit("plan", note("Two."), "k"))).toBe(
      'KEY_REUSED: The key "k" was used for another command, at revision 2 of plan. Use a new key.',
    );
  });

  test("holds for one plan, and a command without one is never a repeat", async () => {
    const { store } = await newSite();
    for (const id of ["plan", "other"]) await create(store, { id });
    await store.plans.commit("plan", note("Same."), "k");
    expect(await store.plans.commit("other", note("Same."), "k")).toMatchObject({ revision: 2, repeated: false });
    expect(await store.plans.commit("plan", note("Same."), "l")).toMatchObject({ revision: 3, repeated: false });
    for (const revision of range(4, 5)) {
      expect(await store.plans.commit("plan", note("Same."))).toMatchObject({ revision, repeated: false });
    }
  });

  test("is not bound by a refusal", async () => {
    const { store } = await newSite();
    await create(store);
    await refused(store.plans.commit("plan", steer({ kind: "drop", goal: "G9" }), "k"));
    await refused(store.plans.commit("plan", { type: "accept" }, "k"));
    expect(await store.plans.commit("plan", note("Free."), "k")).toMatchObject({ revision: 3, repeated: false });
  });
});

test("a database that was put back to an earlier day is read as it is, not as it was remembered", async () => {
  const { store, db } = await newSite();
  await underWay(store);
  const earlier = await store.plans.read("plan");
  const tables = ["plans", "goals"] as const;
  const rows = await Promise.all(tables.map((table) => db.read((sql) => sql.selectFrom(table).selectAll().execute())));
  await store.plans.takeLease("plan", "G1", "w1");
  await db.write(async (sql) => {
    for (const [index, table] of tables.entries()) await sql.updateTable(table).set(rows[index][0]).execute();
  });
  const reading = await store.plans.read("plan");
  expect(reading).toEqual(earlier);
  expect((await store.plans.read("plan")).plan).toBe(reading.plan);
});

test("a change that logs nothing is stored", async () => {
  const { store, another } = await newSite();
  await create(store);
  // Every rule logs what it changes, so one that forgot to is played here.
  const silent = vi
    .spyOn(rules, "decide")
    .mockImplementation((plan) => ({ plan: { ...plan, title: "New" }, entries: [] }));
  onTestFinished(() => silent.mockRestore());
  await store.plans.commit("plan", note("One."));
  expect(await (await another()).plans.read("plan")).toMatchObject({ revision: 2, plan: { title: "New" } });
});
