// Runs the tests against forges: a real Gitea, which each test file starts, and a stand-in for GitHub. Arguments go to vitest.

import { join } from "node:path";
import which from "which";
import { installPinned, run } from "../support/pinned.mjs";

const root = join(import.meta.dirname, "../..");

process.env.GITEA ||= which.sync("gitea", { nothrow: true }) ?? "";
if (!process.env.GITEA) {
  console.error("These tests need gitea on PATH, or its path in GITEA. .ci/run shows how to install it.");
  process.exit(1);
}
installPinned(join(import.meta.dirname, "openapi"));

// Each file waits for much of its time, as GitHub wants writes to be seconds apart. So they all run at once.
process.env.VITEST_MAX_WORKERS ||= "8";
const vitest = [process.execPath, join(root, "node_modules/vitest/vitest.mjs"), "run", "--project", "forges"];
run([...vitest, ...process.argv.slice(2)], root);
