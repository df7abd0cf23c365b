// Walking away, through the built CLI: the background worker, looking in, and keeping the machine awake.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isRunning, ONE_GOAL, until, world } from "../support/world.ts";

async function slowOwner(t) {
  await t.say("Halfway there.");
  await t.gate("work");
  t.write("hello.txt");
}

const SIGNED_OUT = {
  command: process.execPath,
  args: [join(import.meta.dirname, "../agents/scripted-agent.mjs")],
  env: { SCRIPT: JSON.stringify({ refuse: { "session/new": { code: -32000, message: "Authentication required" } } }) },
};

function lines(text) {
  return text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}

function install(w, name, body) {
  const bin = join(w.root, "bin");
  mkdirSync(bin);
  writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  w.env.PATH = `${bin}:${w.env.PATH}`;
}

test("--detach returns after the baseline, and --watch and --follow look in until the plan is done", async () => {
  const w = world({ owner: slowOwner, files: { "steadyhand.json": { checks: ['echo ran >> "$CONTROL/checks"'] } } });
  const left = await w.run(ONE_GOAL, "--detach");
  expect(left).toMatchObject({ code: 0, json: { status: "running" } });
  expect(w.lines("checks")).toEqual(["ran"]);

  await w.reached("work");
  const [watch, follow, transcript, leaving] = [
    ["status", "--watch", "--json"],
    ["log", "--follow", "--json"],
    ["log", "--follow", "--transcript"],
    ["status", "--watch"],
  ].map((args) => w.start(args));
  await until(() => watch.seen.stdout && follow.seen.stdout && leaving.seen.stdout);
  await until(() => transcript.seen.stdout.includes("Halfway there."));
  leaving.child.kill("SIGINT");
  expect((await leaving.result).code).toBe(130);
  w.open("work");

  const statuses = lines((await watch.result).stdout).map(({ status }) => status);
  expect([...new Set(statuses)]).toEqual(["running", "done"]);
  expect(lines((await follow.result).stdout)).toEqual(await w.log());
  expect((await transcript.result).stdout).toBe((await w.cli("log", "--transcript")).stdout);
  await until(() => w.processes().length === 0);
});

test("--detach refuses to leave with a role signed out, and goes on once that is mended", async () => {
  const w = world({ config: { agents: { b: SIGNED_OUT } } });
  const refused = await w.run(ONE_GOAL, "--detach");

  expect(refused).toMatchObject({ code: 1, json: { error: { code: "AGENT_UNAVAILABLE" } } });
  expect(refused.json.error.message).toMatch(/be the reviewer.*signed out.*`steadyhand resume greet --detach`/s);
  expect([w.turns(), w.processes()]).toEqual([[], []]);

  w.configure({});
  expect(refused.json.error.message).toContain("`steadyhand agents reset b`");
  await w.cli("agents", "reset", "b");
  expect((await w.cli("resume", "greet", "--detach")).code).toBe(0);
  expect((await w.cli("resume")).code).toBe(0);
});

test("--detach leaves if a role's next agent is signed in", async () => {
  const w = world({ roles: { owner: ["c", "a"] }, config: { agents: { c: SIGNED_OUT } } });
  expect((await w.run(ONE_GOAL, "--detach")).code).toBe(0);
  expect((await w.cli("resume")).code).toBe(0);
  expect(w.turns("owner")).toMatchObject([{ agent: "a" }]);
});

test("--detach refuses to leave with a setup that fails", async () => {
  const w = world({ files: { "steadyhand.json": { setup: "echo no registry; exit 4" } } });
  const refused = await w.run(ONE_GOAL, "--detach");

  expect(refused).toMatchObject({ code: 1, json: { error: { code: "SETUP_FAILED" } } });
  expect(refused.json.error.message).toContain("\nno registry");
  expect([w.turns(), w.processes()]).toEqual([[], []]);
});

test("--detach leaves no draft running, and with --yes the planner works in the background", async () => {
  const w = world({
    roles: { reviewer: null },
    planner: async (t) => {
      if (t.n === 2) await t.gate("plan");
      await t.propose([{ title: "Greet", objective: "", criteria: [{ text: "So.", check: "test -f hello.txt" }] }]);
    },
  });
  expect(await w.run("Greet", "--detach")).toMatchObject({ code: 3, json: { status: "draft" } });
  expect(w.processes()).toEqual([]);

  expect(await w.run("Greet", "--detach", "--yes")).toMatchObject({ code: 0, json: { status: "running", goals: [] } });
  w.open("plan");
  expect((await w.cli("status", "--watch")).stdout).toContain("(greet-2): done");
});

test.each([
  ["caffeinate", "shift 2", "-i -s cat"],
  ["systemd-inhibit", "shift 3", expect.stringContaining("--what=idle:sleep")],
])(
  "%s keeps the machine awake while work runs, and lets go even if steadyhand is killed",
  async (name, shift, args) => {
    const w = world({ owner: slowOwner });
    install(w, name, `printf '%s\\n' $$ "$*" > "$CONTROL/awake"; ${shift}; exec "$@"`);
    const run = w.startRun();
    await w.reached("work");
    const [pid, given] = await until(() => w.lines("awake").length === 2 && w.lines("awake"));
    expect([isRunning(Number(pid)), given]).toEqual([true, args]);

    run.child.kill("SIGKILL");
    expect((await run.result).stderr).not.toContain("awake");
    await until(() => !isRunning(Number(pid)));
  },
);

test.each([
  ["there is no program for it", null, "neither caffeinate nor systemd-inhibit"],
  ["the system refuses", "echo Access denied >&2; exit 1", "systemd-inhibit stopped: Access denied"],
])("where %s, the user is told that the machine may sleep, before --detach returns", async (_, body, why) => {
  const w = world({ owner: slowOwner, roles: { reviewer: null } });
  if (body) install(w, "systemd-inhibit", body);
  const left = await w.run(ONE_GOAL, "--detach");

  expect(left).toMatchObject({ code: 0, stderr: expect.stringContaining(`cannot be kept awake (${why}`) });
  await w.reached("work");
});
