// Installs Stryker if need be, and runs mutate.mjs where a mutant can harm nothing. See docs/contributing/mutation.md.

import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const here = import.meta.dirname;
const HOME = "/var/tmp";
const results = join(here, "../../.mutation");

function fail(message) {
  console.error(message);
  process.exit(1);
}

function install() {
  const stamp = join(here, "node_modules/.installed");
  const wanted = readFileSync(join(here, "package.json"), "utf8");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  const { status } = spawnSync("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], {
    cwd: here,
    stdio: "inherit",
  });
  if (status !== 0) fail("Stryker could not be installed.");
  writeFileSync(stamp, wanted);
}

install();
mkdirSync(results, { recursive: true });
// Mutants of code that deletes files or runs git may do so anywhere. Their home is in memory, so no commit waits for a disk.
const files = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", HOME, "--bind", results, results];
const processes = ["--unshare-pid", "--unshare-net", "--die-with-parent"];
// Root could otherwise read any file, and no test would meet one that it may not.
const rights = ["--cap-drop", "CAP_DAC_OVERRIDE", "--cap-drop", "CAP_DAC_READ_SEARCH"];
const { status, error } = spawnSync(
  "bwrap",
  [...files, ...processes, ...rights, process.execPath, join(here, "mutate.mjs"), ...process.argv.slice(2)],
  { stdio: "inherit", env: { PATH: process.env.PATH, HOME, TMPDIR: HOME, NO_COLOR: "1" } },
);
if (error) fail(`Mutants run only under bubblewrap, which did not start: ${error.message}`);
process.exit(status ?? 1);
