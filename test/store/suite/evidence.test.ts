import { expect, test } from "vitest";
import { evidenceOf, newPlan } from "../../core/plans.ts";
import { all, create, newSite, START, underWay } from "./stores.ts";

async function recording() {
  const site = await newSite();
  const fence = await underWay(site.store);
  const { plan } = await site.store.plans.read("plan");
  const add = (command: string, tree: string, exitCode = 0, output = "") => {
    const { id: _, ...result } = evidenceOf(command, "commit", { exitCode });
    return site.store.evidence.add("plan", fence, tree, result, { output });
  };
  return { ...site, plan, add, evidence: site.store.evidence };
}

test("each run of a check is numbered, and kept with its time and output", async () => {
  const { evidence, add, clock } = await recording();
  const first = await add("one", "tree", 1, "é 😀\n");
  clock.now++;
  const second = await add("two", "tree", 0, "fine");
  expect([first, second]).toEqual([
    evidenceOf("one", "commit", { exitCode: 1 }),
    evidenceOf("two", "commit", { id: "2" }),
  ]);
  expect(await all(evidence.all("plan"))).toEqual([
    { ...first, at: START, output: "é 😀\n" },
    { ...second, at: START + 1, output: "fine" },
  ]);
  expect([await evidence.output("plan", "2"), await evidence.output("plan", "3")]).toEqual(["fine", ""]);
});

test("an id that no run could have finds no output, on any database", async () => {
  const { evidence, add } = await recording();
  await add("one", "tree", 0, "fine");
  for (const id of ["first", "1.5", "1e30", "Infinity", ""]) expect(await evidence.output("plan", id), id).toBe("");
});

test("the latest run is that of exactly this command on this tree", async () => {
  const { evidence, add, plan } = await recording();
  await add("one", "tree");
  const last = await add("one", "tree", 1);
  await add("one", "other tree");
  await add("two", "tree");
  expect(await evidence.latest(plan, "one", "tree")).toEqual(last);
  expect(await evidence.latest(plan, "two", "other tree")).toBeNull();
  expect(await evidence.latest(plan, "ne", "treeo")).toBeNull();
});

test("another plan has none of it, and neither has one that replaces this plan", async () => {
  const { store, evidence, add } = await recording();
  await add("one", "tree", 0, "fine");
  const { plan: other } = await create(store, { id: "other" });
  expect(await evidence.latest(other, "one", "tree")).toBeNull();
  expect([await all(evidence.all("other")), await evidence.output("other", "1")]).toEqual([[], ""]);
  const { plan } = await store.plans.commit("plan", { type: "replace", plan: newPlan() });
  expect(await evidence.latest(plan, "one", "tree")).toBeNull();
});

test("a run's tests are kept with it, and are null where they are not known", async () => {
  const site = await newSite();
  const fence = await underWay(site.store);
  const { evidence } = site.store;
  const failed = { name: "adds é 😀", file: "a.test.js", status: "failed", message: "a\0b" };
  const report = { tests: [failed], namesAll: true, counts: { passed: 0, failed: 1, skipped: 0 } };
  const { id: _, ...result } = evidenceOf("one", "commit", { exitCode: 1 });
  await evidence.add("plan", fence, "tree", result, { output: "", report });
  await evidence.add("plan", fence, "tree", result, { output: "" });
  const reports = await Promise.all(["1", "2", "3", "first"].map((id) => evidence.report("plan", id)));
  expect(reports).toEqual([report, null, null, null]);
});
