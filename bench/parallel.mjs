// How much sooner 8 independent goals finish at `parallel` 8 than at 1, on the built CLI. Every turn takes 5 s.
// Usage: node bench/parallel.mjs [--no-reviewer]

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import which from "which";
import { bundling } from "../scripts/build.mjs";

const GOALS = 8;
const TURN_SECONDS = 5;
const TARGET = 4;
const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));

const reviewed = !parseArgs({ options: { "no-reviewer": { type: "boolean" } } }).values["no-reviewer"];
const ids = Array.from({ length: GOALS }, (_, index) => `G${index + 1}`);
const brief = [
  "# Bench",
  "Check: `test -f README.md`",
  ...ids.map((id) => `## Goal: Write ${id}\n\nAfter: none\n\n- It exists. Check: \`test -f ${id}\``),
].join("\n\n");

const root = mkdtempSync(join(tmpdir(), "steadyhand-bench-"));
const [bin, agent] = [join(root, "bin"), join(root, "agent.mjs")];

/** From the start of `run` to its exit, in a new repository and home. */
function secondsAt(parallel) {
  const [repo, home] = ["repo", "home"].map((name) => join(root, `${name}-${parallel}`));
  for (const folder of [repo, home]) mkdirSync(folder);
  const env = { PATH: bin, HOME: root, STEADYHAND_HOME: home };
  const run = (command, args, input) =>
    execFileSync(command, args, { cwd: repo, env, input, stdio: "pipe" }).toString();
  writeFileSync(join(repo, "README.md"), "A project.\n");
  run("git", ["init", "-q"]);
  run("git", ["add", "-A"]);
  run("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "commit", "-qm", "Begin"]);
  const config = {
    parallel,
    agents: { slow: { command: process.execPath, args: [agent, String(TURN_SECONDS)] } },
    roles: { planner: "slow", owner: "slow", reviewer: reviewed ? "slow" : null, arbiter: null },
  };
  writeFileSync(join(home, "config.json"), JSON.stringify(config));

  const begun = performance.now();
  const { status, branch } = JSON.parse(run(process.execPath, [CLI, "run", "-", "--json"], brief));
  const seconds = (performance.now() - begun) / 1000;
  const landed = run("git", ["diff", "--name-only", "HEAD", branch]).trim().split("\n");
  if (status !== "done" || landed.join() !== ids.join()) throw new Error(`The plan is ${status}, with ${landed}.`);
  console.log(`parallel ${parallel}: ${seconds.toFixed(1)} s`);
  return seconds;
}

try {
  // No coding agent that is installed on the machine can be found.
  mkdirSync(bin);
  for (const tool of ["git", "sh"]) symlinkSync(which.sync(tool), join(bin, tool));
  await build({ ...bundling, entryPoints: ["bench/slow-agent.mjs"], outfile: agent, minify: true });

  console.log(
    `${availableParallelism()} cores (${cpus()[0]?.model}), load ${loadavg()[0].toFixed(1)}, Node ${process.version}`,
  );
  console.log(
    `${GOALS} goals, each with ${reviewed ? "an owner's and a reviewer's turn" : "one turn"} of ${TURN_SECONDS} s`,
  );
  const together = secondsAt(GOALS);
  const ratio = secondsAt(1) / together;
  console.log(`${ratio.toFixed(2)} times sooner (target: ${TARGET})`);
  if (ratio < TARGET) process.exitCode = 1;
} finally {
  rmSync(root, { recursive: true, force: true });
}
