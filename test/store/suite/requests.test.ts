import { expect, test } from "vitest";
import { recordRequest } from "../../../src/store/requests.ts";
import { newSite, note, refused, underWay } from "./stores.ts";

const REQUEST = { route: "POST /a", key: "k", content: "hash" };

test("a request with a key has its first outcome, on its own route and with its own content only", async () => {
  const { requests } = (await newSite()).store;
  expect([await requests.outcomeOf(REQUEST), await requests.has("k")]).toEqual([undefined, false]);
  await requests.record(REQUEST, { n: 1 });
  await requests.record(REQUEST, { n: 2 });
  expect([await requests.outcomeOf(REQUEST), await requests.has("k")]).toEqual([{ n: 1 }, true]);
  expect(await requests.outcomeOf({ ...REQUEST, route: "POST /b" })).toBeUndefined();
  expect(await refused(requests.outcomeOf({ ...REQUEST, content: "other" }))).toBe(
    'KEY_REUSED: The key "k" was used for another request to POST /a. Use a new key.',
  );
});

test("a change is undone if another server has carried out its request meanwhile", async () => {
  const { store } = await newSite();
  await underWay(store);
  const carryOut = () => store.plans.commit("plan", note("Hi."), undefined, (sql) => recordRequest(sql, REQUEST, {}));
  const { revision } = await carryOut();
  expect(await refused(carryOut())).toMatch(/^KEY_REUSED: Another server .* "k"/);
  expect(await store.plans.read("plan")).toMatchObject({ revision });
});
