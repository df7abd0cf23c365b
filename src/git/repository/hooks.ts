// Finds the hooks that the user's own `git commit` would run.

import { accessSync, constants, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { HOOK_NAMES, type HookName } from "../../core/plan/state.ts";
import { isWithin } from "../../system/files.ts";
import { expandHome } from "../../system/home.ts";
import { realPath } from "../../system/real-path.ts";
import type { UserSettings } from "./user-settings.ts";

export interface UserHooks {
  /** Of the user's work tree. */
  root: string;
  /** Where the user's git looks. */
  folder: string;
  /** In the git folder; among the project's files, of which each checkout has its own; or outside the repository. */
  place: "git" | "project" | "outside";
}

/** Null where there can be none. Starts no process. */
export function findHooks({ root, gitDir, all }: UserSettings): UserHooks | null {
  // The last one is our own, which keeps hooks out of every git that steadyhand runs.
  const setting = all.filter(([key]) => key === "core.hookspath").at(-2)?.[1];
  if (setting === "") return null;
  const named = setting === undefined ? join(gitDir, "hooks") : resolve(root, expandHome(setting));
  const folder = isWithin(named, root) ? named : realPath(named);
  const isInGit = isWithin(folder, gitDir) || isWithin(folder, join(root, ".git"));
  const place = isInGit ? "git" : isWithin(folder, root) ? "project" : "outside";
  // A project's hooks may appear only with its setup, as husky's do.
  return place === "project" || hooksIn(folder).length > 0 ? { root, folder, place } : null;
}

export function hooksIn(folder: string): HookName[] {
  return HOOK_NAMES.filter((name) => {
    try {
      accessSync(join(folder, name), constants.X_OK);
      return statSync(join(folder, name)).isFile();
    } catch {
      return false;
    }
  });
}

/** The project's files and folders that are hooks, from its root. */
export function filesOfHooks({ root, folder, place }: UserHooks): string[] {
  // In `.husky/_` are only scripts that run those of `.husky`.
  const own = basename(folder) === "_" ? dirname(folder) : folder;
  const scripts = HOOK_NAMES.map((name) => (place === "project" ? join(folder, name) : realPath(join(folder, name))));
  return [...(place === "project" ? [own] : []), ...scripts]
    .map((path) => relative(root, path))
    .filter((path) => path !== "" && !/^\.(\.|git)\//.test(path));
}
