// The user's own checkout, as `merge` sees it: where it stands, and what is in the way. Nothing here changes it.

import { join } from "node:path";
import { Failure } from "../core/errors.ts";
import { count } from "../core/words.ts";
import { asBytes, asText } from "../git/bytes.ts";
import { withIndexOf } from "../git/entries.ts";
import { bindOptions, fields, type Git, line } from "../git/git.ts";
import { SUBMODULE_MODE } from "../git/listing.ts";
import { listEntryChanges, type TreeEntry } from "../git/raw-diff.ts";
import { currentBranch, userGit } from "../git/repository/read.ts";
import { pathsOnDisk } from "../git/spelling.ts";
import { lstatOrNull, parentsOf } from "../system/files.ts";

export interface Position {
  branch: string;
  head: string;
}

export interface Incoming {
  path: string;
  /** The path's bytes as latin1, since not every name is UTF-8. */
  bytes: string;
  /** Null if it is deleted. */
  after: TreeEntry | null;
  /** Added, deleted or modified. */
  status: "A" | "D" | "M";
  submodule: boolean;
  /** It was a file or a link before, and so neither absent nor a submodule. */
  wasFile: boolean;
}

/** By the file that git keeps while it lasts. */
const OPERATIONS = {
  "rebase-merge": "A rebase",
  "rebase-apply": "A rebase or `git am`",
  MERGE_HEAD: "A merge",
  CHERRY_PICK_HEAD: "A cherry-pick",
  REVERT_HEAD: "A revert",
  sequencer: "A cherry-pick or revert",
  BISECT_LOG: "A bisection",
};
const PATHS_SHOWN = 20;

export function mergeBlocked(why: string): Failure {
  return new Failure("MERGE_BLOCKED", `Nothing was merged. ${why}`);
}

export function listPaths(paths: string[]): string {
  const more = paths.length > PATHS_SHOWN ? [`and ${count(paths.length - PATHS_SHOWN, "other")}`] : [];
  return [...paths.slice(0, PATHS_SHOWN), ...more].map((path) => `  ${path}`).join("\n");
}

/** Null on a detached HEAD. */
/** Rejects with MERGE_BLOCKED unless the checkout is at rest on a branch. */
export async function positionOf(root: string): Promise<Position> {
  const git = userGit(root);
  const [gitDir, branch, head, unmerged] = await Promise.all([
    git(["rev-parse", "--absolute-git-dir"]),
    currentBranch(root),
    git(["rev-parse", "--quiet", "--verify", "HEAD^{commit}"], { allow: [1] }),
    git(["ls-files", "--unmerged"]),
  ]);
  const [, operation] = Object.entries(OPERATIONS).find(([file]) => lstatOrNull(join(line(gitDir), file))) ?? [];
  if (operation)
    throw mergeBlocked(`${operation} is in progress in ${root}. Finish or abort it; \`git status\` says how.`);
  if (unmerged.stdout) throw mergeBlocked(`${root} has unresolved conflicts. Resolve them; \`git status\` lists them.`);
  if (!branch)
    throw mergeBlocked(`HEAD is detached in ${root}. \`git switch\` to the branch that should get the work.`);
  if (head.code !== 0) throw mergeBlocked(`${branch} has no commit yet. \`git switch\` to a branch that has.`);
  return { branch, head: line(head) };
}

/** Rejects with MERGE_BLOCKED unless the checkout still stands at `from`. */
export async function requirePosition(root: string, from: Position): Promise<void> {
  const now = await positionOf(root);
  if (now.branch === from.branch && now.head === from.head) return;
  const what = now.branch === from.branch ? `${from.branch} moved` : `You switched to ${now.branch}`;
  throw mergeBlocked(`${what} while the merge was being checked. Merge again.`);
}

