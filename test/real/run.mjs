// Runs the tests of the real agent programs: installs their pinned copies if need be, then starts vitest with only
// loopback to talk to, where the system allows that. Arguments go to vitest.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { installPinned, run } from "../support/pinned.mjs";

const root = join(import.meta.dirname, "../..");

installPinned(join(import.meta.dirname, "agents"));

const withLoopback = ["sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"];
const isolated = [["--net"], ["--net", "--map-root-user"]]
  .map((flags) => ["unshare", ...flags, ...withLoopback])
  .find(([command, ...args]) => spawnSync(command, [...args, "true"]).status === 0);
if (!isolated) console.error("No network namespace here: the agents are held back only by a proxy that refuses.");

const vitest = [process.execPath, join(root, "node_modules/vitest/vitest.mjs"), "run", "--project", "real"];
run([...(isolated ?? []), ...vitest, "--no-file-parallelism", ...process.argv.slice(2)], root);
