// A user's machine in a temporary folder: a repository, a home, scripted agents, and the built CLI.

import { execFileSync, spawn } from "node:child_process";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { inject, onTestFinished } from "vitest";
import { processTable } from "../../src/system/process-table.ts";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

export const ONE_GOAL = "# Greet\n\n## Goal: Write the greeting\n\n- It exists. Check: `test -f hello.txt`\n";

/** In one shell, since each process that the test itself starts costs more than git's work. */
const FIRST_COMMIT = `git init -qb main
printf '[user]\\n\\tname = Test\\n\\temail = test@example.invalid\\n' >> .git/config
git add -A
git -c maintenance.auto=false commit -qm "By the user"`;

/** Resolves with the first truthy value of `probe`. The test's own time limit ends the wait. */
export async function until(probe) {
  for (;;) {
    const value = await probe();
    if (value) return value;
    await sleep(20);
  }
}

export function isRunning(pid) {
  return processTable.find(pid) !== null;
}

/** What a world's agents and checks run under, unless its test says otherwise. */
export const CONFINEMENT = inject("fixtures").confinement;

/** For `config`, in a test of what only an unconfined process can do, such as outlive its worker. */
export const UNCONFINED = { confine: { mode: "off" } };

/** Higher than any that Linux gives. */
const NO_PID = 2 ** 22 + 1;
const pidsByMark = new Map();

/**
 * An agent's record of itself, with the id that its process has here: under bubblewrap, the one that it sees is
 * another. One that has ended before it is first looked for gets an id that no process has.
 */
export function withPidHere(record) {
  const { pid, env } = record;
  if (CONFINEMENT !== "bubblewrap" || !env?.STEADYHAND_CONFINED_FROM) return record;
  const mark = Object.entries(env)
    .findLast(([name]) => name.startsWith("STEADYHAND_MARK_"))
    .join("=");
  const isIt = (one) => {
    try {
      return new RegExp(`^NSpid:.*\\t${pid}$`, "m").test(readFileSync(`/proc/${one}/status`, "utf8"));
    } catch {
      return false; // gone meanwhile
    }
  };
  if (!pidsByMark.has(mark))
    pidsByMark.set(mark, processTable.withVariable(mark).find(isIt) ?? NO_PID + pidsByMark.size);
  return { ...record, pid: pidsByMark.get(mark) };
}

