// Builds the package, with the licences of what it bundles, when npm packs it, or installs it from git.

import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

// For a global install from git, npm runs this in a clone into which it has installed nothing.
if (!existsSync("node_modules/esbuild")) {
  const here = ["--global=false", "--location=project", "--prefix=.", "--allow-scripts="];
  execFileSync("npm", ["ci", ...here, "--ignore-scripts", "--include=dev", "--include=optional"], {
    stdio: ["ignore", 2, 2],
  });
}
execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: ["ignore", 2, 2] });

const { licences } = await import("./licences.mjs");
writeFileSync("dist/THIRD-PARTY-LICENSES.txt", await licences());
