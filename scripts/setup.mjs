// Makes a fresh clone ready: installs what the lock file names, if that has changed, and builds the CLI.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** What npm and the compiler print is shown only if they fail, with `advice` after it. */
function npm(args, advice, env = {}) {
  const options = { stdio: ["ignore", "pipe", "pipe"], encoding: "utf8", maxBuffer: Number.POSITIVE_INFINITY };
  const { status, stdout, stderr, error } = spawnSync("npm", args, { ...options, env: { ...env, ...process.env } });
  if (status === 0) return;
  console.error(error?.message ?? stdout + stderr);
  console.error(`\`npm ${args.join(" ")}\` failed. ${advice}`);
  process.exit(1);
}

const STAMP = "node_modules/.lock-hash";
const wanted = createHash("sha256").update(readFileSync("package-lock.json")).digest("hex");
if (!existsSync(STAMP) || readFileSync(STAMP, "utf8") !== wanted) {
  console.error("Installing what steadyhand is built with. That takes about half a minute.");
  npm(["ci", "--ignore-scripts", "--include=dev", "--include=optional"], "It needs to reach an npm registry.");
  writeFileSync(STAMP, wanted);
}

const DRIVER = "node_modules/better-sqlite3-node20";
if (Number.parseInt(process.versions.node, 10) < 22 && !existsSync(`${DRIVER}/build/Release/better_sqlite3.node`)) {
  console.error("Node 20 needs its SQLite driver built. Where no binary can be downloaded, that takes two minutes.");
  // Most installs of Node have its headers beside it. The build would download them all the same.
  const prefix = join(process.execPath, "../..");
  const headers = existsSync(join(prefix, "include/node/node.h")) ? { npm_config_nodedir: prefix } : {};
  npm(
    ["run", "install", "--prefix", DRIVER],
    "It needs python3, make and a C++ compiler. Node 22 and later need no build.",
    headers,
  );
}

const { buildCli } = await import("./build.mjs");
await buildCli();