function jsonLines(text) {
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/**
 * `files` are committed. `roles` and `limits` go into config.json; the agents are named a, b, c and d.
 * `owner`, `reviewer` and `arbiter` are scripts: they run in the agent's process, so they can use only their argument.
 * Where this machine can, they and the checks are confined, and can also write to `control`.
 */
export function world({
  files = {},
  roles = {},
  limits = {},
  config = {},
  env: extraEnv = {},
  finished = onTestFinished,
  ...scripts
} = {}) {
  const fixtures = inject("fixtures");
  const root = realpathSync(mkdtempSync(join(tmpdir(), "steadyhand-world-")));
  const [repo, home, control] = ["repo", "home", "control"].map((name) => join(root, name));
  for (const folder of [repo, home, control, join(root, "user")]) mkdirSync(folder);
  const worldMark = `TEST_WORLD=${root}.`;
  const env = {
    PATH: fixtures.bin,
    HOME: join(root, "user"),
    STEADYHAND_HOME: home,
    CONTROL: control,
    TEST_WORLD: `${root}.`,
    ...extraEnv,
  };

  const w = {
    root,
    repo,
    home,
    control,
    env,

    git: (...args) => execFileSync("git", args, { cwd: repo, env, encoding: "utf8", stdio: "pipe" }).trimEnd(),
    write(contents) {
      for (const [path, text] of Object.entries(contents)) {
        mkdirSync(dirname(join(repo, path)), { recursive: true });
        writeFileSync(
          join(repo, path),
          typeof text === "object" && !Buffer.isBuffer(text) ? JSON.stringify(text) : text,
        );
      }
    },
    commit(contents) {
      w.write(contents);
      w.git("add", "-A");
      w.git("commit", "-qm", "By the user", "--allow-empty");
    },
    configure(more) {
      const agent = (name) => [name, { command: process.execPath, args: [fixtures.agent, control, name] }];
      const agents = { ...Object.fromEntries(["a", "b", "c", "d"].map(agent)), ...more.agents };
      const cast = { owner: "a", reviewer: "b", arbiter: null, ...roles, ...more.roles };
      const confine = { mode: CONFINEMENT === "none" ? "off" : "auto", writable: [control], ...more.confine };
      writeFileSync(join(home, "config.json"), JSON.stringify({ limits, ...more, confine, agents, roles: cast }));
    },
    script(byRole) {
      const all = { owner: (t) => t.write("hello.txt"), reviewer: (t) => t.approve(), ...byRole };
      const entries = Object.entries(all).map(([role, script]) => `${role}: ${script}`);
      writeFileSync(join(control, "script.cjs"), `"use strict";\nmodule.exports = {\n${entries.join(",\n")}\n};\n`);
    },

    /** Starts the CLI. `result` has its exit code and output and, where stdout is JSON, `json`. `via` is a command to run it with. */
    start(args, { input = "", cwd = repo, env: more = {}, node = [], via = [] } = {}) {
      const [command, ...words] = [...via, process.execPath, ...node, CLI, ...args];
      const child = spawn(command, words, { cwd, env: { ...env, ...more } });
      const seen = { stdout: "", stderr: "" };
      for (const name of ["stdout", "stderr"]) {
        child[name].setEncoding("utf8").on("data", (text) => {
          seen[name] += text;
        });
      }
      child.stdin.on("error", () => {}).end(input);
      const result = new Promise((resolve) =>
        child.on("close", (code, signal) =>
          resolve({
            code,
            signal,
            ...seen,
            get json() {
              try {
                return JSON.parse(seen.stdout);
              } catch {
                // vitest reads this too, to show any result that failed a match.
                throw new Error(`It printed no JSON, and ended with ${signal ?? code}:\n${seen.stdout}${seen.stderr}`);
              }
            },
          }),
        ),
      );
      return { child, seen, result };
    },
    cli: (...args) => w.start(args).result,
    startRun: (brief = ONE_GOAL, ...args) => w.start(["run", "-", "--json", ...args], { input: brief }),
    run: (brief, ...args) => w.startRun(brief, ...args).result,
    status: async (...args) => (await w.cli("status", "--json", ...args)).json,
    log: async (...args) => jsonLines((await w.cli("log", "--json", ...args)).stdout),
    kinds: async () => (await w.log()).map(({ kind }) => kind),
    /** Answers, and follows the background worker to its end. */
    async answer(...args) {
      const answered = await w.cli("answer", ...args);
      if (answered.code !== 0) throw new Error(answered.stderr);
      return w.cli("resume", "--json");
    },

    lines: (name) =>
      existsSync(join(control, name)) ? readFileSync(join(control, name), "utf8").split("\n").slice(0, -1) : [],
    turns: (role) =>
      jsonLines(w.lines("turns.jsonl").join("\n"))
        .filter((turn) => !role || turn.role === role)
        .map(withPidHere),
    calls: () => jsonLines(w.lines("calls.jsonl").join("\n")),
    reached: (gate) => until(() => existsSync(join(control, `${gate}.reached`))),
    open: (gate) => appendFileSync(join(control, `${gate}.open`), ""),
    /** Every live process that was started in this world. */
    processes: () => processTable.withVariable(worldMark).filter(isRunning),
    /** Kills them all, as a loss of power would. */
    killAll: () =>
      until(() => {
        const left = w.processes();
        for (const pid of left) {
          try {
            process.kill(pid, "SIGKILL");
          } catch {} // gone meanwhile
        }
        return left.length === 0;
      }),
  };

  finished(async () => {
    await w.killAll();
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  });
  w.write({ "README.md": "A project.\n", ...files });
  execFileSync("sh", ["-ec", FIRST_COMMIT], { cwd: repo, env, stdio: "pipe" });
  w.configure(config);
  w.script(scripts);
  return w;
}
