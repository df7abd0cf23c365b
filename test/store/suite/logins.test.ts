import { describe, expect, test } from "vitest";
import { UNTRIED } from "../../../src/core/capacity/login.ts";
import { holder, newSite, START } from "./stores.ts";

const terms = () => ({ reserve: 10, hold: null, stamp: "stamp" });
const TURN = { startedAt: START, luck: 0.5 };
const TRY = { kind: "try", refused: false };

test("what one process hears of a login, every other knows, and of that login alone", async () => {
  const { store, another } = await newSite();
  const { logins } = await another();
  expect(await logins.capacity("a")).toEqual(UNTRIED);
  await store.logins.record("a", { kind: "finished", ...TURN });
  expect(await logins.admission("a", terms)).toEqual({ kind: "go" });
  await store.logins.record("a", { kind: "limited", until: START + 60_000, window: null, ...TURN });
  expect(await logins.admission("a", terms)).toMatchObject({ kind: "wait", until: START + 60_000 });
  expect([(await logins.capacity("a")).at, await logins.capacity("b")]).toEqual([START, UNTRIED]);
});

test("terms are worked out at the store's time", async () => {
  const { logins } = (await newSite()).store;
  const held = (now: number) => ({ ...terms(), hold: { until: now + 1, why: "is held" } });
  const admission = { kind: "wait", until: START + 1, why: "is held" };
  expect(await logins.admission("a", held)).toEqual(admission);
  expect(await logins.admit("a", "w1", held)).toEqual({ now: START, admission });
});

describe("a login that is not known to answer", () => {
  async function tried() {
    const site = await newSite();
    const { logins, holders } = site.store;
    for (const id of ["w1", "w2"]) await holders.beat(holder(id), 30);
    const admit = async (login: string, id: string) => (await logins.admit(login, id, terms)).admission;
    expect(await admit("a", "w1")).toEqual(TRY);
    return { ...site, logins, admit };
  }

  test("is tried by one turn at a time", async () => {
    const { logins, admit } = await tried();
    expect([await admit("a", "w2"), await admit("b", "w2")]).toEqual([{ kind: "busy" }, TRY]);
    await logins.endTry("a", "w1");
    expect(await admit("a", "w2")).toEqual(TRY);
  });

  test("is tried by the next if the first dies", async () => {
    const { dead, admit } = await tried();
    dead.add("w1");
    expect(await admit("a", "w2")).toEqual(TRY);
  });

  test("admits all once it has answered", async () => {
    const { logins, admit } = await tried();
    await logins.record("a", { kind: "alive", ...TURN });
    expect([await admit("a", "w2"), await admit("a", "w2")]).toEqual([{ kind: "go" }, { kind: "go" }]);
  });
});

test("a primer's slot is taken once, and its record is listed newest first", async () => {
  const { logins } = (await newSite()).store;
  for (const slot of ["01", "03", "02"]) expect(await logins.takeSlot("a", slot)).toBe(true);
  expect([await logins.takeSlot("a", "02"), await logins.takeSlot("b", "02")]).toEqual([false, true]);
  await logins.settleSlot("a", "02", { outcome: "failed", detail: "No answer." });

  const started = { at: START, outcome: "started", detail: "" };
  expect(await logins.primings("a", 2)).toEqual([
    { slot: "03", ...started },
    { slot: "02", at: START, outcome: "failed", detail: "No answer." },
  ]);
  expect(await logins.primings("b", 2)).toEqual([{ slot: "02", ...started }]);
});
