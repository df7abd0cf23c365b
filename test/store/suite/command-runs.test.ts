import { expect, test } from "vitest";
import { apart, newPlan } from "../../core/plans.ts";
import { hold, newSite, refused, START, underWay } from "./stores.ts";

const run = (command: string, more = {}) => ({
  kind: "check",
  command,
  lastLine: "",
  durationMs: 0,
  ended: false,
  ...more,
});

async function running() {
  const site = await newSite();
  const { plans, runs } = site.store;
  const fence = await underWay(site.store, { goals: apart("One", "Two") });
  await runs.add("plan", fence, "w1", run("suite", { durationMs: 1000, lastLine: "Half." }));
  const position = await runs.add("plan", await hold(site.store, "G1", "w2"), "w2", run("one"));
  const commands = async () => (await runs.running(await plans.read("plan"))).map(({ command }) => command);
  return { ...site, plans, runs, fence, position, commands };
}

test("a command is shown as running with its goal, its start and its last line, until it ends", async () => {
  const { plans, runs, position, commands } = await running();
  expect(await runs.running(await plans.read("plan"))).toEqual([
    { goal: null, kind: "check", command: "suite", startedAt: "2029-12-31T23:59:59.000Z", lastLine: "Half." },
    { goal: "G1", kind: "check", command: "one", startedAt: "2030-01-01T00:00:00.000Z", lastLine: "" },
  ]);
  await runs.update("plan", position, run("one", { ended: true }));
  expect(await commands()).toEqual(["suite"]);
});

test("a command is not shown as running once its holder is dead", async () => {
  const { dead, commands } = await running();
  dead.add("w1");
  expect(await commands()).toEqual(["one"]);
  dead.add("w2");
  expect(await commands()).toEqual([]);
});

test("a holder that was replaced starts no command", async () => {
  const { runs, fence } = await running();
  expect(await refused(runs.add("plan", { ...fence, epoch: 99 }, "w1", run("late")))).toMatch(/^LEASE_LOST/);
});

test("a plan has the runs of its own edition", async () => {
  const { plans, runs } = await running();
  expect(await runs.all((await plans.read("plan")).plan)).toContainEqual({ ...run("one"), startedAt: START });
  expect(await runs.all((await plans.commit("plan", { type: "replace", plan: newPlan() })).plan)).toEqual([]);
});
