// Runs the tests of the real agent programs: installs their pinned copies if need be, then starts vitest with only
// loopback to talk to, where the system allows that. Arguments go to vitest.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "../..");
const agents = join(import.meta.dirname, "agents");

function run([command, ...args], cwd) {
  const { status } = spawnSync(command, args, { cwd, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

const stamp = join(agents, "node_modules/.installed");
const wanted = readFileSync(join(agents, "package.json"), "utf8");
if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== wanted) {
  // Not `npm ci`, which refuses a lock file that lacks the optional packages of other systems.
  run(["npm", "install", "--no-save", "--ignore-scripts", "--no-audit", "--no-fund"], agents);
  writeFileSync(stamp, wanted);
}

const withLoopback = ["sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"];
const isolated = [["--net"], ["--net", "--map-root-user"]]
  .map((flags) => ["unshare", ...flags, ...withLoopback])
  .find(([command, ...args]) => spawnSync(command, [...args, "true"]).status === 0);
if (!isolated) console.error("No network namespace here: the agents are held back only by a proxy that refuses.");

const vitest = [process.execPath, join(root, "node_modules/vitest/vitest.mjs"), "run", "--project", "real"];
run([...(isolated ?? []), ...vitest, "--no-file-parallelism", ...process.argv.slice(2)], root);
