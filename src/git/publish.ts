// Moves the plan's branch in the user's repository: the only write that steadyhand makes there.

import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileNameFor, listIfThere, lstatOrNull, readIfThere } from "../system/files.ts";
import { commonDirOf, fetchObjects } from "./fetch.ts";
import { fields, type Git, gitFailure } from "./git.ts";
import { listBranches, namesClash } from "./repository/read.ts";

export type Published = "moved" | "checked_out" | "foreign";

export interface Move {
  branch: string;
  commit: string;
  /** The base and every landed commit, in order. Empty if we have not created the branch yet. */
  ours: string[];
  /** Where we last put it. */
  at?: string | null;
  /** Asked just before the branch is touched. Rejects if the caller has lost the right to. */
  confirm?(): Promise<void>;
}

const ATTEMPTS = 3;
/** How long git waits for a lock that a live process is about to give up. */
const LOCK_WAIT_MS = 1000;
/** The longest time between our writing the marker file and git taking the lock. */
const NOTE_TO_LOCK_MS = 5000;

export async function publishBranch(user: Git, mirrorPath: string, move: Move): Promise<Published> {
  const { branch, commit } = move;
  const gitDir = await commonDirOf(user);
  // This marker file exists while we move the branch. If it stays, that move was killed.
  const note = join(mirrorPath, `moving-${fileNameFor(branch)}`);
  for (let attempt = 1; ; attempt++) {
    const branches = await listBranches(user);
    const tip = branches.get(branch);
    const settled = resultWithoutMove(branches, move);
    if (settled) return settled;
    if (attempt === 1) await fetchObjects(user, mirrorPath, commit);
    if (await isCheckedOut(user, gitDir, branch)) return "checked_out";

    await move.confirm?.();
    const killedAt = lstatOrNull(note)?.mtimeMs;
    if (killedAt === undefined) await writeFile(note, branch, { flush: true });
    const args = ["update-ref", "--no-deref", "-m", "steadyhand", `refs/heads/${branch}`, commit, tip ?? ""];
    const swap = await user(args, { allow: [1, 128], config: [`core.filesRefLockTimeout=${LOCK_WAIT_MS}`] });
    if (swap.code !== 0) await clearOwnLock(join(gitDir, "refs/heads", `${branch}.lock`), move, killedAt);
    await rm(note, { force: true });
    if (swap.code === 0) return "moved";
    if (attempt === ATTEMPTS) throw gitFailure(args, gitDir, swap.stderr);
  }
}

/** The result if the branch need not or must not be moved. Null if it is ours to move. */
export function resultWithoutMove(branches: Map<string, string>, { branch, commit, ours }: Move): Published | null {
  const tip = branches.get(branch);
  if (tip === commit) return "moved";
  if (tip === undefined) return [...branches.keys()].some((name) => namesClash(name, branch)) ? "foreign" : null;
  if (!ours.includes(tip)) return "foreign";
  return ours.includes(commit) && ours.indexOf(tip) > ours.indexOf(commit) ? "moved" : null;
}

/** A rebase or a bisection detaches HEAD, and comes back to its branch in the end. */
async function isCheckedOut(user: Git, gitDir: string, branch: string): Promise<boolean> {
  const ref = `refs/heads/${branch}`;
  if (fields(await user(["worktree", "list", "--porcelain", "-z"])).includes(`branch ${ref}`)) return true;
  const linked = (await listIfThere(join(gitDir, "worktrees"))).map((name) => join(gitDir, "worktrees", name));
  const files = [gitDir, ...linked].flatMap((folder) =>
    ["rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"].map((file) => join(folder, file)),
  );
  return (await Promise.all(files.map(readIfThere))).some((text) => text === `${ref}\n` || text === `${branch}\n`);
}

/** A lock is ours if it holds a commit that we landed, or is empty and as old as a move of ours that was killed. */
async function clearOwnLock(lock: string, { commit, ours }: Move, killedAt: number | undefined): Promise<void> {
  const stats = lstatOrNull(lock);
  const held = (await readIfThere(lock))?.trim();
  if (!stats || held === undefined) return;
  const delay = stats.mtimeMs - (killedAt ?? Number.POSITIVE_INFINITY);
  const isOurs = held === "" ? delay >= 0 && delay < NOTE_TO_LOCK_MS : [commit, ...ours.slice(1)].includes(held);
  if (isOurs) await rm(lock, { force: true });
}
