import { describe, expect, test } from "vitest";
import type { AttachedAction } from "../../../src/core/plan/commands.ts";
import type { Store } from "../../../src/store/store.ts";
import { evidenceOf } from "../../core/plans.ts";
import { all, create, hold, holder, newSite, refused, START, underWay } from "./stores.ts";

describe("a plan's lease", () => {
  test("is held against others for as long as its holder is alive", async () => {
    const { store, another, clock } = await newSite();
    await create(store);
    expect(await hold(store, null)).toEqual({ goal: null, epoch: 1 });
    clock.now += 29_999;
    const other = await another();
    expect(await refused(hold(other, null, "w2"))).toBe("LEASE_HELD: Plan plan is held by w1, which is alive.");
    expect((await other.plans.read("plan")).driven).toBe(true);
  });

  test.each([
    ["its time has run out", ({ clock }) => (clock.now += 30_000)],
    ["it is proven dead", ({ dead }) => dead.add("w1")],
    ["it has left", ({ store }) => store.holders.forget("w1")],
  ])("drives nothing, and can be taken, once %s", async (_, lose) => {
    const site = await newSite();
    await create(site.store);
    await hold(site.store, null);
    await lose(site);
    expect((await site.store.plans.read("plan")).driven).toBe(false);
    expect(await hold(site.store, null, "w2")).toEqual({ goal: null, epoch: 2 });
  });

  test("stays with a holder that was late, if nobody took it meanwhile", async () => {
    const { store, clock } = await newSite();
    await create(store);
    const fence = await hold(store, null);
    clock.now += 60_000;
    await store.holders.beat(holder("w1"), 30);
    expect(await refused(hold(store, null, "w2"))).toMatch(/^LEASE_HELD/);
    expect((await store.plans.commit("plan", { type: "release", fence, ifIdle: false })).plan.lease).toBeNull();
  });
});

test("a goal is held against others while its holder is alive", async () => {
  const { store } = await newSite();
  await underWay(store);
  await hold(store, "G1");
  expect(await refused(hold(store, "G1", "w2"))).toBe("LEASE_HELD: G1 is held by w1, which is alive.");
});

test("a goal cannot be claimed under a plan's lease that was lost", async () => {
  const { store, dead } = await newSite();
  const fence = await underWay(store);
  dead.add("w1");
  const current = await hold(store, null, "w2");
  expect(await refused(store.plans.takeLease("plan", "G1", "w1", fence))).toMatch(/^LEASE_LOST/);
  expect((await store.plans.takeLease("plan", "G1", "w2", current)).plan.goals[0].lease).toMatchObject({
    holder: "w2",
  });
});

test("a holder that was replaced can write nothing when it wakes, though it is alive again", async () => {
  const { store, another, clock } = await newSite();
  const ofPlan = await underWay(store);
  const fence = await hold(store, "G1");
  clock.now += 30_000;
  await hold(await another(), null, "w2");
  const { plan, revision } = await (await another()).plans.read("plan");
  await store.holders.beat(holder("w1"), 30);

  const chunk = { session: "s", role: "owner", kind: "text", text: "Late." } as const;
  for (const write of [
    () => store.plans.commit("plan", { type: "turnStarted", session: "s", agent: "olly", fence, attempt: 1 }),
    () => store.plans.commit("plan", { type: "published", commit: "late", fence: ofPlan }),
    () => store.plans.commit("plan", { type: "release", fence: ofPlan, ifIdle: false }),
    () => store.transcripts.append("plan", fence, [chunk]),
    () => store.evidence.add("plan", fence, "tree", evidenceOf("one", "late"), { output: "Late." }),
  ]) {
    expect(await refused(write())).toMatch(/^LEASE_LOST/);
  }
  expect(await store.plans.read("plan")).toMatchObject({ plan, revision });
  expect([await all(store.transcripts.read(plan, null)), await all(store.evidence.all("plan"))]).toEqual([[], []]);
});

test("a fenced write is given the store's time and the plan as it is", async () => {
  const { store } = await newSite();
  const fence = await underWay(store);
  expect(await store.plans.fenced("plan", fence, async (_, now, plan) => [now, plan.red])).toEqual([START, []]);
});

describe("an attached session's claim", () => {
  const CLAIM: AttachedAction = { kind: "claim", told: {}, checkout: "/repo", start: "start", force: false, live: [] };
  const act = ({ plans }: Store, session: string, action: AttachedAction) =>
    plans.attached("plan", "G1", session, action);
  const holderOf = async ({ plans }: Store) => (await plans.read("plan")).plan.goals[0].attachment?.holder?.session;

  async function claimed() {
    const site = await newSite();
    await underWay(site.store, { limits: { claimSeconds: 100 } });
    await act(site.store, "x", CLAIM);
    return site;
  }

  test("holds for claimSeconds", async () => {
    const { store, clock } = await claimed();
    clock.now += 99_999;
    expect(await refused(act(store, "y", CLAIM))).toMatch(/^LEASE_HELD/);
    clock.now++;
    await act(store, "y", CLAIM);
    expect(await holderOf(store)).toBe("y");
  });

  test("is renewed by whatever its holder or a delegate does", async () => {
    const { store, clock } = await claimed();
    clock.now += 90_000;
    await act(store, "x", { kind: "delegate", delegate: "d", name: "tests", told: {} });
    clock.now += 90_000;
    await act(store, "d", { kind: "introduce", told: {} });
    clock.now += 90_000;
    expect([await store.holders.lives("x"), await store.holders.lives("d")]).toEqual([true, false]);
  });

  test("lapses only once its time has run out, and asking does not renew it", async () => {
    const { store, clock } = await claimed();
    clock.now += 99_999;
    await act(store, "x", { kind: "lapse", live: [] });
    expect(await holderOf(store)).toBe("x");
    clock.now++;
    await act(store, "x", { kind: "lapse", live: ["x"] });
    expect(await holderOf(store)).toBeUndefined();
  });

  test("can be released, and is then free for the next", async () => {
    const { store } = await claimed();
    await act(store, "x", { kind: "release" });
    await act(store, "y", CLAIM);
    expect(await holderOf(store)).toBe("y");
    expect(await refused(act(store, "x", { kind: "release" }))).toMatch(/^LEASE_LOST/);
  });

  test("takes a goal from a worker only if that is not alive", async () => {
    const { store, dead } = await newSite();
    await underWay(store);
    await hold(store, "G1");
    expect(await refused(act(store, "x", CLAIM))).toMatch(/^LEASE_HELD: G1 is held by a worker/);
    dead.add("w1");
    await act(store, "x", CLAIM);
    expect(await holderOf(store)).toBe("x");
  });
});
