// A repository and a home in a temporary folder, from which no coding agent of this machine can be found.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import which from "which";

export const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));

export function describeMachine() {
  return `${availableParallelism()} cores (${cpus()[0]?.model}), load ${loadavg()[0].toFixed(1)}, Node ${process.version}`;
}

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

/** `configFor` is given the rig's folder. It is removed when the process exits. */
export function rig(configFor) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "steadyhand-bench-")));
  process.on("exit", () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  const [bin, repo, home] = ["bin", "repo", "home"].map((name) => join(root, name));
  for (const folder of [bin, repo, home]) mkdirSync(folder);
  for (const tool of ["git", "sh", "cat"]) symlinkSync(which.sync(tool), join(bin, tool));
  const options = { cwd: repo, env: { PATH: bin, HOME: root, STEADYHAND_HOME: home } };
  const run = (command, args, input) => execFileSync(command, args, { ...options, input, stdio: "pipe" }).toString();
  writeFileSync(join(repo, "README.md"), "A project.\n");
  run("git", ["init", "-q"]);
  run("git", ["add", "-A"]);
  run("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "commit", "-qm", "Begin"]);
  writeFileSync(join(home, "config.json"), JSON.stringify(configFor(root)));

  return {
    root,
    repo,
    home,
    options,
    run,
    cli: (args, input) => run(process.execPath, [CLI, ...args], input),
    async serve() {
      const child = spawn(process.execPath, [CLI, "serve", "--json", "--port", "0"], {
        ...options,
        stdio: ["ignore", "pipe", "ignore"],
      });
      const { url, tokenFile } = JSON.parse((await once(child.stdout, "data"))[0]);
      const token = readFileSync(tokenFile, "utf8");
      return {
        url,
        token,
        headers: { authorization: `Bearer ${token}` },
        stop: () => child.kill() && once(child, "exit"),
      };
    },
  };
}
