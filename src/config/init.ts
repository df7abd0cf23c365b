// Writes a first steadyhand.json from what the repository shows.

import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { join, relative } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { Failure } from "../core/errors.ts";
import { foldersUpFrom, hasRepoConfig, nearestFolder, REPO_CONFIG } from "./folders.ts";
import type { RepoConfig } from "./schema.ts";
import { detectChecks, detectSetup, isPackage } from "./toolchains.ts";

type Written = Pick<RepoConfig, "setup" | "copy" | "checks" | "guard">;

/**
 * Writes it in the package that `cwd` is in, or else at the root. `config` is what the new file says.
 * Throws FILE_EXISTS rather than replace one, unless forced.
 */
export function initRepoConfig(
  root: string,
  { force, cwd = root }: { force: boolean; cwd?: string },
): { path: string; config: Written } {
  const folder = nearestFolder(root, cwd, (dir) => hasRepoConfig(dir) || isPackage(dir));
  const path = join(root, folder, REPO_CONFIG);
  if (!force && hasRepoConfig(join(root, folder))) {
    throw new Failure(
      "FILE_EXISTS",
      `${path} already exists. Edit it, or replace it with \`steadyhand init --force\`.`,
    );
  }
  const setup = detectSetup(root, folder);
  const copy = foldersUpFrom(folder)
    .map((above) => join(above, ".env"))
    .filter((name) => isIgnoredFile(root, name))
    .map((name) => relative(join(root, folder), join(root, name)));
  const checks = detectChecks(root, folder);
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

  // Commands that must pass for every goal. They run with \`sh -c\` in this folder of a clean checkout.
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
