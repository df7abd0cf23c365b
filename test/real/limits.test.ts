// The real agent programs at their usage limits, through the built CLI.

import { expect, test } from "vitest";
import { goalsAtOnce, LONG_LEASE, movableClock } from "../limits/support.ts";
import { ONE_GOAL, until, world } from "../support/world.ts";
import { INPUT_TOKENS, OUTPUT_TOKENS } from "./model/dialect.ts";
import { inOrder, type Step, usageHeaders, usageLimit } from "./model/script.ts";
import { startModel } from "./model/server.ts";
import { realAgent, subscriber } from "./programs.ts";

const BEGIN: Step = { write: "half.txt", content: "hello\n" };
const FINISH: Step[] = [
  { shell: "cp half.txt hello.txt" },
  { tool: "report", input: { status: "done", summary: "Finished the greeting." } },
];
/** What Claude reckons for one scripted reply of a subscription's default model. */
const REQUEST_DOLLARS = 0.0003;
const CODEX_USAGE = "/codex/backend-api/wham/usage";

const inHours = (hours: number): number => Math.floor(Date.now() / 1000) + hours * 3600;
const iso = (seconds: number): string => new Date(seconds * 1000).toISOString();

function worldOf(agents: object, more = {}): ReturnType<typeof world> {
  const roles = { owner: Object.keys(agents), reviewer: null };
  return world({ roles, limits: LONG_LEASE, config: { agents, ...more } });
}

function codexUsage(fiveHour: number, resetsAt: number): object {
  const window = (used_percent: number, hours: number, reset_at: number): object => ({
    used_percent,
    limit_window_seconds: hours * 3600,
    reset_after_seconds: reset_at - inHours(0),
    reset_at,
  });
  const windows = { primary_window: window(30, 168, inHours(90)), secondary_window: window(fiveHour, 5, resetsAt) };
  return { plan_type: "plus", rate_limit: { allowed: fiveHour < 100, limit_reached: fiveHour >= 100, ...windows } };
}

test.each([
  ["claude", "codex"],
  ["codex", "claude"],
] as const)("%s is limited in the middle of a goal, and %s finishes it from its files", async (first, second) => {
  const begin = inOrder(BEGIN, usageLimit(first, inHours(2)));
  const model = await startModel((request) => (request.vendor === first ? begin : inOrder(...FINISH))(request));
  const w = worldOf({ [first]: subscriber(first, model), [second]: realAgent(second, model) });
  const run = await w.run(ONE_GOAL);

  expect(run.code, run.stderr).toBe(0);
  expect(w.git("show", `${run.json.branch}:hello.txt`)).toBe("hello");
  expect(model.requests.map(({ vendor }) => vendor)).toEqual([first, first, second, second, second]);
  expect(model.requests[2]?.prompt).toMatch(/Hand-over.*usage limit/s);
  expect(run.json.goals[0].counters.turns).toBe(1);
  expect(w.processes()).toEqual([]);
});

test.each(["claude", "codex"] as const)("%s alone gets no request until its reset, across a crash", async (vendor) => {
  const reset = inHours(2);
  const model = await startModel((request) => {
    if (request.results.length === 0) return BEGIN;
    model.pages[CODEX_USAGE] = codexUsage(100, reset);
    return usageLimit(vendor, reset);
  });
  model.pages[CODEX_USAGE] = codexUsage(80, reset);
  const agent = subscriber(vendor, model);
  const w = worldOf({ [vendor]: { ...agent, env: { ...agent.env, NODE_OPTIONS: "" } } });
  const setClock = movableClock(w);
  const first = w.startRun(ONE_GOAL);
  await until(() => first.seen.stderr.includes("Waiting: ") || first.child.exitCode !== null);
  const waiting = { reason: `${vendor} has reached its 5-hour limit.`, until: iso(reset) };
  expect((await w.status()).goals[0].waiting, first.seen.stderr).toEqual(waiting);

  first.child.kill("SIGKILL");
  await first.result;
  setClock((reset - 600) * 1000);
  const second = w.start(["resume", "--json"]);
  await until(async () => (await w.status()).status === "waiting");
  expect([model.requests.length, w.processes()]).toEqual([2, [second.child.pid]]);

  // Claude joins the new prompt to the last tool's result, so the steps cannot be told from the request.
  const steps = [...FINISH];
  model.script = () => steps.shift() ?? { say: "Finished." };
  model.pages[CODEX_USAGE] = codexUsage(0, reset + 5 * 3600);
  setClock(reset * 1000);
  const { code, json, stderr } = await second.result;
  expect(code, stderr).toBe(0);
  expect(w.git("show", `${json.branch}:hello.txt`)).toBe("hello");
  expect(model.requests).toHaveLength(5);
  expect(stderr).toContain(`${vendor} resumed its session`);
  expect(model.requests[2]?.body.split("You are the owner of goal G1")).toHaveLength(3);
  // The request before the limit counts too.
  expect(json.spent.tokens).toBe(4 * (INPUT_TOKENS + OUTPUT_TOKENS));
  // Claude also pays for a title in each session, which may or may not come before the turn ends.
  if (vendor === "claude") expect([4, 5, 6]).toContain(Number((json.spent.cost / REQUEST_DOLLARS).toFixed(6)));
});

test.each(["claude", "codex"] as const)("%s's 401 costs one request and makes one question", async (vendor) => {
  const model = await startModel(() => ({ status: 401 }));
  const w = worldOf({ [vendor]: realAgent(vendor, model) }, { parallel: 3 });
  const { code, json, stderr } = await w.run(goalsAtOnce(10));

  expect(code, stderr).toBe(3);
  expect(json.goals.map(({ status }) => status)).toEqual(Array(10).fill("waiting"));
  // Claude prefers a key to a login, so signing in would mend nothing.
  const fix = vendor === "claude" ? "Put a working key in ANTHROPIC_API_KEY" : "Sign in with `codex login`";
  expect(json.questions).toMatchObject([{ text: expect.stringContaining(fix) }]);
  expect((await w.cli("resume")).code).toBe(3);
  expect(model.requests).toHaveLength(1);
});

test("Claude's windows are read from a turn, and Codex's from its own server with none", async () => {
  const [soon, later] = [inHours(2), inHours(50)];
  const model = await startModel(inOrder());
  model.pages[CODEX_USAGE] = codexUsage(12, soon);
  model.headers = usageHeaders({
    status: "allowed",
    reset: soon,
    "representative-claim": "five_hour",
    "5h-status": "allowed",
    "5h-utilization": 0.42,
    "5h-reset": soon,
    "7d-status": "allowed",
    "7d-utilization": 0.07,
    "7d-reset": later,
  });
  const w = worldOf({ claude: subscriber("claude", model), codex: subscriber("codex", model) });
  expect((await w.cli("agents", "test", "claude")).code).toBe(0);
  const { json } = await w.cli("agents", "--json");

  expect(json.find(({ name }) => name === "claude")).toMatchObject({
    version: "0.101.0",
    windows: [
      { name: "5-hour", used: 0.42, resetsAt: iso(soon) },
      { name: "weekly", used: 0.07, resetsAt: iso(later) },
    ],
  });
  expect(json.find(({ name }) => name === "codex")).toMatchObject({
    version: "2.13.0",
    windows: [
      { name: "5-hour", used: 0.12, resetsAt: iso(soon) },
      { name: "weekly", used: 0.3 },
    ],
  });
  expect(model.requests.map(({ vendor }) => vendor)).toEqual(["claude"]);
  expect(w.processes()).toEqual([]);
});
