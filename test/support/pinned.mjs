// For the scripts of suites that test real programs, which are pinned in a package of their own.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Exits if the command fails. */
export function run([command, ...args], cwd) {
  const { status } = spawnSync(command, args, { cwd, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

/** Installs the package in `folder`, unless that has been done since it last changed. */
export function installPinned(folder) {
  const stamp = join(folder, "node_modules/.installed");
  const wanted = readFileSync(join(folder, "package.json"), "utf8");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  // Not `npm ci`, which refuses a lock file that lacks the optional packages of other systems.
  run(["npm", "install", "--no-save", "--ignore-scripts", "--no-audit", "--no-fund"], folder);
  writeFileSync(stamp, wanted);
}
