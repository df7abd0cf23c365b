// Runs the tests of the real test runners. It installs those for Node; the others must be on PATH. Arguments go to vitest.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { installPinned, run } from "../support/pinned.mjs";

const root = join(import.meta.dirname, "../..");

const missing = ["python3", "pytest", "cargo", "go"].filter((name) => spawnSync(name, ["--help"]).error);
if (missing.length > 0) {
  console.error(`These tests need ${missing.join(", ")} on PATH. .ci/run shows how to install them.`);
  process.exit(1);
}
installPinned(join(import.meta.dirname, "programs"));

const vitest = [process.execPath, join(root, "node_modules/vitest/vitest.mjs"), "run", "--project", "runners"];
run([...vitest, ...process.argv.slice(2)], root);
