// Reads the `.git` of an owner's checkout: what it staged, and what it left in stashes or on other branches. If the
// owner broke or deleted that repository, all of these are empty.

import { realpath } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import { asBytes } from "../../git/bytes.ts";
import { AS_BYTES, bindGit, type Git, line, pairs } from "../../git/git.ts";
import type { Mirror } from "../../git/mirror.ts";
import { type EntryChange, parseRawDiff, RAW_DIFF } from "../../git/raw-diff.ts";
import { listIfThere, lstatOrNull, readIfThere } from "../../system/files.ts";

/** The branch that a checkout is on. */
export const WORK_BRANCH = "work";
/** Where `--autostash` names its stash until the merge or rebase is over. */
const AUTOSTASHES = ["MERGE_AUTOSTASH", "rebase-merge/autostash", "rebase-apply/autostash"];

/** Work in a stash, or on a branch that is not checked out. */
export interface SetAside {
  /** Safe as a file's name. */
  name: string;
  changes: EntryChange[];
  patch(): Promise<Buffer>;
}

function ownersGit({ holder, path: mirror }: Mirror, root: string): Git {
  const env = { GIT_DIR: join(root, ".git"), GIT_ALTERNATE_OBJECT_DIRECTORIES: join(mirror, "objects") };
  return bindGit({ cwd: root, holder, env, allow: [1, 128], ...AS_BYTES });
}

/** How the owner's index differs from `base`, and the paths that it has in the middle of a merge. */
export async function readStaged(
  mirror: Mirror,
  root: string,
  base: string,
): Promise<{ staged: EntryChange[]; unmerged: string[] }> {
  if (!lstatOrNull(join(root, ".git/index"))?.isFile()) return { staged: [], unmerged: [] };
  const args = ["diff-index", "--cached", ...RAW_DIFF, base, "--"];
  const listed = await ownersGit(mirror, root)(args);
  // A repository that the owner made anew never had the base's files, so it has removed none.
  const isAsPlaced = lstatOrNull(join(root, ".git/objects/info/alternates")) !== null;
  return {
    staged: parseRawDiff(listed).filter(({ after }) => after || isAsPlaced),
    unmerged: pairs(listed).flatMap(([row, path]) => (row.endsWith("U") ? path : [])),
  };
}

export async function readSetAside(mirror: Mirror, root: string): Promise<SetAside[]> {
  if (await hasOneBranch(join(root, ".git"))) return [];
  const git = ownersGit(mirror, root);
  const linesOf = async (args: string[]): Promise<string[]> => line(await git(args)).match(/.+/g) ?? [];
  const format = "--format=%(objectname) %(refname:lstrip=2)";
  const branches = await linesOf(["for-each-ref", "--no-merged=HEAD", format, "refs/heads"]);
  const automatic = await Promise.all(AUTOSTASHES.map((name) => readIfThere(join(root, ".git", name))));
  const stashes = [
    ...(await linesOf(["rev-list", "--walk-reflogs", "refs/stash", "--"])),
    ...automatic.flatMap((text) => text?.match(/^[0-9a-f]+/) ?? []),
  ];
  const rangeOfBranch = async (row: string): Promise<{ name: string; range: string[] }> => {
    const [tip = "", name = ""] = row.split(" ");
    // All of a branch that shares no history with HEAD is new, so it is compared with the empty tree.
    const fork =
      line(await git(["merge-base", "HEAD", tip])) || line(await git(["hash-object", "-t", "tree", "/dev/null"]));
    return { name: `branch-${name.replace(/[^\w.-]/g, "-")}-${tip.slice(0, 8)}`, range: [fork, tip] };
  };
  const ranges = [
    ...(await Promise.all(branches.map(rangeOfBranch))),
    // A stash's third parent, if it has one, holds the files that were untracked.
    ...stashes.flatMap((stash, number) => [
      { name: `stash-${number}`, range: [`${stash}^1`, stash] },
      { name: `stash-${number}-untracked`, range: ["--root", "--no-commit-id", `${stash}^3`] },
    ]),
  ];
  const found: SetAside[] = [];
  for (const { name, range } of ranges) {
    const changes = parseRawDiff(await git(["diff-tree", "-r", ...RAW_DIFF, ...range, "--"]));
    const patch = async (): Promise<Buffer> =>
      Buffer.from((await git(["diff-tree", "-r", "--binary", ...range, "--"])).stdout, "latin1");
    if (changes.length > 0) found.push({ name, changes, patch });
  }
  return found;
}

/** The worktrees that the owner made inside the checkout, whether or not a rule ignores them. Paths are bytes. */
export async function readWorktrees(root: string): Promise<string[]> {
  const records = join(root, ".git/worktrees");
  const paths: string[] = [];
  for (const name of lstatOrNull(records)?.isDirectory() ? await listIfThere(records) : []) {
    const link = (await readIfThere(join(records, name, "gitdir")))?.trimEnd() ?? "";
    const path = relative(await realpath(root), dirname(resolve(records, name, link)));
    if (link && path && !path.startsWith("../") && lstatOrNull(join(root, path, ".git"))?.isFile())
      paths.push(asBytes(path));
  }
  return paths;
}

/** Saves two git processes in the usual case. */
async function hasOneBranch(gitDir: string): Promise<boolean> {
  if (["refs/stash", "packed-refs", ...AUTOSTASHES].some((name) => lstatOrNull(join(gitDir, name)))) return false;
  const head = await readIfThere(join(gitDir, "HEAD"));
  if (head === null) return true;
  const branches = await listIfThere(join(gitDir, "refs/heads"));
  return head === `ref: refs/heads/${WORK_BRANCH}\n` && branches.every((name) => name === WORK_BRANCH);
}
