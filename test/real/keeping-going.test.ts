// The real agent programs in the troubles that must not end a night's run.

import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { openSession } from "../../src/agents/session.ts";
import { open, sessionOptions, turn } from "../agents/support.ts";
import { LONG_LEASE } from "../limits/support.ts";
import { CLI, ONE_GOAL, until, world } from "../support/world.ts";
import { type HttpError, inOrder, type Script, type Step, usageHeaders, VENDORS, type Vendor } from "./model/script.ts";
import { startModel } from "./model/server.ts";
import { realAgent, subscriber } from "./programs.ts";

const WRITE: Step = { write: "hello.txt", content: "hello\n" };
const DONE: Step = { tool: "report", input: { status: "done", summary: "Wrote the greeting." } };

const worldOf = (agent: object, { limits = {}, config = {}, ...more } = {}) =>
  world({
    roles: { owner: "real", reviewer: null },
    limits: { ...LONG_LEASE, ...limits },
    config: { agents: { real: agent }, ...config },
    ...more,
  });

/** For where a request does not tell how far its turn has come. */
const oneByOne =
  (...steps: Step[]): Script =>
  () =>
    steps.shift() ?? { say: "Finished." };

function editCodexConfig({ env }, edit: (text: string) => string): void {
  const path = join(env.HOME, ".codex/config.toml");
  writeFileSync(path, edit(readFileSync(path, "utf8")));
}

const TOO_LONG: Partial<Record<Vendor, HttpError>> = {
  claude: { status: 400, body: { type: "error", error: { type: "invalid_request_error", message: "Too much." } } },
  codex: { status: 400, body: { error: { code: "context_length_exceeded", message: "Too much." } } },
};

test.each(["claude", "codex"] as const)("%s's full session gives way to a new one, with its files", async (vendor) => {
  const finish = inOrder({ shell: "cp half.txt hello.txt" }, DONE);
  const model = await startModel((request) => {
    if (request.body.includes("the straw")) return TOO_LONG[vendor];
    return request.prompt.includes("Hand-over")
      ? finish(request)
      : { shell: "echo hello > half.txt; echo the str''aw" };
  });
  const w = worldOf(realAgent(vendor, model));
  const { code, json, stderr } = await w.run(ONE_GOAL);

  expect(code, stderr).toBe(0);
  expect(w.git("show", `${json.branch}:hello.txt`)).toBe("hello");
  expect(stderr).toContain("opened a new session, with a hand-over");
});

test.each(["claude", "codex"] as const)("%s is woken when its build in the background has ended", async (vendor) => {
  const build = "nohup sh -c 'sleep 6; echo hello > hello.txt' > /dev/null 2>&1 &";
  const start = inOrder({ shell: vendor === "codex" ? `setsid ${build}\nsleep 0.5` : build }, { say: "I am waiting." });
  const model = await startModel((request) =>
    (request.prompt.includes("background has ended") ? inOrder(DONE) : start)(request),
  );
  const w = worldOf(realAgent(vendor, model), { limits: { idleTurns: 1 } });
  const { code, json, stderr } = await w.run(ONE_GOAL);

  expect(code, stderr).toBe(0);
  expect(json.goals[0].counters.turns).toBe(2);
  expect(await w.kinds()).not.toContain("checks.failed");
});

test.each([
  ["claude", { run_in_background: true }],
  ["codex", { yield_time_ms: 500 }],
  ["gemini", { is_background: true }],
] as const)("%s is waited for when its own tool keeps a build in the background", async (vendor, options) => {
  const start = inOrder({ shell: "sleep 6; echo hello > hello.txt", options }, { say: "I am waiting." });
  // Claude also wakes itself, with a notification of its own.
  const isWoken = /background has ended|<task-notification>/;
  const model = await startModel((request) => (isWoken.test(request.prompt) ? inOrder(DONE) : start)(request));
  const w = worldOf(realAgent(vendor, model), { limits: { idleTurns: 1 } });
  const { code, stderr } = await w.run(ONE_GOAL);

  expect(code, stderr).toBe(0);
  expect(await w.kinds()).not.toContain("checks.failed");
});

