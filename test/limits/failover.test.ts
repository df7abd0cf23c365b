// Limits and overloads through the CLI: failing over, waiting, and trying again.

import { expect, test } from "vitest";
import { ONE_GOAL, until } from "../support/world.ts";
import { DAY, goalsAtOnce, HOUR, limitsWorld } from "./support.ts";

test("a limit hands the files and the history to the next login, spends no counter, and holds for later plans", async () => {
  const w = limitsWorld({
    roles: { owner: ["a", "twin", "b"] },
    limits: { turns: 2, failures: 1, idleTurns: 1 },
    owner: async (t) => {
      if (t.agent === "b") return t.write("hello.txt", t.n === 1 ? t.read("half.txt") : "again");
      t.write("half.txt", `from turn ${t.n}`);
      if (t.n === 2) return t.limit(3600);
      await t.call("report", { status: "progress", summary: "Found the words." });
    },
  });
  const run = await w.run();

  expect(run.code, run.stderr).toBe(0);
  expect(w.git("show", `${run.json.branch}:hello.txt`)).toBe("from turn 2");
  expect(w.takers()).toEqual(["a", "a", "b"]);
  expect(w.turns()[2].prompt).toMatch(/Hand-over.*Found the words\..*usage limit/s);
  expect(run.json.goals[0].counters).toMatchObject({ turns: 2, idleTurns: 0, arbitrations: 0 });

  expect((await w.run()).code).toBe(0);
  expect(w.takers().slice(3)).toEqual(["b"]);
  const agents = (await w.cli("agents", "--json")).json.slice(0, 3);
  expect(agents.map(({ name, state }) => `${name} ${state}`)).toEqual(["a limited", "b ready", "twin limited"]);
});

test("with no agent left the goal waits with its time shown, across a crash, and then resumes its session", async () => {
  const w = limitsWorld({
    limits: { turns: 1 },
    owner: (t) => (t.n === 1 ? t.write("half.txt", "half") || t.limit(7200) : t.write("hello.txt", t.read("half.txt"))),
  });
  const first = w.startRun();
  const reset = await w.waiting(first);
  const { status, goals } = await w.status();

  expect(reset - w.turns()[0].at).toBeGreaterThanOrEqual(2 * HOUR);
  expect([status, goals[0].status, goals[0].counters.turns]).toEqual(["waiting", "waiting", 0]);
  expect(goals[0].waiting).toEqual({ reason: "a has reached its 5-hour limit.", until: new Date(reset).toISOString() });
  expect((await w.cli("status")).stdout).toMatch(/5-hour limit\. Next try: 14:0\d:\d\d\./);
  expect((await w.cli("diff", "--goal", "G1")).stdout).toContain("+half");
  expect(w.processes()).toEqual([first.child.pid]);

  first.child.kill("SIGKILL");
  await first.result;
  expect((await w.status()).status).toBe("stopped");
  const second = w.start(["resume", "--json"]);
  await until(async () => (await w.status()).status === "waiting");
  w.setClock(reset);
  const done = await second.result;

  expect(done.code, done.stderr).toBe(0);
  expect(w.turns()).toMatchObject([{}, { resumed: true }]);
  expect(w.turns()[1].at).toBeGreaterThanOrEqual(reset);
});

test("at a reset that slides, one of the waiting goals tries", async () => {
  const w = limitsWorld({ config: { parallel: 3 }, owner: (t) => (t.n <= 2 ? t.limit(3600) : t.write(t.goal)) });
  const run = w.startRun(goalsAtOnce(3));
  const allWaitAfter = (time) =>
    until(async () => {
      const times = (await w.status()).goals.map(({ waiting }) => Date.parse(waiting?.until));
      return times.every((each) => each > time) && times[0];
    });
  await w.waiting(run);
  const first = await allWaitAfter(0);
  expect(w.turns()).toHaveLength(1);
  w.setClock(first);
  const second = await allWaitAfter(first);
  expect(w.turns()).toHaveLength(2);
  w.setClock(second);

  expect((await run.result).code).toBe(0);
  expect(w.turns()).toHaveLength(5);
});

