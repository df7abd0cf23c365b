// Moves the user's branch, index and files forward to a commit: all of them, or none.
//
// `git merge` writes each file in place, and stops where a filter or the disk fails. So git writes the new files and
// the new index aside, and only renames touch the checkout.

import { copyFile, cp, mkdir, rename } from "node:fs/promises";
import { join } from "node:path";
import { hasCode, messageOf } from "../core/errors.ts";
import { fileAt, lookBelow } from "../git/bytes.ts";
import { type NewEntry, setEntries, updateIndex } from "../git/entries.ts";
import { bindGit, fields, type Git } from "../git/git.ts";
import { userGit } from "../git/repository/read.ts";
import { foldersAbove, readIfThere } from "../system/files.ts";
import { endStrays } from "../system/processes.ts";
import type { CheckContext } from "../worker/checks/check-tools.ts";
import { makeMoves, planMoves } from "./file-moves.ts";
import { type MergeJournal, settleOrExplain, withJournal } from "./merge-journal.ts";
import { type Incoming, mergeBlocked, type Position, requireClearWay, requirePosition } from "./users-checkout.ts";

export interface Advance {
  root: string;
  from: Position;
  commit: string;
  incoming: Incoming[];
}

type Merger = Pick<CheckContext, "home" | "holder" | "signal">;

/** An index that is moved must be one whole file. The user's git splits or thins it again when it next writes it. */
const CONFIG = ["core.splitIndex=false", "index.sparse=false", "submodule.recurse=false"];
/**
 * Goes before each filter's command. A filter expects to run in the user's checkout, where its script and settings
 * are. With its errors in a file, one that outlives git does not keep us waiting for git's output to end.
 */
const FILTER_PREFIX =
  'exec 2>>"$STEADYHAND_FILTER_LOG"; export GIT_WORK_TREE="$STEADYHAND_FILTER_ROOT"; cd "$GIT_WORK_TREE" || exit; ';
const FILTER_WORDS_SHOWN = 2000;

/** Returns warnings. Rejects with MERGE_BLOCKED, and has then changed nothing, unless its message says so. */
export function advanceCheckout(merger: Merger, wanted: Advance): Promise<string[]> {
  const { home, holder, signal } = merger;
  return withJournal(home, wanted.root, async (journal) => {
    const filterLog = join(journal.folder, "filters.log");
    const stop = (): void => void endStrays(holder);
    const warnings: string[] = [];
    let failure: unknown;
    signal.addEventListener("abort", stop);
    try {
      await journal.begin();
      const git = await gitWithFilters(merger, wanted.root, filterLog);
      const complaints = await writeFreshFiles(git, journal, wanted);
      if (complaints) warnings.push(`Git said, as it wrote the files:\n${complaints}`);
      await swap(git, journal, wanted, merger);
    } catch (error) {
      const filterWords = ((await readIfThere(filterLog)) ?? "").slice(-FILTER_WORDS_SHOWN);
      const why = `Your files and index are as they were. Mend this, and merge again:\n${filterWords}${messageOf(error)}`;
      failure = hasCode(error, "MERGE_BLOCKED") ? error : mergeBlocked(why);
    } finally {
      signal.removeEventListener("abort", stop);
    }
    if ((await settleOrExplain(journal)) !== "merged")
      throw failure ?? mergeBlocked("HEAD moved meanwhile. Merge again.");
    return warnings;
  });
}

async function gitWithFilters({ holder, signal }: Merger, root: string, log: string): Promise<Git> {
  const args = ["config", "-z", "--get-regexp", "^filter\\..*\\.(clean|smudge|process)$"];
  const filters = fields(await userGit(root)(args, { allow: [1] })).map((row) =>
    row.replace(/\n(.*)/s, (_, command: string) => `=${command && FILTER_PREFIX + command}`),
  );
  const env = { STEADYHAND_FILTER_LOG: log, STEADYHAND_FILTER_ROOT: root };
  const git = bindGit({ cwd: root, asUser: true, holder, config: [...CONFIG, ...filters], env });
  return async (command, options) => {
    signal.throwIfAborted();
    return git(command, options);
  };
}

/**
 * Has git make the same change in an empty work tree, where it writes just the files that change, as it would in the
 * user's: through their filters, and none outside a sparse checkout. Returns what git complained of.
 */
async function writeFreshFiles(
  git: Git,
  journal: MergeJournal,
  { root, from, commit, incoming }: Advance,
): Promise<string> {
  const { fresh } = journal.files;
  const changed = new Set(incoming.map(({ bytes }) => bytes));
  const folders = foldersAbove(incoming.filter(({ status }) => status !== "D").map(({ bytes }) => bytes));
  // Git also follows a `.gitattributes` that is not tracked.
  for (const folder of ["", ...[...folders].map((each) => `${each}/`)]) {
    const path = `${folder}.gitattributes`;
    if (changed.has(path) || !lookBelow(root, path)?.isFile()) continue;
    await mkdir(fileAt(fresh, folder), { recursive: true });
    await copyFile(fileAt(root, path), fileAt(fresh, path));
  }
  const env = { GIT_DIR: journal.gitDir, GIT_WORK_TREE: fresh, GIT_INDEX_FILE: join(journal.folder, "fresh-index") };
  await git(["read-tree", from.head], { cwd: fresh, env });
  return (await git(["read-tree", "-m", "-u", from.head, commit], { cwd: fresh, env })).stderr;
}

async function swap(git: Git, journal: MergeJournal, wanted: Advance, { holder, signal }: Merger): Promise<void> {
  const { root, from, commit, incoming } = wanted;
  await journal.lockIndex();
  // Checks and filters take a while, and the user may have gone on working.
  await requirePosition(root, from);
  const equal = await requireClearWay(git, root, incoming, commit);
  const changes = incoming.filter(({ path }) => !equal.has(path));
  const deleted = changes.filter(({ status }) => status === "D").map(({ bytes }) => bytes);
  // Planned before git looks at the files once more, so that an edit at any time is noticed by one of the two.
  const intent = { from, commit, deleted, moves: planMoves(journal.files, changes) };

  const newIndex = join(journal.folder, "new-index");
  const inNewIndex: Git = (args, options) => git(args, { ...options, env: { GIT_INDEX_FILE: newIndex } });
  const refresh = (): Promise<unknown> => inNewIndex(["update-index", "-q", "--refresh"], { allow: [1] });
  // The index's own time tells git which of the times in it to distrust.
  for (const copy of [journal.oldIndex, newIndex]) await cp(journal.index, copy, { preserveTimestamps: true });
  const alreadyThere = incoming
    .filter(({ path }) => equal.has(path))
    .map(({ bytes, after }): NewEntry => [bytes, after]);
  await setEntries(inNewIndex, commit, alreadyThere);
  await refresh();
  await inNewIndex(["read-tree", "-m", from.head, commit]);
  const written = changes.filter(({ status }) => status !== "D").map(({ bytes }) => bytes);
  const outsideSparse = written.filter((bytes) => !lookBelow(journal.files.fresh, bytes));
  await updateIndex(inNewIndex, ["--skip-worktree", "--stdin"], outsideSparse);

  await journal.write(intent);
  await makeMoves(journal.files, intent.moves);
  await refresh().catch(() => {}); // it only spares the user's next git from reading the new files
  signal.throwIfAborted();
  await rename(newIndex, journal.index);
  await journal.moveBranch(intent, holder);
}
