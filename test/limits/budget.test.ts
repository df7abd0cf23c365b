// The reserve and the budgets, through the CLI.

import { expect, test } from "vitest";
import { ONE_GOAL, until } from "../support/world.ts";
import { goalsAtOnce, limitsWorld, VENDOR_AGENT } from "./support.ts";

test("no turn starts on a login with under a tenth of its week left, until the user lowers the reserve", async () => {
  const w = limitsWorld({
    owner: async (t) => {
      if (t.n > 1) return t.write("hello.txt");
      t.windows({ five_hour: [0.2, 3600], seven_day: [0.93, 2 * 86_400] });
      await t.call("report", { status: "progress", summary: "Begun." });
    },
  });
  const run = w.startRun();
  await w.waiting(run);
  expect(run.seen.stderr).toContain("Reserve: no turn starts on a login with under 10% of its weekly window left.");
  expect(run.seen.stderr).toMatch(/a has under 10% .* kept in reserve\. Next try: 2027-01-13 12:0\d\./);
  expect(w.turns()).toHaveLength(1);

  expect((await w.cli("resume", "--reserve", "5")).code).toBe(0);
  expect((await run.result).json).toMatchObject({ status: "done", budget: { reserve: 5 } });
});

test("Codex's week is read once before its goals start, so its reserve costs no turn", async () => {
  const w = limitsWorld({ roles: { owner: ["c", "a"] }, config: { parallel: 3 }, owner: (t) => t.write(t.goal) });
  w.signIn("c");
  w.codexUsage([10_080, 95, "2027-01-14T00:00Z"]);

  expect((await w.run(goalsAtOnce(3))).code).toBe(0);
  expect([w.takers(), w.lines("usage-reads")]).toEqual([["a", "a", "a"], ["c"]]);
});

test("at its tokens a plan pauses before the review, stays paused, and goes on with more", async () => {
  const w = limitsWorld({
    roles: { reviewer: "b" },
    owner: (t) => t.write("hello.txt") || t.tokens(1200),
    reviewer: (t) => t.approve().then(() => t.tokens(900)),
  });
  const { code, json } = await w.run(ONE_GOAL, "--max-tokens", "1k");
  expect([code, json.status, json.goals[0].status]).toEqual([3, "paused", "reviewing"]);
  expect(json.reason).toMatch(/used 1,200 tokens, and its budget is 1,000.*resume greet --max-tokens 2200/);
  expect((await w.cli("resume")).code).toBe(3);
  expect((await w.cli("resume", "--max-tokens", "1,100")).code).toBe(3);
  expect(w.takers()).toEqual(["a"]);

  // The review passes the new budget too, but what is left needs no turn.
  const resumed = await w.cli("resume", "--json", "--max-tokens", "2000");
  expect(resumed.json).toMatchObject({ status: "done", spent: { turns: 2, tokens: 2100, cost: null } });
});

test("the tokens of a turn that ends at a limit count, though its error names none", async () => {
  const w = limitsWorld({
    roles: { owner: ["c", "a"] },
    owner: (t) => {
      t.think();
      for (const tokens of [400, 700, 700]) t.request(tokens);
      return t.codexLimit();
    },
  });
  const { json } = await w.run(ONE_GOAL, "--max-tokens", "1000");

  expect([json.status, json.spent.tokens, w.takers()]).toEqual(["paused", 1100, ["c"]]);
});