export async function incomingChanges(root: string, from: string, to: string): Promise<Incoming[]> {
  return (await listEntryChanges(userGit(root), from, to)).map(({ path: bytes, before, after }) => {
    const status = !before ? "A" : !after ? "D" : "M";
    const submodule = before?.mode === SUBMODULE_MODE || after?.mode === SUBMODULE_MODE;
    const wasFile = before !== null && before.mode !== SUBMODULE_MODE;
    return { path: asText(bytes), bytes, after, status, submodule, wasFile };
  });
}

/**
 * Rejects with MERGE_BLOCKED if the changes touch a file that is uncommitted, untracked or ignored. One that already
 * equals the result, as an attached session's work does, is not in the way. Returns the paths of those.
 */
export async function requireClearWay(git: Git, root: string, all: Incoming[], commit: string): Promise<Set<string>> {
  const args = ["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all"];
  const rows = fields(await git(args)).map((row) => ({
    state: row.slice(0, 2),
    path: row.slice(3).replace(/\/$/, ""),
  }));
  const equal = await alreadyThere(git, root, all, commit, rows);
  const uncommitted = rows.map(({ path }) => path).filter((path) => !equal.has(path));
  const incoming = all.filter(({ path }) => !equal.has(path));
  const touched = new Set(incoming.map(({ path }) => path));
  const folders = new Set(incoming.flatMap(({ path }) => parentsOf(path)));
  const deleted = new Set(incoming.filter(({ status }) => status === "D").map(({ path }) => path));
  const overlapping = uncommitted.filter(
    (path) => folders.has(path) || [...parentsOf(path), path].some((part) => touched.has(part)),
  );
  // The status leaves out ignored files, such as a `.env` that the plan began to track.
  const fileAs = fileFinder(root);
  const occupied = incoming
    .filter(({ status }) => status === "A")
    .flatMap(({ path }) => [...parentsOf(path), path].filter(fileAs).slice(0, 1))
    .filter((path) => !deleted.has(path) && !deleted.has(fileAs(path) ?? path));
  const inTheWay = [...new Set([...overlapping, ...occupied])].sort();
  if (inTheWay.length > 0) throw wouldOverwrite(root, inTheWay);
  return equal;
}

export function wouldOverwrite(root: string, paths: string[]): Failure {
  return mergeBlocked(
    `It would overwrite what you have not committed in ${root}:\n${listPaths(paths)}\n` +
      "Commit, stash or move that, and merge again.",
  );
}

/** A file that differs between HEAD, the index and the folder is left out: its staged version would be lost. */
async function alreadyThere(
  git: Git,
  root: string,
  incoming: Incoming[],
  commit: string,
  rows: { state: string; path: string }[],
): Promise<Set<string>> {
  const simple = new Set(rows.filter(({ state }) => state === "??" || state.includes(" ")).map(({ path }) => path));
  const fileAs = fileFinder(root);
  const removedButThere = rows.filter(({ state, path }) => state === "D " && fileAs(path) === path);
  const doubled = new Set(removedButThere.map(({ path }) => path));
  const candidates = incoming.filter(({ path, submodule }) => simple.has(path) && !doubled.has(path) && !submodule);
  if (candidates.length === 0) return new Set();
  return withIndexOf(bindOptions(git, { config: ["core.splitIndex=false"] }), commit, async (inIndex) => {
    await inIndex(["update-index", "-q", "--refresh"], { allow: [1] });
    const differing = new Set(fields(await inIndex(["diff-files", "-z", "--name-only"])));
    const same = candidates.filter(({ path, status }) =>
      status === "D" ? fileAs(path) !== path : !differing.has(path),
    );
    return new Set(same.map(({ path }) => path));
  });
}

/** Gives the path of the file that answers to a path, or null. The two differ only where case is folded. */
function fileFinder(root: string): (path: string) => string | null {
  const onDisk = pathsOnDisk(root);
  return (path) => {
    if (lstatOrNull(join(root, path))?.isDirectory() !== false) return null;
    const found = asText(onDisk(asBytes(path)));
    // Git may write accents in another way than the disk does.
    return found.normalize() === path.normalize() ? path : found;
  };
}
