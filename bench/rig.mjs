// What every benchmark starts from: a repository and a home in a temporary folder, and an environment made from nothing,
// in which no coding agent of this machine can be found.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import which from "which";
import { flushDisks, timed } from "./timing.mjs";
import { plainAgent, soleAgent } from "./work.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export const CLI = here("../dist/cli.js");

/** Rigs share the compiled code that is kept here. What a test left in the machine's own folder would slow each start. */
const TMPDIR = realpathSync(mkdtempSync(join(tmpdir(), "steadyhand-tmp-")));

const standing = new Set();
process.on("exit", () => {
  removeRigs();
  rmSync(TMPDIR, { recursive: true, force: true });
});

export function removeRigs() {
  for (const root of standing) rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  standing.clear();
}

/**
 * `configFor` is given the rig's folder. Without it, there is one agent, which answers at once. `files` are committed.
 * `tools` are more programs for its PATH. A rig stands until `removeRigs`, or the exit.
 */
export function rig(configFor = () => soleAgent(plainAgent(0)), files = { "README.md": "A project.\n" }, tools = []) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "steadyhand-bench-")));
  standing.add(root);
  const [bin, repo, home] = ["bin", "repo", "home"].map((name) => join(root, name));
  for (const folder of [bin, repo, home]) mkdirSync(folder);
  symlinkSync(process.execPath, join(bin, "node"));
  for (const tool of ["git", "sh", "cat", "sleep", ...tools]) symlinkSync(which.sync(tool), join(bin, tool));
  const bubblewrap = which.sync("bwrap", { nothrow: true });
  if (bubblewrap) symlinkSync(bubblewrap, join(bin, "bwrap"));
  symlinkSync(here("../node_modules"), join(root, "node_modules")); // for the SQLite driver, which no bundle holds
  const options = { cwd: repo, env: { PATH: bin, HOME: root, STEADYHAND_HOME: home, TMPDIR } };
  const run = (command, args, input) =>
    execFileSync(command, args, { ...options, input, stdio: "pipe", maxBuffer: 2 ** 28 }).toString();
  const cli = (args, input) => run(process.execPath, [CLI, ...args], input);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(repo, path)), { recursive: true });
    writeFileSync(join(repo, path), text);
  }
  writeFileSync(join(root, ".gitconfig"), "[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n");
  run("git", ["init", "-q"]);
  run("git", ["add", "-A"]);
  run("git", ["commit", "-qm", "Begin"]);
  run("git", ["repack", "-adq"]);
  writeFileSync(join(home, "config.json"), JSON.stringify(configFor(root)));
  flushDisks();

  /** Each goal must have landed its file. */
  const runToEnd = (brief) => {
    let plan;
    const ms = timed(() => {
      plan = JSON.parse(cli(["run", "-", "--json"], brief));
    });
    const landed = run("git", ["diff", "--name-only", "HEAD", plan.branch]).trim().split("\n");
    if (plan.status === "done" && plan.goals.every(({ id }) => landed.includes(id))) return { plan, ms };
    throw new Error(`The plan is ${plan.status}, with ${landed}.`);
  };

  return {
    root,
    repo,
    home,
    options,
    run,
    cli,
    bareNode: () => run(process.execPath, ["-e", "0"]),
    /** Seconds from the start of `run` to its exit. */
    runPlan: (brief) => runToEnd(brief).ms / 1000,
    /** Milliseconds from the start of `run` until each goal's prompt reached the plain agent. */
    promptTimes(brief) {
      const begun = Date.now();
      const { goals, branch } = runToEnd(brief).plan;
      return goals.map(({ id }) => Number(run("git", ["show", `${branch}:${id}`])) - begun);
    },
    /** `node` are arguments for Node itself. */
    async serve(node = []) {
      const child = spawn(process.execPath, [...node, CLI, "serve", "--json", "--port", "0"], options);
      let complaints = "";
      child.stderr.on("data", (text) => {
        complaints += text;
      });
      const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
      const nextJson = async () => {
        const { value, done } = await lines.next();
        if (done) throw new Error(`serve has ended: ${complaints}`);
        return JSON.parse(value);
      };
      const { url, tokenFile } = await nextJson();
      const token = readFileSync(tokenFile, "utf8");
      return {
        child,
        nextJson,
        url,
        token,
        headers: { authorization: `Bearer ${token}` },
        stop: () => child.kill() && once(child, "exit"),
      };
    },
  };
}
