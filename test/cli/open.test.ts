import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gateCommand, goal, install, stateOf } from "../support/returning.ts";
import { isRunning, world } from "../support/world.ts";

const ONE = `# Work\n${goal("First", "pwd >> $CONTROL/checked; test -f G1")}`;

function project(setup, options = {}) {
  const files = { ".gitignore": ".env\ninstalled\n", "steadyhand.json": { setup, copy: [".env"] } };
  const w = world({ files, roles: { reviewer: null }, owner: (t) => t.write(t.goal, `${t.n}\n`), ...options });
  w.write({ ".env": "A=1\n" });
  return w;
}

const open = async (w, ...args) => (await w.cli("open", "--json", ...args)).json;
const read = (...path) => readFileSync(join(...path), "utf8");

test("a shell or an editor starts in a set-up checkout of the result, and what it starts is left running", async () => {
  const w = project("echo yes > installed");
  await w.run(ONE);
  const before = stateOf(w);
  const input = "pwd; git rev-parse HEAD; cat G1 installed .env; echo $PORT; sleep 600 >&- 2>&- & echo $!; exit 7\n";
  const shell = await w.start(["open"], { input }).result;
  const [path, commit, ...rest] = shell.stdout.trim().split("\n");
  const pid = Number(rest.pop());
  expect([shell.code, commit]).toEqual([7, w.git("rev-parse", "steadyhand/work")]);
  expect(rest).toEqual(["1", "yes", "A=1", expect.stringMatching(/^\d{5}$/)]);

  expect((await w.cli("open", "--path")).stdout).toBe(`${path}\n`);
  expect(await open(w, "work")).toEqual({ id: "work", goal: null, commit, path, reused: true, warnings: [] });
  install(w, "edit", 'printf "%s\\n" "$@"');
  const edited = await w.start(["open", "--editor"], { env: { EDITOR: "edit --wait" } }).result;
  expect([edited.code, edited.stdout]).toEqual([0, `--wait\n${path}\n`]);
  expect(isRunning(pid)).toBe(true);
  expect(stateOf(w)).toEqual(before);

  for (const [args, env, words] of [
    [["--editor"], {}, "Neither $VISUAL nor $EDITOR"],
    [["--editor", "--path"], {}, "cannot be used with"],
    [[], { SHELL: join(w.root, "no-shell") }, "Set $SHELL"],
    [["G7"], {}, "has no goal G7"],
  ]) {
    const refused = await w.start(["open", ...args], { env }).result;
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
  }
});

test("what the user changes there outlives more work, a later open and clean", async () => {
  const w = project("echo yes > installed");
  await w.run(ONE);
  const first = await open(w);
  const git = (...args) => execFileSync("git", args, { cwd: first.path, env: w.env, encoding: "utf8" });
  writeFileSync(join(first.path, "committed"), "mine");
  git("add", "committed");
  git("commit", "-m", "Mine");
  const mine = ["G1", "untracked", "installed", ".env"];
  for (const path of mine) writeFileSync(join(first.path, path), "mine");
  expect(await open(w)).toEqual({ ...first, reused: true });
  rmSync(`${first.path}.side`, { recursive: true });
  expect(await open(w), "without its record").toEqual({ ...first, reused: true });

  await w.cli("revise", "G1", "Once more.");
  expect((await w.cli("resume")).code).toBe(0);
  const second = await open(w);
  expect(second).toMatchObject({ reused: false, warnings: [expect.stringContaining(first.path)] });
  expect(read(second.path, "G1")).toBe("2\n");
  expect([...w.turns().map(({ cwd }) => cwd), ...w.lines("checked")]).not.toContain(first.path);

  expect((await w.cli("merge")).code).toBe(0);
  expect((await w.cli("clean", "--json")).json.freedBytes).toBeGreaterThan(0);
  expect(mine.map((path) => read(first.path, path))).toEqual(mine.map(() => "mine"));
  expect(git("log", "--format=%s")).toBe("Mine\nFirst\nBy the user\n");
  git("fsck", "--full", "--no-progress");
});

test("a goal that has not landed can be opened, even if it broke setup, and the result has the user's commits", async () => {
  const w = project("! cat G2", {
    owner: (t) => {
      t.write(t.goal, "half done\n");
      return t.goal === "G2" && t.report("blocked");
    },
  });
  await w.run(`${ONE}${goal("Second", "true")}${goal("Third", "true")}`);
  const second = await open(w, "g2");
  expect(second).toMatchObject({
    goal: "G2",
    warnings: [expect.stringMatching(/not set up.*exit code 1.\nhalf done/)],
  });
  expect(read(second.path, "G2")).toBe("half done\n");
  expect(second.path).not.toBe(w.turns().at(-1).cwd);
  expect((await open(w, "G3")).error).toMatchObject({ code: "WRONG_STATE" });
  expect(existsSync(join((await open(w)).path, "G2"))).toBe(false);

  w.git("switch", "steadyhand/work");
  w.commit({ polish: "mine" });
  expect(read((await open(w)).path, "polish")).toBe("mine");
});

test("a setup that was interrupted or killed is begun again, and two opens at once make one checkout", async () => {
  const w = project(`test -z "$GATE" || { touch half; ${gateCommand("$GATE")}; }; echo $GATE >> installed`);
  await w.run(ONE);
  const start = (GATE) => w.start(["open", "--json"], { env: { GATE } });
  for (const [signal, code] of [
    ["SIGINT", 130],
    ["SIGKILL", null],
  ]) {
    const { child, result } = start(signal);
    await w.reached(signal);
    child.kill(signal);
    expect((await result).code).toBe(code);
  }
  const first = start("first");
  await w.reached("first");
  const second = start("second");
  w.open("first");
  const { json } = await first.result;
  expect((await second.result).json).toEqual({ ...json, reused: true });
  expect([json.reused, read(json.path, "installed"), w.processes()]).toEqual([false, "first\n", []]);
});
