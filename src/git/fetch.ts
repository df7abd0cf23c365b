// Copies a commit's objects from one repository to another, and changes nothing else in either.

import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { lstatOrNull, readIfThere } from "../system/files.ts";
import { type Git, line } from "./git.ts";

const FETCH = [
  "fetch",
  "--quiet",
  "--no-tags",
  "--no-prune",
  "--no-write-fetch-head",
  "--no-recurse-submodules",
  "--no-auto-maintenance",
  "--no-write-commit-graph",
];
/** Version 2 of the protocol gives out a commit that no ref names. */
const FETCH_CONFIG = ["protocol.version=2", "protocol.file.allow=always", "fetch.fsckObjects=false"];

/** `source` is a path or a URL. No ref is written. */
export async function fetchObjects(into: Git, source: string, commit: string): Promise<void> {
  await into([...FETCH, "--", source, commit], {
    asUser: true,
    config: FETCH_CONFIG,
    env: { GIT_NO_LAZY_FETCH: "0" }, // a sparse, partial clone has yet to get some files of its own HEAD
  });
}

const commonDirs = new WeakMap<Git, string>();

/** The folder that all worktrees of a repository share. Git is asked again only once that has gone. */
export async function commonDirOf(git: Git): Promise<string> {
  const known = commonDirs.get(git);
  if (known && lstatOrNull(join(known, "objects"))) return known;
  const found = line(await git(["rev-parse", "--path-format=absolute", "--git-common-dir"]));
  commonDirs.set(git, found);
  return found;
}

/**
 * Tells the mirror, before a fetch, where the history that `source` can give ends: at a shallow clone's own boundary,
 * and in a partial clone, which lacks older files, at `commit` if one is given. Git would record that itself, but under a lock file.
 */
export async function markHistoryEnds(
  mirror: Git,
  mirrorPath: string,
  source: Git,
  commit: string | null,
): Promise<void> {
  const [sourceDir, promisors] = await Promise.all([
    commonDirOf(source),
    source(["config", "--get-regexp", "^(remote\\..*\\.promisor|extensions\\.partialclone)$"], { allow: [1] }),
  ]);
  const ends = await historyEnds(sourceDir);
  if (commit && promisors.code === 0 && (await mirror(["cat-file", "-e", commit], { allow: [1] })).code !== 0)
    ends.push(commit);
  const known = new Set(await historyEnds(mirrorPath));
  const added = ends.filter((end) => !known.has(end));
  if (added.length > 0) await appendFile(join(mirrorPath, "shallow"), `${added.join("\n")}\n`, { flush: true });
}

async function historyEnds(gitDir: string): Promise<string[]> {
  return (await readIfThere(join(gitDir, "shallow")))?.match(/\w+/g) ?? [];
}
