// Writes a first steadyhand.json from what the repository shows.

import { spawnSync } from "node:child_process";
import { lstatSync, statSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { Failure } from "../core/errors.ts";
import { REPO_CONFIG } from "./load.ts";
import type { RepoConfig } from "./schema.ts";
import { detectChecks, detectSetup } from "./toolchains.ts";

type Written = Pick<RepoConfig, "setup" | "copy" | "checks" | "guard">;

/** `config` is what the new file says. Throws FILE_EXISTS rather than replace one, unless forced. */
export function initRepoConfig(root: string, options: { force: boolean }): { path: string; config: Written } {
  const path = join(root, REPO_CONFIG);
  if (!options.force && lstatSync(path, { throwIfNoEntry: false })) {
    throw new Failure(
      "FILE_EXISTS",
      `${path} already exists. Edit it, or replace it with \`steadyhand init --force\`.`,
    );
  }
  const setup = detectSetup(root);
  const copy = [".env"].filter((name) => isIgnoredFile(root, name));
  const checks = detectChecks(root);
  writeFileAtomic.sync(path, render(setup, copy, checks));
  return { path, config: { ...(setup && { setup }), copy, checks, guard: [] } };
}

function render(setup: string | null, copy: string[], checks: string[]): string {
  const list = (items: string[]): string => `[${items.map((item) => JSON.stringify(item)).join(", ")}]`;
  return `{
  // Runs in each new checkout. Without it, steadyhand detects the command from each commit's lock file.
  ${setup ? `"setup": ${JSON.stringify(setup)},` : '// "setup": "./install-dependencies.sh",'}

  // Ignored files that a checkout needs, such as ".env". Agents can read them.
  "copy": ${list(copy)},

  // Commands that must pass for every goal. They run with \`sh -c\` at the checkout's root.
  "checks": ${list(checks)},

  // Tests and their settings are guarded already. Add other files that define the checks, such as "fixtures/**".
  "guard": []
}
`;
}

function isIgnoredFile(root: string, name: string): boolean {
  // A virtual environment is sometimes named .env too.
  if (!statSync(join(root, name), { throwIfNoEntry: false })?.isFile()) return false;
  return spawnSync("git", ["check-ignore", "--quiet", name], { cwd: root, stdio: "ignore" }).status === 0;
}
