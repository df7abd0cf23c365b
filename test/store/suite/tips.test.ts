import { expect, test } from "vitest";
import type { TipChanges } from "../../../src/core/plan/state.ts";
import { savePlan } from "../../../src/store/plan-rows.ts";
import { create, newSite, type Site, START } from "./stores.ts";

/** Writes the revision in which G1 lands with these tips. `before` runs just ahead of its commit. */
async function land({ store, db }: Site, id: string, data: TipChanges, before = () => {}): Promise<void> {
  const stored = await store.plans.read(id);
  const entries = [{ kind: "goal.tips", goal: "G1", text: "", data } as const];
  await db.write((sql, now) => savePlan(sql, stored, { plan: stored.plan, entries }, now).then(before), { plan: id });
}

const textsOf = async ({ store }: Site, repo = "repo") => (await store.tips.list(repo)).map(({ text }) => text);

test("tips are written with their goal's revision or not at all, and never twice", async () => {
  const site = await newSite();
  for (const id of ["one", "two"]) await create(site.store, { id });
  const changes = { added: ["Needs TZ."], wrong: [] };
  const crash = () => {
    throw new Error("Crashed.");
  };
  await expect(land(site, "one", changes, crash)).rejects.toThrow("Crashed.");
  expect([await textsOf(site), (await site.store.plans.read("one")).revision]).toEqual([[], 1]);

  await Promise.all([land(site, "one", changes), land(site, "two", changes)]);
  expect([await textsOf(site), await textsOf(site, "other")]).toEqual([["Needs TZ."], []]);
  expect((await site.store.feed.after(0))?.map(({ change }) => change)).toContainEqual({ type: "tips" });
});

test("a goal removes an agent's tip, and neither removes nor takes over one of the user's", async () => {
  const site = await newSite();
  const { tips } = site.store;
  await create(site.store);
  await land(site, "plan", { added: ["Old.", "Adopted."], wrong: [] });
  await tips.add("repo", "Adopted.");
  const wrong = (await tips.list("repo")).map(({ id }) => id);
  site.clock.now++;
  await land(site, "plan", { added: ["New.", "Adopted."], wrong });
  const kept = await tips.list("repo");
  expect(Object.fromEntries(kept.map(({ text, source }) => [text, source]))).toEqual({
    "New.": { plan: "plan", goal: "G1" },
    "Adopted.": null,
  });

  await tips.remove("other", kept[0].id);
  expect(await textsOf(site)).toHaveLength(2);
  await tips.remove("repo", kept[0].id);
  expect(await textsOf(site)).toEqual([kept[1].text]);
});

test("tips move to another store and id, as often as need be", async () => {
  const [{ store: from }, { store: to }] = [await newSite(), await newSite()];
  const tip = await from.tips.add("local", "Use pnpm.");
  for (const _ of [1, 2]) await to.tips.take("shared", await from.tips.list("local"));
  expect([await to.tips.repositories(), await to.tips.list("shared")]).toEqual([["shared"], [{ ...tip, at: START }]]);
});