test("cost from the config pauses it, and is counted once across a resumed session", async () => {
  const w = limitsWorld({
    roles: { reviewer: "c" },
    config: { budget: { maxCost: 1 } },
    owner: async (t) => {
      t.cost(0.75 * t.n);
      t.write(t.n === 3 ? "hello.txt" : `part${t.n}`);
      if (t.n < 3) await t.call("report", { status: "progress", summary: "More to do." });
      return t.tokens(100);
    },
    reviewer: (t) => t.approve().then(() => t.tokens(7)),
  });
  const run = await w.run();
  expect(run.stderr).toContain("c does not report cost, so the budget cannot count its turns.");
  expect(run.json.reason).toContain("has cost $1.50, and its budget is $1.00");
  const { json } = await w.cli("resume", "--json", "--no-budget");

  expect(w.turns("owner").map(({ resumed }) => resumed)).toEqual([false, false, true]);
  expect(json.goals[0].spent).toMatchObject([
    { role: "owner", agent: "a", turns: 3, tokens: 300, cost: 2.25 },
    { role: "reviewer", agent: "c", turns: 1, tokens: 7, cost: null },
  ]);
  expect((await w.cli("status")).stdout).toContain("owner (a): 3 turns, 300 tokens, $2.25");
  expect((await w.cli("report")).stdout).toMatch(/\| G1 \| owner \| a \| 3 \| .* \| 300 \| \$2\.25 \|/);
});

test("at its time the running turn is stopped and its files are saved", async () => {
  const w = limitsWorld({
    owner: (t) =>
      t.n === 1 ? t.write("half.txt", "half") || t.gate("busy") : t.write("hello.txt", t.read("half.txt")),
  });
  const run = w.startRun(ONE_GOAL, "--max-time", "1h30m");
  await w.reached("busy");
  w.setClock("2027-01-11T13:35Z");
  const { code, json } = await run.result;

  expect([code, json.status]).toEqual([3, "paused"]);
  expect(json.reason).toContain("time budget is used up (at most 1h30m)");
  expect((await w.cli("diff", "--goal", "G1")).stdout).toContain("+half");
  expect((await w.cli("resume")).code).toBe(3);
  expect((await w.cli("resume", "--max-time", "1h")).code).toBe(0);
});

test("a draft's time starts when it is accepted, and --until also ends a wait in the background", async () => {
  const w = limitsWorld({ config: { budget: { maxTime: "20h" } }, owner: (t) => t.limit(86_400) });
  await w.start(["plan", "-"], { input: ONE_GOAL }).result;
  w.setClock("2027-01-12T22:00Z");
  const accepted = await w.cli("accept", "--json", "--detach", "--until", "07:30");
  expect([accepted.code, accepted.json.budget.until]).toEqual([0, "2027-01-13T07:30:00.000Z"]);
  await until(async () => (await w.status()).status === "waiting");
  w.setClock("2027-01-13T07:30Z");

  await until(() => w.processes().length === 0);
  expect(await w.status()).toMatchObject({ status: "paused", reason: expect.stringContaining("until 07:30") });
});

test("the start says what an agent does not report, and --no-budget lifts the config's limits", async () => {
  const w = limitsWorld({ files: { "steadyhand.json": { budget: { maxCost: 1 } } } });
  w.configure({ agents: { a: { preset: "opencode", command: process.execPath, args: [VENDOR_AGENT] } } });
  const { json, stderr } = await w.run(ONE_GOAL, "--no-budget", "--max-tokens", "1.5m", "--reserve", "25%");

  expect(json.budget).toEqual({ tokens: 1_500_000, cost: null, until: null, reserve: 25 });
  expect(stderr).toContain("a does not report tokens");
  expect(stderr).toContain("a does not report its weekly window");
});

test("a budget that cannot be read is refused, and no plan is made", async () => {
  const w = limitsWorld();
  const bad = {
    "--max-tokens": ["0", "1.5", "9".repeat(400)],
    "--max-cost": ["-1"],
    "--max-time": ["90", "0m"],
    "--until": ["24:00"],
    "--reserve": ["100"],
  };
  for (const [flag, values] of Object.entries(bad)) {
    for (const value of values) {
      const { code, json } = await w.run(ONE_GOAL, `${flag}=${value}`);
      expect([code, json.error.message]).toEqual([2, expect.stringMatching(`${flag}.*Give `)]);
    }
  }
  expect((await w.status()).error.code).toBe("NO_PLAN");
});
