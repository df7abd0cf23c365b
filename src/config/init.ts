// Writes a first steadyhand.json from what the repository shows.

import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { join, relative } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { Failure } from "../core/errors.ts";
import { foldersUpFrom, hasRepoConfig, nearestFolder, REPO_CONFIG } from "./folders.ts";
import type { RepoConfig } from "./schema.ts";
import { detectChecks, detectOtherChecks, detectSetup, isPackage } from "./toolchains.ts";

type Written = Pick<RepoConfig, "setup" | "copy" | "checks" | "guard">;

interface InitOptions {
  force: boolean;
  cwd?: string;
}

/** The lint, type-check and build commands that the file could have too. Throws as `initRepoConfig` does. */
export function offeredChecks(root: string, options: InitOptions): string[] {
  return detectOtherChecks(root, folderToWrite(root, options));
}

function folderToWrite(root: string, { force, cwd = root }: InitOptions): string {
  const folder = nearestFolder(root, cwd, (dir) => hasRepoConfig(dir) || isPackage(dir));
  if (force || !hasRepoConfig(join(root, folder))) return folder;
  const path = join(root, folder, REPO_CONFIG);
  throw new Failure("FILE_EXISTS", `${path} already exists. Edit it, or replace it with \`steadyhand init --force\`.`);
}

/**
 * Writes it in the package that `cwd` is in, or else at the root. `config` is what the new file says, and `chosen` are
 * the offered checks that it gets. Throws FILE_EXISTS rather than replace one, unless forced.
 */
export function initRepoConfig(
  root: string,
  options: InitOptions,
  chosen: string[] = [],
): { path: string; config: Written } {
  const folder = folderToWrite(root, options);
  const path = join(root, folder, REPO_CONFIG);
  const setup = detectSetup(root, folder);
  const copy = foldersUpFrom(folder)
    .map((above) => join(above, ".env"))
    .filter((name) => isIgnoredFile(root, name))
    .map((name) => relative(join(root, folder), join(root, name)));
  const checks = [...detectChecks(root, folder), ...chosen];
  const others = detectOtherChecks(root, folder).filter((command) => !chosen.includes(command));
  writeFileAtomic.sync(path, render(setup, copy, checks, others));
  return { path, config: { ...(setup && { setup }), copy, checks, guard: [] } };
}

function render(setup: string | null, copy: string[], checks: string[], others: string[]): string {
  const list = (items: string[]): string => `[${items.map((item) => JSON.stringify(item)).join(", ")}]`;
  const offer = others.length > 0 ? `\n  // You could add: ${list(others).slice(1, -1)}` : "";
  return `{
  // Runs in each new checkout. Without it, steadyhand detects the command from each commit's lock file.
  ${setup ? `"setup": ${JSON.stringify(setup)},` : '// "setup": "./install-dependencies.sh",'}

  // Ignored files that a checkout needs, such as ".env". Agents can read them.
  "copy": ${list(copy)},

  // Commands that must pass for every goal. They run with \`sh -c\` in this folder of a clean checkout.${offer}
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
