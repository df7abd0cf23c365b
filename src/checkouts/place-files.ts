// Has git give a checkout the files of a commit, by way of the checkout's private index.

import { Failure, hasCode } from "../core/errors.ts";
import { convertingWithin, type Filters, filterComplaint, isAttributesFile } from "../git/filters/filters.ts";
import { AS_BYTES, fields, type Git, hasTimedOut, terminated } from "../git/git.ts";
import type { EntryChange } from "../git/raw-diff.ts";

/** Git compares each named path with each other, so many are slower than the whole commit. */
const MOST_NAMED_PATHS = 200;

/** Works from any state of the index and the files. */
export async function placeAll(git: Git, commit: string, filters: Filters, filterMs?: number): Promise<void> {
  const converting = convertingWithin(filters, filterMs);
  const config = [...(converting.config ?? []), "checkout.workers=0"];
  try {
    await git(["read-tree", "--reset", "-u", commit], { ...converting, config });
  } catch (error) {
    if (hasTimedOut(error)) {
      throw new Failure("SETUP_FAILED", `A git filter did not give the files' content within \`limits.checkSeconds\`.`);
    }
    const path = hasCode(error, "GIT_FAILED") && /^fatal: (.+): smudge filter (\S+) failed$/m.exec(error.message);
    if (!path) throw error;
    throw new Failure(
      "SETUP_FAILED",
      `The git filter ${path[2]} cannot give the content of ${path[1]}: ${filterComplaint(error.message)}`,
    );
  }
}

/**
 * What must be written for a commit without filters that differs from the index by `changes`: those paths, and each file
 * whose times have changed. Null where only `placeAll` will do.
 */
export async function pathsToPlace(git: Git, changes: readonly EntryChange[]): Promise<string[] | null> {
  // `restore` does not delete before it writes, which matters where a folder or another letter case takes over a name.
  if (changes.length > MOST_NAMED_PATHS || changes.some(({ after }) => !after)) return null;
  const touched = fields(await git(["diff-files", "-z", "--name-only", "--ignore-submodules=dirty"], AS_BYTES));
  const paths = [...new Set([...changes.map(({ path }) => path), ...touched])];
  // It also takes attributes from the files as they are, and not from the commit.
  return paths.length > MOST_NAMED_PATHS || paths.some(isAttributesFile) ? null : paths;
}

/** In a large repository, this and `pathsToPlace` take half the time of `placeAll`. */
export async function placePaths(git: Git, commit: string, filters: Filters, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const { config = [], env } = filters.converting;
  const flags = ["--staged", "--worktree", "--overlay", "--pathspec-from-file=-", "--pathspec-file-nul"];
  await git(["restore", `--source=${commit}`, ...flags], {
    ...AS_BYTES,
    input: terminated(paths),
    config: [...config, "core.preloadIndex=false"],
    env: { ...env, GIT_LITERAL_PATHSPECS: "1" },
  });
}

/**
 * Git cannot trust the times of a file that is from the same second as the index, and reads it at every look. Written
 * again later, the index vouches for those that are still unchanged.
 */
export async function rewriteIndex(git: Git, filters: Filters): Promise<void> {
  await git(["update-index", "--force-write-index"], filters.converting);
}
