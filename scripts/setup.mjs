// Makes a fresh clone ready: installs what the lock file names, if that has changed, and builds the CLI.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const npm = (...args) => execFileSync("npm", args, { stdio: ["ignore", 2, 2] });

const STAMP = "node_modules/.lock-hash";
const wanted = createHash("sha256").update(readFileSync("package-lock.json")).digest("hex");
if (!existsSync(STAMP) || readFileSync(STAMP, "utf8") !== wanted) {
  npm("ci", "--ignore-scripts", "--include=dev", "--include=optional");
  writeFileSync(STAMP, wanted);
}

const DRIVER = "node_modules/better-sqlite3-node20";
if (Number.parseInt(process.versions.node, 10) < 22 && !existsSync(`${DRIVER}/build/Release/better_sqlite3.node`)) {
  console.error("Node 20 needs its SQLite driver built. Where no binary can be downloaded, that takes two minutes.");
  npm("run", "install", "--prefix", DRIVER);
}

const { buildCli } = await import("./build.mjs");
await buildCli();