test("a login that stays limited past its longest window becomes a question, and an answer tries it again", async () => {
  const w = limitsWorld({ owner: (t) => (t.n <= 2 ? t.limit() : t.write("hello.txt")) });
  const run = w.startRun();
  w.setClock((await w.waiting(run)) + 8 * DAY);
  const { code, json } = await run.result;

  expect([code, json.status]).toEqual([3, "needs_you"]);
  expect(json.questions).toMatchObject([{ text: expect.stringMatching(/longest window.*agents reset a/) }]);
  expect((await w.cli("resume")).code).toBe(3);
  expect(w.turns()).toHaveLength(2);
  expect((await w.answer("I bought credit")).code).toBe(0);
});

test("Codex's reset is asked of its own server, since its refusal names none", async () => {
  const w = limitsWorld({
    roles: { owner: "c" },
    owner: (t) => {
      const resetsAt = Date.parse("2027-01-11T15:00Z") / 1000;
      const secondary = { windowDurationMins: 300, usedPercent: 100, resetsAt };
      t.write(`${t.control}/usage.json`, JSON.stringify({ primary: null, secondary }));
      return t.codexLimit();
    },
  });
  w.signIn("c");
  w.codexUsage([300, 80, "2027-01-11T14:00Z"]);
  const run = w.startRun();

  expect(await w.waiting(run)).toBe(Date.parse("2027-01-11T15:00Z"));
  expect(run.seen.stderr).toContain("c has reached its 5-hour limit. Next try: 15:00:00.");
});

test("overloads are waited out a bounded number of times, and then count as failures", async () => {
  const w = limitsWorld({ limits: { backoffs: 1, failures: 1 }, owner: (t) => t.overload() });
  const { code, json } = await w.run();
  const [first, second, ...more] = w.turns();

  expect([code, json.goals[0].status, more]).toEqual([3, "needs_you", []]);
  expect(json.questions[0].text).toContain("no answer from its provider");
  expect(second.at - first.at).toBeGreaterThanOrEqual(1500);
});

test("a goal waits for a limited reviewer while other goals go on, and is never landed unreviewed", async () => {
  const w = limitsWorld({
    roles: { reviewer: "b" },
    config: { parallel: 1 },
    limits: { failures: 1 },
    owner: (t) => t.write(t.goal),
    reviewer: (t) => (t.n === 1 ? t.limit(3600) : t.approve()),
  });
  const run = w.startRun(goalsAtOnce(2));
  const reset = await w.waiting(run, 2);
  const { status, base, tip } = await w.status();
  expect([status, tip, w.takers()]).toEqual(["waiting", base, ["a", "b", "a"]]);
  w.setClock(reset);

  expect((await run.result).code).toBe(0);
  expect(w.takers().slice(3)).toEqual(["b", "b"]);
});

test("a limited arbiter is waited for, and is called once", async () => {
  const w = limitsWorld({
    roles: { arbiter: "b" },
    owner: (t) => t.call("report", { status: "blocked", summary: "Which greeting?" }),
    arbiter: (t) => (t.n === 1 ? t.limit(3600) : t.call("rule", { ruling: "escalate", reason: "Ask the user." })),
  });
  const run = w.startRun();
  w.setClock(await w.waiting(run));
  const { json } = await run.result;

  expect(w.takers()).toEqual(["a", "b", "b"]);
  expect(json.goals[0].counters).toMatchObject({ arbitrations: 1, turns: 2 });
  expect(json.questions[0].text).toContain("Ask the user.");
});

test("words about limits and logins are no signal, in a reply or in an error", async () => {
  const w = limitsWorld({
    owner: (t) => {
      const message = "429 rate_limit: usage limit reached. 401: authentication required. Overloaded.";
      t.say(message);
      return t.n === 1 ? { error: { code: -32603, message, data: { details: message } } } : t.write("hello.txt");
    },
  });
  const run = await w.run(ONE_GOAL);

  expect([run.code, run.json.goals[0].counters.turns]).toEqual([0, 2]);
  expect(await w.kinds()).not.toContain("goal.waiting");
});