test.each(VENDORS)("none of %s's own processes is taken for work that it waits for", async (vendor) => {
  const model = await startModel(inOrder(WRITE, { shell: "true" }));
  const w = worldOf(realAgent(vendor, model));
  expect((await w.run(ONE_GOAL)).code).toBe(0);
  const log = await w.log();
  expect(log.filter(({ kind }) => kind === "turn.started" || kind === "goal.woken")).toHaveLength(1);
});

test("Codex's 503s are waited out, spend no turn, and keep its session if it tried again itself", async () => {
  const model = await startModel(oneByOne(...Array(4).fill({ status: 503 }), WRITE, DONE));
  const agent = realAgent("codex", model);
  editCodexConfig(agent, (text) => text.replace("stream_max_retries = 0", "stream_max_retries = 1"));
  const w = worldOf(agent, { limits: { failures: 1, turns: 1 } });
  const { code, stderr } = await w.run(ONE_GOAL);

  expect(code, stderr).toBe(0);
  expect(stderr.match(/Waiting: real is overloaded/g)).toHaveLength(2);
  expect(stderr).not.toContain("new session");
});

test("Codex's lasting errors, its limits and its outages are told apart", async () => {
  const model = await startModel(inOrder());
  const agent = realAgent("codex", model);
  editCodexConfig(agent, (text) => text.replace("stream_max_retries = 0", "stream_max_retries = 1"));
  const session = await open(sessionOptions(agent, { tools: null }));
  const cases = [
    [404, "model_not_found", "error"],
    [503, "server_is_overloaded", "overloaded"],
    [400, "context_length_exceeded", "error"],
    [500, null, "overloaded"],
    [400, null, "error"],
    [502, null, "overloaded"],
    [403, null, "error"],
    [200, null, "overloaded"], // a stream that ends too soon
    [429, null, "limited"],
  ] as const;
  for (const [status, code, reason] of cases) {
    model.script = () => ({ status, body: { error: { code, message: "No." } } });
    const { outcome } = await turn(session, "Go on.");
    expect(outcome, `${status} ${code}`).toEqual({ kind: "failed", reason, message: expect.any(String) });
  }
});

test.each([
  ["codex", { code: "model_not_found", message: "There is no model of that name." }],
  ["gemini", { code: 404, message: "models/gemini-0 is not found for API version v1beta." }],
  ["gemini", { code: 404, message: "Requested entity was not found." }],
] as const)("a model that %s's provider does not have is a question, with no wait: %j", async (vendor, error) => {
  const model = await startModel(() => ({ status: 404, body: { error } }));
  const { code, json, stderr } = await worldOf(realAgent(vendor, model), { limits: { failures: 1 } }).run(ONE_GOAL);

  expect(code, stderr).toBe(3);
  expect(json.questions).toMatchObject([{ text: expect.stringContaining(error.message) }]);
  expect(stderr).not.toContain("Waiting: ");
});

test.each([
  [401, { type: "authentication_error" }, "Put a working key in ANTHROPIC_API_KEY"],
  [403, { type: "permission_error", details: { error_code: "verification_required" } }, "organization verified"],
])("Claude's %i with a key names a fix other than signing in", async (status, error, fix) => {
  const model = await startModel(() => ({ status, body: { type: "error", error: { ...error, message: "No." } } }));
  const { json } = await worldOf(realAgent("claude", model)).run(ONE_GOAL);
  expect(json.questions).toMatchObject([{ text: expect.stringContaining(fix) }]);
});

