// A shared repository as this machine has it. A plan knows only the path on the machine that made it.

import { join, resolve } from "node:path";
import { Failure } from "../core/errors.ts";
import type { Repository } from "../core/plan/state.ts";
import { signsCommits } from "../git/commit.ts";
import { writeGitDir } from "../git/git-dir.ts";
import type { Mirror } from "../git/mirror.ts";
import { openMirror } from "../git/open-mirror.ts";
import { findHooks, hooksIn } from "../git/repository/hooks.ts";
import { findRepository, userGit } from "../git/repository/read.ts";
import { readUserSettings } from "../git/repository/user-settings.ts";
import { createWhole, lstatOrNull } from "../system/files.ts";
import { copyFiles } from "./copy.ts";

/**
 * `repo` with the path of a clone here, which is where `copy` files and submodules come from: the first of `clones`,
 * the plan's own path and the current folder that has the same origin. With none, an empty one stands in.
 */
export async function repositoryHere(
  home: string,
  repo: Repository,
  clones: readonly string[] = [],
): Promise<Repository> {
  const url = repo.origin;
  if (url === undefined) return repo;
  for (const path of [...clones, repo.path, process.cwd()].filter(lstatOrNull)) {
    const found = await findRepository(path).catch(() => null);
    if (found?.id === repo.id) return { ...repo, path: found.path };
  }
  const path = standInPath(home, repo);
  if (!lstatOrNull(path))
    await createWhole(path, (draft) => writeGitDir(join(draft, ".git"), "", "unborn", { 'remote "origin"': { url } }));
  return { ...repo, path };
}

export function standInPath(home: string, { id }: Repository): string {
  return resolve(home, "repos", `${id}.empty`);
}

/** For a reader: the mirror, with these commits in it wherever they were made. */
export async function mirrorWith(home: string, repo: Repository, commits: readonly string[]): Promise<Mirror> {
  const mirror = openMirror(home, await repositoryHere(home, repo), "none");
  await mirror.obtain(commits);
  return mirror;
}

/** Adds what a worker must match: the `copy` patterns that name a file on this machine, its signing and its hooks. */
export async function withNeeds(repo: Repository, { copy }: { copy: string[] }): Promise<Repository> {
  if (repo.origin === undefined) return repo;
  const found = await Promise.all(copy.map((pattern) => copyFiles(repo.path, [pattern])));
  const settings = await readUserSettings(userGit(repo.path), repo.path);
  const hooks = findHooks(settings);
  return {
    ...repo,
    needs: copy.filter((_, index) => found[index]?.length),
    ...(signsCommits(settings) && { signs: true }),
    ...(hooks && hooksIn(hooks.folder).length > 0 && { hasHooks: true }),
  };
}

/** For what needs a checkout of the user's own. Throws NO_REPOSITORY if this machine has none. */
export async function cloneHere(home: string, repo: Repository, clones?: readonly string[]): Promise<string> {
  const { path } = await repositoryHere(home, repo, clones);
  if (path !== standInPath(home, repo)) return path;
  throw new Failure(
    "NO_REPOSITORY",
    `This machine has no clone of ${repo.origin}. Make one, and name it with \`--clone\`.`,
  );
}
