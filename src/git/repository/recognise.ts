// Tells whether a repository is the one that some plans were made in, when its stamp cannot: it was moved to another
// file system or restored from a backup, or no stamp was recorded.

import { basename, dirname, join } from "node:path";
import type { Plan } from "../../core/plan/state.ts";
import { listIfThere } from "../../system/files.ts";
import { birthOf, isStillThere, type Location, readLocation, stampOf } from "./locations.ts";
import { discoverRepository, idOf, listBranches, userGit, type WorkTree } from "./read.ts";

/** What a plan or a chat says of its repository. A chat has no branch. */
export type Trace = Pick<Plan, "id" | "repo" | "base" | "createdAt"> & Partial<Pick<Plan, "branch">>;

/** The id under which some of `traces` know the repository of `tree`, or null if it is none of theirs. */
export async function recognise(home: string, tree: WorkTree, traces: Trace[]): Promise<string | null> {
  const ownId = idOf(tree.gitDir);
  for (const id of new Set([ownId, ...traces.map(({ repo }) => repo.id)])) {
    const own = traces.filter(({ repo }) => repo.id === id);
    if (own.length === 0) continue;
    const location = readLocation(home, id);
    const samePlace = location ? location.gitDir === tree.gitDir : id === ownId;
    const elsewhere = location ? await isNearby(location) : !samePlace && (await isWhereItWas(id, own));
    if (!elsewhere && (await bearsOut(tree, own, samePlace))) return id;
  }
  return null;
}

/** The original is in its place, or beside it under another name. No copy of it may then take its plans. */
async function isNearby(location: Location): Promise<boolean> {
  const { gitDir, stamp } = location;
  if (isStillThere(location)) return true;
  if (gitDir === null || stamp === null) return false;
  const parent = dirname(dirname(gitDir));
  return (await listIfThere(parent)).some((name) => stampOf(join(parent, name, basename(gitDir))) === stamp);
}

/** For a repository with no record, whose id is still made from its path. */
async function isWhereItWas(id: string, traces: Trace[]): Promise<boolean> {
  for (const path of new Set(traces.map(({ repo }) => repo.path))) {
    const tree = await discoverRepository(path).catch(() => null);
    if (tree && idOf(tree.gitDir) === id && (await bearsOut(tree, traces, true))) return true;
  }
  return false;
}

/** Looks for what a move keeps and `git clone` does not: a plan's branch, and the log of HEAD. */
async function bearsOut({ path, gitDir }: WorkTree, traces: Trace[], samePlace: boolean): Promise<boolean> {
  const born = Number(birthOf(gitDir)?.nanoseconds ?? 0) / 1e6;
  if (samePlace && traces.some(({ createdAt }) => born <= createdAt)) return true;

  const git = userGit(path);
  const tips = await listBranches(git);
  const branches = traces.flatMap(({ branch }) => (branch?.at ? { name: branch.name, at: branch.at } : []));
  for (const { name, at } of branches) {
    const tip = tips.get(name);
    if (tip && (await git(["merge-base", "--is-ancestor", at, tip], { allow: [1, 128] })).code === 0) return true;
  }

  // With no branch to go by, it must have stood at a plan's base when that plan was made.
  const log = await headLog(path);
  const stoodAtBase = traces.some(({ base, createdAt }) =>
    log.some(({ commit, at }, index) => {
      // git logs whole seconds, so HEAD may have stayed there until the end of the next move's second.
      const until = (log[index - 1]?.at ?? Number.POSITIVE_INFINITY) + 1000;
      return commit === base && at <= createdAt && createdAt < until;
    }),
  );
  const merged = log.some(({ action }) => /^(steadyhand merge|merge steadyhand\b)/.test(action));
  return stoodAtBase && (samePlace || merged || branches.length === 0);
}

/** Each move of HEAD, newest first. */
async function headLog(path: string): Promise<{ commit: string; at: number; action: string }[]> {
  const args = ["log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", "HEAD", "--"];
  const { stdout } = await userGit(path)(args, { allow: [128] });
  const moves = [...stdout.matchAll(/^(\w+) HEAD@\{(\d+)\} (.*)$/gm)];
  return moves.map(([, commit = "", seconds, action = ""]) => {
    // A clone that was made in the same second as a plan must not seem older than it.
    const roundUp = action.startsWith("clone:") ? 1 : 0;
    return { commit, at: (Number(seconds) + roundUp) * 1000, action };
  });
}
