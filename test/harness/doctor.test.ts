// doctor's findings, and what --fix does about them.

import { chmodSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { CONFINEMENT, isRunning, UNCONFINED, until, world } from "../support/world.ts";
import { copyPackage, treeOf, writeAll } from "./machine.ts";

function healthy(options = {}) {
  const w = world(options);
  const config = JSON.parse(readFileSync(join(w.home, "config.json"), "utf8"));
  const { a, b } = config.agents;
  writeAll(w.home, { "config.json": JSON.stringify({ ...config, agents: { a, b, ...options.agents } }) });
  chmodSync(w.home, 0o700);
  return w;
}

/** Only the findings that are not plain "ok". Each of those that remains must name a fix. Confinement has its own tests. */
async function doctor(w, { fix = false, env = {} } = {}) {
  const { code, json } = await w.start(["doctor", "--json", ...(fix ? ["--fix"] : [])], { env }).result;
  const findings = json.findings.filter(({ status }) => status !== "ok");
  for (const finding of findings) expect(finding.fix === null).toBe(finding.status === "fixed");
  expect(code).toBe(findings.some(({ status }) => status === "failure") ? 1 : 0);
  return findings
    .filter(({ check }) => check !== "confinement")
    .map(({ check, status, message, fix: how }) => `${check} ${status}: ${message} | ${how}`);
}

const like = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

function edit(w, name, change) {
  writeAll(w.env.HOME, { [name]: change(readFileSync(join(w.env.HOME, name), "utf8")) });
}

test("on a healthy machine every check passes, and nothing is changed or prompted", async () => {
  const w = healthy();
  await w.cli("install", "claude", "gemini", "opencode", "hermes");
  const before = treeOf(w.env.HOME);
  const { code, stdout } = await w.cli("doctor", "--fix");
  expect(code).toBe(0);
  const warning = /^! confinement.*\n.*Fix: .*/m;
  const checks = (CONFINEMENT === "none" ? stdout.replace(warning, "✓ confinement") : stdout)
    .trimEnd()
    .split("\n")
    .map((line) => /^✓ (\w+)/.exec(line)?.[1]);
  expect([...new Set(checks)].join(" ")).toBe("node git store config confinement agents installs hooks strays disk");
  expect(treeOf(w.env.HOME)).toEqual(before);
  expect(w.turns()).toEqual([]);
});

test("no git, a damaged store and a bad config are each named once", async () => {
  const w = healthy();
  writeAll(w.home, { "store.db": "Not a database. ".repeat(100), "config.json": '{"paralel": 2}' });
  expect(await doctor(w, { fix: true, env: { PATH: w.control } })).toEqual(
    like(
      /^git failure: .*\| Install/i,
      /^store failure: .*store\.db/,
      /^config failure: .*paralel.*parallel/s,
      /^agents warning: Not checked/,
      /^strays warning: Not checked/,
    ),
  );
});

test("an agent that is missing, does not start or has no login", async () => {
  const w = healthy({ agents: { gone: { command: "/nowhere" }, broken: { command: "false" } } });
  const config = JSON.parse(readFileSync(join(w.home, "config.json"), "utf8"));
  config.agents.out = { ...config.agents.a, preset: "codex" };
  writeAll(w.home, { "config.json": JSON.stringify(config) });
  expect(await doctor(w)).toEqual(
    like(
      /^agents failure: gone was not found/,
      /^agents failure: .*agents test broken/s,
      /^agents warning: out starts, but no login.*Sign in/,
    ),
  );
});

test("--fix puts back what is missing, makes the home private and clears the hooks' record", async () => {
  const w = healthy();
  await w.cli("install", "claude");
  const installed = treeOf(w.env.HOME);
  writeAll(w.env.HOME, { ".claude/settings.json": "{}\n", ".claude/skills/steadyhand-work": null });
  rmSync(join(w.home, "app", readdirSync(join(w.home, "app"))[0], "dist/cli.js"));
  writeAll(w.home, { "logs/hooks.jsonl": '{"problem":"The store did not answer in 2 s."}\n' });
  chmodSync(w.home, 0o755);
  expect(await doctor(w)).toEqual(
    like(
      /^store warning: Other users.*chmod 700/,
      /^installs failure: .*\/app\/.*SKILL\.md.*settings\.json.*--fix/,
      /^hooks failure: .*SessionStart.*Stop/,
      /^hooks warning: .*did not answer/,
    ),
  );
  expect(await doctor(w, { fix: true })).toEqual(like(/^store fixed/, /^installs fixed/, /^hooks fixed/));
  expect(treeOf(w.env.HOME)).toEqual(installed);
  expect(statSync(w.home).mode & 0o777).toBe(0o700);
});

test("--fix leaves alone what the user edited, broke or turned off", async () => {
  const w = healthy();
  await w.cli("install", "claude", "gemini", "hermes");
  edit(w, ".claude/settings.json", (text) => text.replace("{", '{"disableAllHooks": true,'));
  edit(w, ".gemini/settings.json", (text) =>
    text.replace(/"command": "(.*hook gemini)"/, '"command": "missing-wrapper $1"'),
  );
  edit(w, ".hermes/config.yaml", (text) => `${text}[`);
  const before = treeOf(w.env.HOME);
  expect(await doctor(w, { fix: true })).toEqual(
    like(
      /^installs warning: .*you edited "hooks.SessionStart"/,
      /^installs failure: .*config\.yaml/,
      /^hooks failure: .*turns all hooks off/,
      /^hooks failure: gemini's hook does not run.*Mend `missing-wrapper/s,
    ),
  );
  expect(treeOf(w.env.HOME)).toEqual(before);
});

test("an install that is older, elsewhere, or cut short", async () => {
  const w = healthy();
  const older = copyPackage(join(w.root, "older"), { "instructions.md": "Older.\n" });
  await execa(process.execPath, [older, "install", "claude"], { env: w.env, extendEnv: false });
  await w.start(["install", "hermes"], { env: { HERMES_HOME: join(w.root, "hermes") } }).result;
  writeAll(w.home, {
    "install/journal.json": JSON.stringify({ changes: [], folders: [], app: null, manifest: '{"entries":[]}' }),
  });
  expect(await doctor(w, { fix: true })).toEqual(
    like(
      /^installs fixed: An install was cut short/,
      /^installs warning: hermes in .* was not checked/,
      /^installs warning: claude .*`steadyhand install claude` updates it/,
    ),
  );
});

test("what a rollback could not reach is not forgotten", async () => {
  const w = healthy();
  const env = { HERMES_HOME: join(w.env.HOME, "elsewhere") };
  await w.start(["install", "hermes"], { env }).result;
  expect((await w.cli("rollback")).stdout).toMatch(/Refused to touch:.*elsewhere.*with it set/s);
  expect(await doctor(w)).toEqual(like(/^installs warning: .*could not reach .*elsewhere/));
  await w.start(["uninstall", "hermes"], { env }).result;
  expect(treeOf(w.env.HOME)).toEqual({});
});

test("Codex is asked whether it trusts each hook", async () => {
  const w = healthy();
  await w.cli("install", "codex");
  const codex = `#!/usr/bin/env node
    const { hooks } = require(process.env.HOME + "/.codex/hooks.json");
    const listed = Object.entries(hooks).map(([event, [group]]) => ({
      command: group.hooks[0].command,
      trustStatus: event === process.env.UNTRUSTED ? "untrusted" : "trusted",
    }));
    require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
      const { id, method } = JSON.parse(line);
      if (id) console.log(JSON.stringify({ id, result: method === "hooks/list" ? { data: [{ hooks: listed }] } : {} }));
    });`;
  writeAll(w.root, { "bin/codex": { text: codex, mode: 0o755 } });
  const PATH = `${w.root}/bin:${w.env.PATH}`;
  expect(await doctor(w)).toEqual(like(/^hooks warning: .*could not be asked.*`\/hooks`/));
  expect(await doctor(w, { env: { PATH, UNTRUSTED: "Stop" } })).toEqual(
    like(/^hooks failure: Codex trusts 4 of our 5.*`\/hooks`/),
  );
  expect(await doctor(w, { env: { PATH } })).toEqual([]);
});

test("--fix ends what outlived a dead worker, and nothing of a live one", async () => {
  const w = healthy({ config: UNCONFINED });
  w.script({
    owner: async (t) => {
      t.write(`${t.control}/stray`, t.sh("setsid sleep 1000 >/dev/null 2>&1 & echo $!"));
      await t.gate("working");
    },
  });
  const { child, result } = w.startRun();
  await w.reached("working");
  const stray = Number(w.lines("stray")[0]);
  expect(await doctor(w, { fix: true })).toEqual([]);
  child.kill("SIGKILL");
  await result;
  expect(isRunning(stray)).toBe(true);
  expect(await doctor(w, { fix: true })).toEqual(like(new RegExp(`^strays fixed: .*\\b${stray}\\b`)));
  await until(() => !isRunning(stray));
});
