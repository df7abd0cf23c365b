// The service's life, under stand-in managers that really run what was installed.

import { spawnSync } from "node:child_process";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { serve } from "../support/serve.ts";
import { isRunning, ONE_GOAL, until } from "../support/world.ts";
import { environmentOf, ODD, serviceWorld } from "./support.ts";

const gated = (t) => t.gate("turn").then(() => t.write("hello.txt"));
const done = (w) => until(async () => (await w.status()).status === "done");
const errorOf = ({ code, json }) => `${code} ${json.error?.code}: ${json.error?.message}`;

test.each(["systemd", "launchd"])(
  "%s runs serve with odd paths, keeps secrets out of its file, and leaves nothing",
  async (manager) => {
    const secrets = { HOOK: "http://127.0.0.1:1/hunter2", MINE: `hunter2 ${ODD}\n\`id\` \\\n` };
    const config = { notify: { targets: { phone: { type: "ntfy", urlEnv: "HOOK" } } } };
    const w = serviceWorld({ manager, odd: true, config, env: { ...secrets, OTHER: "x", CODEX_HOME: "/codex" } });
    writeFileSync(join(w.home, "persona.json"), JSON.stringify({ name: `Žofie "Ř" 100%h` }));
    const { code, json, stdout, stderr } = await w.install("--env", "MINE");

    expect([code, json]).toMatchObject([
      0,
      { state: "running", manager, file: w.file, startsAt: manager === "systemd" ? "boot" : "login", warnings: [] },
    ]);
    expect(json.variables).toEqual(["CODEX_HOME", "HOOK", "MINE"]);
    const env = environmentOf(json.pid);
    expect(env).toMatchObject({ ...secrets, CODEX_HOME: "/codex", PATH: w.env.PATH, STEADYHAND_HOME: w.home });
    expect(env).not.toHaveProperty("OTHER");
    expect((await fetch(`${json.url}/api/plans`)).status).toBe(401);
    expect(readFileSync(w.file, "utf8") + stdout + stderr).not.toContain("hunter2");
    expect(statSync(join(w.home, "service/environment")).mode & 0o777).toBe(0o600);

    expect((await w.service("install")).json).toEqual(json);
    const restarted = (await w.service("restart")).json;
    expect([restarted.state, isRunning(json.pid)]).toEqual(["running", false]);

    expect((await w.service("uninstall")).json.removed).toBe(true);
    expect([existsSync(w.file), existsSync(join(w.home, "service")), w.processes()]).toEqual([false, false, []]);
    expect(await w.service("status")).toMatchObject({ code: 3, json: { state: "not_installed" } });
  },
);