test.each(VENDORS)("%s's turn fails if its relay cannot start, and says why", async (vendor) => {
  const model = await startModel(inOrder(WRITE));
  const w = worldOf(realAgent(vendor, model), { limits: { failures: 1 } });
  // A copy of the program whose relay throws as it starts.
  const copy = join(w.root, "dist");
  cpSync(dirname(CLI), copy, { recursive: true });
  symlinkSync(join(CLI, "../../node_modules"), join(w.root, "node_modules"));
  const entry = join(copy, "cli.js");
  writeFileSync(entry, readFileSync(entry, "utf8").replace("STEADYHAND_TOOLS", "STEADYHAND_TOOLS.missing.member"));
  const { stdout } = await execa(process.execPath, [entry, "run", "-", "--json"], {
    cwd: w.repo,
    env: w.env,
    extendEnv: false,
    input: ONE_GOAL,
    reject: false,
  });
  const text = expect.stringMatching(/ended before it had connected.*TypeError: Cannot read/s);
  expect(JSON.parse(stdout).questions).toMatchObject([{ text }]);
});

test.each(["OPENAI_API_KEY", "CODEX_API_KEY"])("Codex works with only %s, which is not saved", async (variable) => {
  const model = await startModel(inOrder(WRITE, DONE));
  const agent = realAgent("codex", model);
  editCodexConfig(agent, (text) => text.replace(/env_key = .*/, "requires_openai_auth = true"));
  const signedOut = await worldOf(agent).run(ONE_GOAL);
  expect(signedOut.json.questions).toMatchObject([{ text: expect.stringContaining("is signed out") }]);

  const { code, stderr } = await worldOf({ ...agent, env: { ...agent.env, [variable]: "sk-dummy" } }).run(ONE_GOAL);
  expect(code, stderr).toBe(0);
  expect(existsSync(join(agent.env.HOME, ".codex/auth.json"))).toBe(false);
});

test("OpenCode's limit is known at once, with its end", async () => {
  const body = { type: "error", error: { type: "rate_limit_error", message: "Spent." } };
  const model = await startModel(() => ({ status: 429, headers: { "retry-after": "7200" }, body }));
  const w = worldOf(realAgent("opencode", model));
  const run = w.startRun(ONE_GOAL);
  await until(() => run.seen.stderr.includes("Waiting: ") || run.child.exitCode !== null);

  const [{ waiting, counters }] = (await w.status()).goals;
  expect(waiting?.reason, run.seen.stderr).toBe("real has reached its usage limit.");
  expect(Math.round((Date.parse(waiting.until) - Date.now()) / 3_600_000)).toBe(2);
  expect([counters.turns, model.requests.length]).toEqual([0, 1]);
});

test("OpenCode's 401, outage and bad request are told apart", async () => {
  const model = await startModel(inOrder());
  const session = await open(sessionOptions(realAgent("opencode", model), { tools: null }));
  const reasons = [];
  for (const status of [401, 503, 400]) {
    model.script = () => ({ status, headers: { "retry-after-ms": "1" } });
    reasons.push((await turn(session, "Go on.")).outcome.reason);
  }
  expect(reasons).toEqual(["signed_out", "overloaded", "error"]);
});

test("Gemini's bad key is a sign-in problem", async () => {
  const error = { code: 400, status: "INVALID_ARGUMENT", message: "API key not valid. Please pass a valid API key." };
  const model = await startModel(() => ({ status: 400, body: { error } }));
  const session = await open(sessionOptions(realAgent("gemini", model), { tools: null }));
  expect((await turn(session, "Go on.")).outcome).toMatchObject({
    reason: "signed_out",
    fix: "Put a working key in GEMINI_API_KEY",
  });
});

/** A Gemini that signs in with Google, and has this token. */
async function geminiWithLogin(token: object | null) {
  const agent = realAgent("gemini", await startModel(inOrder()));
  const { GEMINI_API_KEY: _key, ...env } = agent.env;
  const settings = join(env.HOME, ".gemini/settings.json");
  writeFileSync(settings, readFileSync(settings, "utf8").replace("gemini-api-key", "oauth-personal"));
  if (token) writeFileSync(join(env.HOME, ".gemini/oauth_creds.json"), JSON.stringify(token));
  // With a display, it would open a browser.
  return { ...agent, env: { ...env, DISPLAY: ":99" } };
}

