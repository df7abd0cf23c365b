import { expect, test } from "vitest";
import { readByStart } from "../../../src/store/plan-ids.ts";
import { create, newSite, refused } from "./stores.ts";

async function withPlans() {
  const { store, clock } = await newSite();
  for (const id of ["cart", "carts", "login"]) {
    clock.now++;
    await create(store, { id });
  }
  const read = async (start: string, nearby: string[] | null = null) =>
    (await readByStart(store, start, async () => nearby)).plan.id;
  return { store, read };
}

test("a plan is named by its id, or by a start that only one has", async () => {
  const { read } = await withPlans();
  expect([await read("cart"), await read("l"), await read("c", ["carts"])]).toEqual(["cart", "login", "carts"]);
  expect(await refused(read("c"))).toMatch(/^NO_PLAN: "c" could be .*carts.*cart.*Give more/);
});

test("no plan is named by nothing, by the end of an id, or by the start of another repository's", async () => {
  const { read } = await withPlans();
  expect(await refused(read("", ["cart"]))).toMatch(/^NO_PLAN/);
  expect(await refused(read("gin"))).toMatch(/^NO_PLAN.*gin/);
  expect(await refused(read("log", ["cart"]))).toMatch(/^NO_PLAN.*log/);
});

test("a store that cannot be read is not taken to lack the plan", async () => {
  const plans = { read: () => Promise.reject(new Error("No disk.")), ids: async () => ["ab", "ac"] };
  await expect(readByStart({ plans }, "a", async () => null)).rejects.toThrow("No disk.");
});

test("all plans are listed without their goals, newest first", async () => {
  const { store } = await withPlans();
  expect((await store.plans.withoutGoals()).map(({ id }) => id)).toEqual(["login", "carts", "cart"]);
});