test("systemd-analyze accepts the unit, and reads its words as they were meant", async () => {
  const w = serviceWorld({ odd: true });
  writeFileSync(join(w.home, "persona.json"), JSON.stringify({ name: `Žofie "Ř" 100%h\\` }));
  w.faults({ "daemon-reload": "fail" });
  expect(errorOf(await w.install())).toMatch(/^1 SERVICE_FAILED: .*daemon-reload` exited with 1/);
  // It only reads the file, and talks to no manager.
  const verify = (env) =>
    spawnSync("systemd-analyze", ["--user", "verify", "--man=no", w.file], {
      env: { PATH: process.env.PATH, HOME: w.env.HOME, XDG_RUNTIME_DIR: w.control, ...env },
      encoding: "utf8",
    });

  expect(verify({})).toMatchObject({ status: 0, stdout: "", stderr: "" });
  const { stdout } = verify({ SYSTEMD_LOG_LEVEL: "debug" });
  expect(stdout).toContain(`Description: Žofie "Ř" 100%h\\: plans and workspace\n`);
  expect(stdout).toContain(`Environment: STEADYHAND_HOME=${w.home}\n`);
  expect(stdout).toContain(`Environment: PATH=${w.env.PATH}\n`);
});

test("a restart waits for the running turn, which is neither cut short nor repeated", async () => {
  const w = serviceWorld({ owner: gated });
  const before = (await w.install()).json;
  await w.startPlan(before, ONE_GOAL);
  await w.reached("turn");
  const restart = w.start(["service", "restart", "--json"]);
  await until(() => restart.seen.stderr.includes("Waiting for running turns"));

  expect((await w.status()).status).toBe("running");
  expect([isRunning(before.pid), isRunning(w.turns()[0].pid), restart.child.exitCode]).toEqual([true, true, null]);
  w.open("turn");
  expect([(await restart.result).json.state, isRunning(before.pid)]).toEqual(["running", false]);
  await done(w);
  expect(w.turns()).toHaveLength(1);
});

test("a plan carries on after a forced restart, and after a reboot that finds Node moved", async () => {
  const w = serviceWorld({ owner: gated });
  await w.startPlan((await w.install()).json, ONE_GOAL);
  await w.reached("turn");
  expect((await w.service("restart", "--force")).json.state).toBe("running");
  await until(() => w.turns().length === 2);

  await w.killAll();
  expect(await w.service("status")).toMatchObject({ code: 3, json: { state: "stopped", url: null } });
  const launcher = join(w.home, "service/serve");
  writeFileSync(launcher, readFileSync(launcher, "utf8").replace(`in ${process.execPath}`, "in /gone/node"));
  w.open("turn");
  w.boot();
  await done(w);
});

test("a later install keeps the options, the variables and the user's lines, and status says when a restart is due", async () => {
  const w = serviceWorld({ env: { ONE: "1", TWO: "2" } });
  await w.install("--env", "ONE", "--env", "TWO", "--host", "localhost");
  appendFileSync(join(w.home, "service/environment"), "export THREE='by hand'\n");
  w.configure({ notify: { targets: { phone: { type: "ntfy", urlEnv: "HOOK" } } } });
  expect((await w.service("status")).json.warnings).toEqual([
    expect.stringContaining("`steadyhand service restart`"),
    expect.stringContaining("It lacks HOOK"),
  ]);

  const agents = join(w.root, "agents/node_modules/.bin");
  mkdirSync(agents, { recursive: true });
  writeFileSync(join(agents, "codex"), "#!/bin/sh\n", { mode: 0o755 });
  mkdirSync(join(w.root, "fnm_multishells"));
  symlinkSync(w.control, join(w.root, "fnm_multishells/1"));
  const PATH = `${w.root}/_npx/1/node_modules/.bin:.::${agents}:${w.root}/fnm_multishells/1:${w.env.PATH}:${w.bin}`;
  const env = { PATH, ONE: undefined, HOOK: "http://127.0.0.1:1/" };
  const { json } = await w.start(["service", "install", "--unset", "TWO", "--json"], { env }).result;
  expect(json).toMatchObject({
    url: expect.stringContaining("localhost"),
    variables: ["ONE", "THREE", "HOOK"],
    warnings: [],
  });
  expect(environmentOf(json.pid)).toMatchObject({
    ONE: "1",
    THREE: "by hand",
    PATH: `${agents}:${w.control}:${w.env.PATH}`,
  });
});

test("a file that is not ours is never changed, unless it is backed up at the user's word", async () => {
  const w = serviceWorld();
  const theirs = join(w.root, "dotfiles.service");
  writeFileSync(theirs, "[Service]\nExecStart=/bin/true\n");
  mkdirSync(dirname(w.file), { recursive: true });
  symlinkSync(theirs, w.file);
  expect(errorOf(await w.install())).toMatch(/^2 FILE_EXISTS: .* was not written by steadyhand.*--replace/);
  for (const verb of ["restart", "uninstall"])
    expect(errorOf(await w.service(verb))).toMatch(/^2 WRONG_STATE: .*left alone/);
  expect(w.lines("manager")).toEqual([]);

  const { json } = await w.install("--replace");
  const backups = () =>
    readdirSync(join(w.home, "service/backups")).map((name) => join(w.home, "service/backups", name));
  expect([readlinkSync(backups()[0]), readFileSync(theirs, "utf8")]).toEqual([
    theirs,
    "[Service]\nExecStart=/bin/true\n",
  ]);
  const elsewhere = (...args) =>
    w.start(["service", ...args, "--json"], { env: { STEADYHAND_HOME: join(w.root, "other") } }).result;
  expect(errorOf(await elsewhere("uninstall"))).toContain("another STEADYHAND_HOME");
  expect(errorOf(await elsewhere("install", "--replace"))).toContain(`runs as process ${json.pid}`);

  appendFileSync(w.file, "# Mine.\n");
  expect(errorOf(await w.install())).toContain("was edited");
  await w.service("uninstall");
  expect([existsSync(w.file), readFileSync(backups()[1], "utf8").endsWith("# Mine.\n")]).toEqual([false, true]);
});

test("why serve did not start is told by install and by status", async () => {
  const w = serviceWorld();
  const { port } = await serve(w);
  expect(errorOf(await w.service("install", "--port", String(port)))).toMatch(/^1 SERVICE_FAILED: .*Could not listen/);
  const status = await until(async () => (await w.cli("service", "status")).stdout.match(/not running.*/s)?.[0]);
  expect(status).toContain("Its last start failed: Could not listen");

  expect(errorOf(await w.install("--clone", "."))).toContain(`a clone that has an origin, which ${w.repo} is not`);

  appendFileSync(join(w.home, "service/environment"), "BROKEN='\n");
  expect(errorOf(await w.install())).toContain(`ended at once. Check ${w.home}/service/environment.`);
});

test("a manager that fails or lies is not believed, and a running service is not stopped for nothing", async () => {
  const w = serviceWorld();
  w.faults({ show: "fail" });
  expect(errorOf(await w.install())).toMatch(/^1 SERVICE_FAILED: .*Failed to connect to bus.*user session/);
  expect([existsSync(w.file), existsSync(join(w.home, "service"))]).toEqual([false, false]);

  w.faults({ "enable-linger": "lie", enable: "lie" });
  const { json } = await w.install();
  expect(json).toMatchObject({
    startsAt: "never",
    warnings: [expect.stringContaining("will not start it"), expect.stringContaining("sudo loginctl enable-linger")],
  });
  w.faults({ disable: "lie" });
  expect(errorOf(await w.service("uninstall", "--force"))).toContain(`process ${json.pid} still runs`);
  w.faults({ show: "fail", "show-user": "fail" });
  expect(errorOf(await w.service("restart"))).toMatch(/^1 SERVICE_FAILED/);
  w.faults({});
  writeFileSync(join(w.home, "config.json"), "{");
  expect(errorOf(await w.service("restart"))).toMatch(/^2 BAD_CONFIG/);
  expect((await w.service("status")).json).toMatchObject({ state: "running", pid: json.pid });
});

test("a manager that hangs, or only says that it has restarted, is given up on", async () => {
  const hanging = [serviceWorld(), serviceWorld({ manager: "launchd" })];
  for (const w of hanging) {
    w.faults({ show: "hang", print: "hang" });
    w.preload("const now = performance.now.bind(performance); performance.now = () => now() * 10;");
  }
  const answers = Promise.all(hanging.map((w) => w.install()));
  const lying = serviceWorld();
  await lying.install("--no-linger");
  expect(lying.lines("manager")).not.toContain("loginctl enable-linger");
  lying.faults({ restart: "lie" });
  lying.preload("const { timeout } = AbortSignal; AbortSignal.timeout = (ms) => timeout(ms / 20);");

  expect(errorOf(await lying.service("restart", "--force"))).toContain("no new `serve` listens after 30 s");
  expect((await answers).map(errorOf)).toEqual(
    Array(2).fill(expect.stringMatching(/^1 SERVICE_FAILED: .*no answer in 15 s/)),
  );
  expect(hanging.flatMap((w) => w.processes())).toEqual([]);
});

test("bad input, an agent, and a machine with no manager are each told what to do", async () => {
  const w = serviceWorld();
  expect(errorOf(await w.install("--env", "KEY=hunter2"))).toMatch(
    /^2 BAD_USAGE: --env takes only a variable's name[^2]*$/,
  );
  expect(errorOf(await w.install("--env", "KEY"))).toContain("KEY is not set in this shell");
  expect(errorOf(await w.service("restart"))).toContain("`steadyhand service install`");
  expect(await w.service("uninstall")).toMatchObject({ code: 0, json: { removed: false } });
  const asAgent = await w.start(["service", "install", "--json"], { env: { STEADYHAND_SESSION: "s" } }).result;
  expect(errorOf(asAgent)).toMatch(/^2 USER_ONLY/);
  rmSync(join(w.bin, "systemctl"));
  expect(errorOf(await w.install())).toContain("Neither systemctl nor launchctl");
});

test("a unit that cannot be written is named, and nothing is started", async () => {
  const w = serviceWorld();
  mkdirSync(dirname(dirname(w.file)), { recursive: true });
  writeFileSync(dirname(w.file), "");

  expect(errorOf(await w.install())).toMatch(/^1 SERVICE_FAILED: .*could not be written .*systemd\/user/);
  expect(w.processes()).toEqual([]);
});
