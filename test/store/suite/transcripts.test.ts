import { describe, expect, test } from "vitest";
import { UNKNOWN_USAGE } from "../../../src/core/turn-outcome.ts";
import type { Chunk, PageRequest } from "../../../src/store/transcripts.ts";
import { apart, newPlan } from "../../core/plans.ts";
import { all, hold, newSite, range, START, underWay } from "./stores.ts";

const PLAN = { id: "plan", edition: 1 };
const chunk = (text: string, more: Partial<Chunk> = {}): Chunk => ({
  session: "s",
  role: "owner",
  kind: "text",
  text,
  ...more,
});
const texts = (chunks: Chunk[]): string[] => chunks.map(({ text }) => text);

async function talking() {
  const site = await newSite();
  await underWay(site.store, { goals: apart("One", "Two") });
  const fences = { G1: await hold(site.store, "G1"), G2: await hold(site.store, "G2") };
  const { transcripts } = site.store;
  return {
    ...site,
    transcripts,
    append: (goal: "G1" | "G2", ...chunks: Chunk[]) => transcripts.append("plan", fences[goal], chunks),
    async page(request: Partial<PageRequest>) {
      const { items, more } = await transcripts.page(PLAN, { goal: null, ...request });
      return { positions: items.map(({ position }) => position), more };
    },
  };
}

test("chunks are kept in order, with their goal and time, and make no revision", async () => {
  const { store, transcripts, append } = await talking();
  const { revision } = await store.plans.read("plan");
  await append("G1", chunk("a 😀"), chunk(""), chunk("b", { kind: "thought" }));
  await append("G2", chunk("c", { role: "reviewer" }));
  const place = { turn: null, at: START };
  expect(await all(transcripts.read(PLAN, null))).toEqual([
    { ...chunk("a 😀"), ...place, position: 1, goal: "G1" },
    { ...chunk("b", { kind: "thought" }), ...place, position: 2, goal: "G1" },
    { ...chunk("c", { role: "reviewer" }), ...place, position: 3, goal: "G2" },
  ]);
  expect(await store.plans.read("plan")).toMatchObject({ revision });
});

test("they are read by goal, from a position, by batch, and from the end", async () => {
  const { transcripts, append } = await talking();
  await append("G1", chunk("a"), chunk("b"), chunk("c"));
  await append("G2", chunk("d"));
  expect(texts(await all(transcripts.read(PLAN, "G1", 1)))).toEqual(["b", "c"]);
  expect(texts(await transcripts.between("plan", 1, 3))).toEqual(["b", "c"]);
  expect(texts(await transcripts.tail(PLAN, "G1", 2))).toEqual(["b", "c"]);
  expect(await all(transcripts.read({ id: "other", edition: 1 }, null))).toEqual([]);
});

test("a long transcript is read with nothing missed or repeated", async () => {
  const { transcripts, append } = await talking();
  const said = range(1, 201).map(String);
  await append("G1", ...said.map((text) => chunk(text)));
  expect(texts(await all(transcripts.read(PLAN, "G1")))).toEqual(said);
});

test("a plan that replaces another shows none of its transcript, which is kept", async () => {
  const { store, transcripts, append } = await talking();
  await append("G1", chunk("old"));
  const { plan } = await store.plans.commit("plan", { type: "replace", plan: newPlan() });
  await transcripts.append("plan", await hold(store, null), [chunk("new")]);
  expect(texts(await all(transcripts.read(plan, null)))).toEqual(["new"]);
  expect(texts(await all(transcripts.read(PLAN, null)))).toEqual(["old", "new"]);
});

describe("a long text", () => {
  test.each([
    ["is one piece if it fits exactly", "x".repeat(16_384), [16_384]],
    ["is stored in pieces", "x".repeat(40_000), [16_384, 16_384, 7232]],
    ["is not cut inside a character", `${"x".repeat(16_383)}😀y`, [16_383, 3]],
    ["may be cut just after one", `${"x".repeat(16_382)}😀y`, [16_384, 1]],
    ["may be cut after the last character that takes one unit", `${"x".repeat(16_383)}\uffffy`, [16_384, 1]],
  ])("%s", async (_, text, lengths) => {
    const { transcripts, append } = await talking();
    await append("G1", chunk(text));
    const pieces = texts(await all(transcripts.read(PLAN, null)));
    expect([pieces.map(({ length }) => length), pieces.join("") === text]).toEqual([lengths, true]);
  });

  test("of a tool call is cut, so that it still counts as one call", async () => {
    const { transcripts, append } = await talking();
    await append("G1", chunk("x".repeat(20_000), { kind: "tool" }));
    expect(texts(await all(transcripts.read(PLAN, null))).map(({ length }) => length)).toEqual([16_384]);
  });
});

describe("a page", () => {
  test("starts after a position, or ends before one or at the end, and is in order either way", async () => {
    const { append, page } = await talking();
    await append("G1", ...range(1, 60).map(() => chunk("x")));
    expect(await page({})).toEqual({ positions: range(1, 60), more: false });
    expect(await page({ after: 12 })).toEqual({ positions: range(13, 60), more: false });
    expect(await page({ before: 50 })).toEqual({ positions: range(1, 49), more: false });
    expect(await page({ after: 2, before: 5 })).toEqual({ positions: [3, 4], more: false });
  });

  test("holds about 200,000 characters, and says that there is more", async () => {
    const { append, page } = await talking();
    // Each chunk counts for 200 characters more than its text.
    await append("G1", ...range(1, 25).map(() => chunk("x".repeat(9800))));
    expect(await page({})).toEqual({ positions: range(6, 25), more: true });
    expect(await page({ after: 0 })).toEqual({ positions: range(1, 20), more: true });
    expect(await page({ after: 5 })).toEqual({ positions: range(6, 25), more: false });
  });

  test("can be of one goal, role or kind", async () => {
    const { append, page } = await talking();
    await append("G1", chunk("a"), chunk("b", { role: "reviewer" }), chunk("c", { kind: "tool" }));
    await append("G2", chunk("d"));
    expect((await page({ goal: "G2" })).positions).toEqual([4]);
    expect((await page({ role: "reviewer" })).positions).toEqual([2]);
    expect((await page({ kind: "tool" })).positions).toEqual([3]);
  });
});

describe("a turn that breaks off", () => {
  async function inTurn() {
    const site = await newSite();
    const { plans, transcripts } = site.store;
    await underWay(site.store);
    const fence = await hold(site.store, "G1");
    const result = async (given: object) =>
      plans.commit("plan", { ...given, fence, attempt: (await plans.read("plan")).plan.goals[0].attempt });
    await result({ type: "turnStarted", session: "s", agent: "olly" });
    const end = (outcome: object) => result({ type: "turnEnded", outcome, usage: UNKNOWN_USAGE });
    return { ...site, end, read: () => all(transcripts.read(PLAN, "G1")) };
  }

  test("by a failure ends its transcript with why", async () => {
    const { end, read } = await inTurn();
    await end({ kind: "failed", reason: "error", message: "Boom." });
    expect(await read()).toMatchObject([chunk("Boom.", { kind: "error" })]);
  });

  test("with its worker says so", async () => {
    const { store, dead, read } = await inTurn();
    dead.add("w1");
    await hold(store, null, "w2");
    expect(await read()).toMatchObject([
      chunk("Its worker died or stopped answering during this turn.", { kind: "error" }),
    ]);
  });

  test("by an interruption adds nothing", async () => {
    const { end, read } = await inTurn();
    await end({ kind: "interrupted" });
    expect(await read()).toEqual([]);
  });
});
