// What a merge keeps in the user's repository while it changes their checkout, and how that is cleared up.
//
// A merge takes git's lock on the index, writes down its moves, makes them, replaces the index, and moves the branch.
// Until the branch has moved, `settle` takes all of that back: after a failure at once, after a kill in the next merge.

import { constants } from "node:fs";
import { copyFile, link, mkdir, rename, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import writeFileAtomic from "write-file-atomic";
import { Failure, messageOf } from "../core/errors.ts";
import { AS_BYTES, fields, line } from "../git/git.ts";
import { userGit } from "../git/repository/read.ts";
import { fileNameFor, lstatOrNull, readIfThere, remove } from "../system/files.ts";
import { tryLock } from "../system/lock.ts";
import { type Move, type MoveFolders, removeEmptied, renameFoldersByCase, undoMoves } from "./file-moves.ts";
import { mergeBlocked, type Position } from "./users-checkout.ts";

export interface Intent {
  from: Position;
  commit: string;
  moves: Move[];
  deleted: string[];
}

/** What became of a merge that had begun to change the checkout. Null if there was none. */
export type Recovery = "merged" | "undone" | null;

/** The text of our `index.lock`, by which it is told from one of git's. */
const LOCK_TEXT = "steadyhand merge holds this lock. If that was cut short, run it again.\n";
/** A git that is alive holds the lock of a ref for much less. */
const REF_LOCK_MS = 1000;

export class MergeJournal {
  readonly gitDir: string;
  /** In the git folder, for all but the files. */
  readonly folder: string;
  readonly files: MoveFolders;
  readonly index: string;
  /** A copy of the index from before the merge. */
  readonly oldIndex: string;
  readonly #filesFolder: string;
  readonly #indexLock: string;
  readonly #intentFile: string;
  /** A marker file that exists while git moves the branch. */
  readonly #movingFile: string;

  constructor(root: string, gitDir: string) {
    this.gitDir = gitDir;
    this.folder = join(gitDir, "steadyhand-merge");
    // A rename cannot cross file systems, and the git folder of a linked worktree may be on another.
    const near = gitDir === join(root, ".git") && lstatOrNull(gitDir)?.dev === lstatOrNull(root)?.dev;
    this.#filesFolder = near ? join(this.folder, "files") : join(root, ".steadyhand-merge");
    this.files = { root, fresh: join(this.#filesFolder, "fresh"), replaced: join(this.#filesFolder, "replaced") };
    this.index = join(gitDir, "index");
    this.oldIndex = join(this.folder, "old-index");
    this.#indexLock = `${this.index}.lock`;
    this.#intentFile = join(this.folder, "intent.json");
    this.#movingFile = join(this.folder, "moving");
  }

  async begin(): Promise<void> {
    if (lstatOrNull(this.#filesFolder))
      throw mergeBlocked(`${this.#filesFolder} is in the way. Move it, and merge again.`);
    await mkdir(this.folder);
    for (const folder of [this.files.fresh, this.files.replaced]) await mkdir(folder, { recursive: true });
    await writeFile(join(this.#filesFolder, ".gitignore"), "*\n");
  }

  /** Keeps every git from writing the index until `settle`. */
  async lockIndex(): Promise<void> {
    const draft = join(this.folder, "lock");
    await remove(draft);
    await writeFile(draft, LOCK_TEXT);
    try {
      // A hard link appears with its content in one step. Not every file system has them.
      await link(draft, this.#indexLock).catch(() => copyFile(draft, this.#indexLock, constants.COPYFILE_EXCL));
    } catch (error) {
      throw (error as NodeJS.ErrnoException).code === "EEXIST" ? lockedBy(this.#indexLock) : error;
    }
  }

  write(intent: Intent): Promise<void> {
    return writeFileAtomic(this.#intentFile, JSON.stringify(intent));
  }

  /** The step that makes the merge count. */
  async moveBranch({ from, commit }: Intent, holder: string): Promise<void> {
    const taken = (await this.#refLocks(from)).find((path) => lstatOrNull(path));
    if (taken) throw lockedBy(taken);
    await writeFile(this.#movingFile, "");
    const args = ["update-ref", "-m", "steadyhand merge: Fast-forward", "--stdin"];
    const input = `update refs/heads/${from.branch} ${commit} ${from.head}\nupdate ORIG_HEAD ${from.head}\n`;
    const { code, stderr } = await userGit(this.files.root, holder)(args, { input, allow: [1, 128] });
    await remove(this.#movingFile);
    if (code !== 0) throw mergeBlocked(`Git refused, in ${this.files.root}:\n${stderr}`);
  }

  /** Leaves the checkout merged or as it was, and nothing of ours in it. Can be repeated after a kill. */
  async settle(): Promise<Recovery> {
    if (!lstatOrNull(this.folder)) return null;
    const text = await readIfThere(this.#intentFile);
    const recovery = text === null ? null : await this.#finishOrUndo(JSON.parse(text) as Intent);
    await remove(this.#intentFile);
    if (await this.#holdsIndex()) await remove(this.#indexLock);
    // What cannot be deleted now is in nobody's way, and the next merge tries again.
    await remove(this.#filesFolder)
      .then(() => remove(this.folder))
      .catch(() => {});
    return recovery;
  }

  async #finishOrUndo(intent: Intent): Promise<Recovery> {
    const { from, commit, moves, deleted } = intent;
    const { root, replaced } = this.files;
    const git = userGit(root);
    await this.#removeDeadRefLocks(intent);
    const head = line(await git(["rev-parse", "--quiet", "--verify", "HEAD"], { allow: [1] }));
    if (head && (await git(["merge-base", "--is-ancestor", commit, head], { allow: [1, 128] })).code === 0) {
      await removeEmptied(root, deleted);
      await renameFoldersByCase(root, deleted, moves);
      return "merged";
    }
    // Without the files that were replaced, as after a `git clean`, the new ones are better than none.
    if (!lstatOrNull(replaced)) return null;
    if (!(await this.#holdsIndex())) {
      await remove(this.oldIndex); // the user has deleted the lock, and may have staged something since
      await this.lockIndex();
    }
    if (head === from.head && lstatOrNull(this.oldIndex)) await rename(this.oldIndex, this.index);
    // What the user has staged or committed since is theirs now.
    const args = ["diff-index", "--cached", "--name-only", "-z", "--no-renames", from.head, "--"];
    await undoMoves(this.files, moves, new Set(fields(await git(args, AS_BYTES))));
    return "undone";
  }

  async #holdsIndex(): Promise<boolean> {
    return (await readIfThere(this.#indexLock)) === LOCK_TEXT;
  }

  /** A git that is killed while it moves the branch leaves its locks, each empty or with the commit that it was given. */
  async #removeDeadRefLocks({ from, commit }: Intent): Promise<void> {
    if (!lstatOrNull(this.#movingFile)) return;
    const found = (await this.#refLocks(from)).flatMap((path) =>
      lstatOrNull(path) ? { path, made: lstatOrNull(path)?.ctimeMs } : [],
    );
    if (found.length > 0) await sleep(REF_LOCK_MS);
    for (const { path, made } of found) {
      const text = (await readIfThere(path))?.trim() ?? "";
      if (lstatOrNull(path)?.ctimeMs === made && ["", commit, from.head].includes(text)) await remove(path);
    }
    await remove(this.#movingFile);
  }

  async #refLocks({ branch }: Position): Promise<string[]> {
    const common = line(await userGit(this.files.root)(["rev-parse", "--git-common-dir"]));
    const branchFile = resolve(this.files.root, common, "refs/heads", branch);
    const refs = [branchFile, join(this.gitDir, "HEAD"), join(this.gitDir, "ORIG_HEAD")];
    return refs.map((ref) => `${ref}.lock`);
  }
}

function lockedBy(path: string): Failure {
  return mergeBlocked(
    `Another git seems to be at work, since ${path} exists. If none is, delete that file. Then merge again.`,
  );
}

/** Runs `work` as the only merge in this checkout, after any earlier one is cleared up. */
export async function withJournal<T>(
  home: string,
  root: string,
  work: (journal: MergeJournal, earlier: Recovery) => Promise<T>,
): Promise<T> {
  const gitDir = line(await userGit(root)(["rev-parse", "--absolute-git-dir"]));
  const lock = tryLock(join(home, "locks", `merge-${fileNameFor(gitDir)}`));
  if (!lock) throw mergeBlocked(`Another merge is under way in ${root}. Let it end, and merge again.`);
  try {
    const journal = new MergeJournal(root, gitDir);
    return await work(journal, await settleOrExplain(journal));
  } finally {
    lock.release();
  }
}

export function recoverMerge(home: string, root: string): Promise<Recovery> {
  return withJournal(home, root, async (_journal, earlier) => earlier);
}

export function settleOrExplain(journal: MergeJournal): Promise<Recovery> {
  return journal.settle().catch((cause: unknown) => {
    const why = messageOf(cause).replace("Nothing was merged. ", "");
    throw new Failure(
      "MERGE_BLOCKED",
      `A merge stopped part of the way in ${journal.files.root}, and could not be cleared up: ${why}\n` +
        "Some files may have changed, and nothing is lost. Mend the cause, and merge again.",
      { cause },
    );
  });
}