const STALE = { access_token: "old", refresh_token: "dummy", expiry_date: 1 };

test("--detach does not leave Gemini to wait out a stale login", async () => {
  const w = worldOf(await geminiWithLogin(STALE));
  const { code, json } = await w.run(ONE_GOAL, "--detach");

  expect([code, json.error.code]).toEqual([1, "AGENT_UNAVAILABLE"]);
  expect(json.error.message).toMatch(/could not refresh its login.*Sign in with `gemini`/s);
  expect(w.processes()).toEqual([]);
});

test.each([
  ["that cannot be refreshed", STALE, "overloaded"],
  ["that is missing", null, "signed_out"],
])("Gemini does not wait for a person with a Google login %s", async (_, token, reason) => {
  const opened = await openSession(sessionOptions(await geminiWithLogin(token), { tools: null }));
  expect(opened).toMatchObject({ outcome: { reason, message: expect.stringContaining("Sign in with `gemini`") } });
});

test.each([false, true])("Claude goes on with paid overage only if that is allowed: %s", async (overage) => {
  const reset = Math.floor(Date.now() / 1000) + 7200;
  const model = await startModel(inOrder({ shell: "sleep 3" }, WRITE, DONE));
  model.headers = usageHeaders({
    status: "rejected",
    reset,
    "representative-claim": "five_hour",
    "overage-status": "allowed",
  });
  const w = worldOf(subscriber("claude", model), { config: { budget: { overage } } });
  const run = w.startRun(ONE_GOAL);
  await until(() => run.seen.stderr.includes("Waiting: ") || run.child.exitCode !== null);

  const waiting = { reason: "real has reached its 5-hour limit.", until: new Date(reset * 1000).toISOString() };
  expect((await w.status()).goals[0], run.seen.stderr).toMatchObject(overage ? { status: "done" } : { waiting });
  // The answer to a side call, such as for a title, may tell of the overage before the turn has made a request.
  expect(overage ? [4] : [0, 1]).toContain(model.requests.length);
});

test("Claude has the user's local instructions and deny rules, and neither lands", async () => {
  const model = await startModel(inOrder({ shell: "touch forbidden.txt" }, WRITE, DONE));
  const w = worldOf(realAgent("claude", model), { files: { ".gitignore": "CLAUDE.local.md\n" } });
  mkdirSync(join(w.repo, ".claude"));
  w.write({
    "CLAUDE.local.md": "Call me Ishmael.\n",
    ".claude/settings.local.json": JSON.stringify({ permissions: { deny: ["Bash(touch:*)"] } }),
  });
  const { code, json, stderr } = await w.run(ONE_GOAL);

  expect(code, stderr).toBe(0);
  expect(model.requests[0].body).toContain("Call me Ishmael.");
  expect(w.git("diff", "--name-only", "main", json.branch)).toBe("hello.txt");
  expect(json.notices.filter(({ kind }) => kind === "left_out")).toEqual([]);
});

test.each([
  ["codex", "AGENTS.override.md", ".codex/config.toml", 'model = "the-users-choice"'],
  ["opencode", "AGENTS.md", "opencode.json", { agent: { build: { prompt: "the-users-choice" } } }],
  ["gemini", "GEMINI.md", ".gemini/settings.json", { model: { name: "the-users-choice" } }],
] as const)("%s has the user's ignored %s and %s", async (vendor, instructions, settings, content) => {
  const model = await startModel(inOrder({ shell: "echo hello > hello.txt" }, DONE));
  const w = worldOf(realAgent(vendor, model), { files: { ".gitignore": `${instructions}\n${settings}\n` } });
  w.write({ [instructions]: "Call me Ishmael.\n", [settings]: content });
  const { code, stderr } = await w.run(ONE_GOAL);

  expect(code, stderr).toBe(0);
  expect(model.requests[0].body).toContain("Call me Ishmael.");
  expect(model.requests[0].model + model.requests[0].body).toContain("the-users-choice");
});
