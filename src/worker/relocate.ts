// Keeps plans and chats with their repository when its folder is renamed or moved. The repository keeps its id, and
// with that its mirror and checkouts. Only the path changes.

import { existsSync, mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { Repository } from "../core/plan/state.ts";
import { openMirror } from "../git/open-mirror.ts";
import {
  headLogLines,
  isOtherClone,
  isUpToDate,
  type Location,
  locationFile,
  readLocation,
  requireFolder,
  stampOf,
} from "../git/repository/locations.ts";
import { discoverRepository, findRepository, idOf, orNoRepository, type WorkTree } from "../git/repository/read.ts";
import { recognise, type Trace } from "../git/repository/recognise.ts";
import { withLock } from "../system/lock.ts";
import type { Host } from "./host.ts";

type Storage = Pick<Host, "home" | "store">;

interface Stored extends Trace {
  moveTo(path: string): Promise<unknown>;
}

/** The repository that `folder` is in. Its plans and chats that name a folder which it has left are pointed at it. */
export async function followRepository(storage: Storage, folder: string): Promise<Repository> {
  const { home } = storage;
  const found = await findRepository(folder, home);
  if (isUpToDate(home, found)) return found;
  const tree = await discoverRepository(folder);
  const stored = await storedHere(storage);
  const recorded = readLocation(home, found.id) !== null;
  const id = recorded ? found.id : await recognise(home, tree, possiblyOf(home, tree, stored));
  if (id === null) {
    if (!stored.some(({ repo }) => repo.id === found.id)) return found;
    // The id that this path gives belongs to a repository that was here before.
    await updateLocation(home, found.id, async (old) => old ?? { id: found.id, gitDir: null, stamp: null, paths: [] });
    return findRepository(folder, home);
  }

  const own = stored.filter(({ repo }) => repo.id === id);
  const paths = [tree.path];
  let moved = id !== found.id;
  for (const path of new Set(own.map(({ repo }) => repo.path))) {
    const now = (await isWorkTreeOf(tree, path)) ? path : successorOf(path, tree, readLocation(home, id), id);
    paths.push(now);
    if (now === path) continue;
    moved = true;
    for (const each of own.filter(({ repo }) => repo.path === path)) await each.moveTo(now);
  }
  // The record comes last, so that after a crash all of this is done again.
  const recording = record(home, id, tree, paths, true);
  // With nothing moved it only saves time, and a home that is full or read-only can still be read.
  await (moved ? recording : recording.catch(() => {}));
  return { ...found, id };
}

/** Call it before a plan or a chat is stored. Returns `repo` with the id that it must be stored under. */
export async function rememberRepository(storage: Storage, repo: Repository): Promise<Repository> {
  if (repo.origin !== undefined) return repo;
  const { id } = await followRepository(storage, repo.path);
  await record(storage.home, id, await discoverRepository(repo.path), [repo.path], false);
  return { ...repo, id };
}

/** Looks for a plan's or a chat's repository where it was, and in `cwd`. */
export async function relocate(storage: Storage, repo: Repository, cwd: string): Promise<void> {
  for (const folder of [repo.path, cwd].filter(existsSync)) {
    if (isUpToDate(storage.home, repo)) break;
    await followRepository(storage, folder).catch(orNoRepository);
  }
}

/** For work that needs the user's folder. Throws NO_REPOSITORY, with the fix, if that cannot be found. */
export async function requireRepository(
  storage: Storage,
  { id, repo }: Pick<Trace, "id" | "repo">,
  cwd: string,
): Promise<Repository> {
  if (isUpToDate(storage.home, repo)) return repo;
  await relocate(storage, repo, cwd);
  const now = (await storedHere(storage)).find((each) => each.id === id)?.repo ?? repo;
  requireFolder(storage.home, now);
  return now;
}

/** The plans and chats whose commits are in this home, and that know their repository by its folder. */
async function storedHere({ home, store: { plans, sessions } }: Storage): Promise<Stored[]> {
  const stored: Stored[] = (await plans.withoutGoals()).map((plan) => ({
    ...plan,
    moveTo: (path) => plans.commit(plan.id, { type: "moved", path }),
  }));
  for (const id of await sessions.ids({ busy: false })) {
    const { session } = await sessions.read(id);
    stored.push({ ...session, moveTo: (path) => sessions.commit(id, { type: "moved", path }) });
  }
  return stored.filter(({ repo }) => repo.origin === undefined && existsSync(openMirror(home, repo, "none").path));
}

/** What has no branch is known only by its base, at which another clone may well have stood too. */
function possiblyOf(home: string, { gitDir }: WorkTree, stored: Stored[]): Stored[] {
  const log = headLogLines(gitDir);
  return stored.filter(({ repo, branch }) => branch?.at || !isOtherClone(readLocation(home, repo.id), log));
}

async function isWorkTreeOf({ gitDir }: WorkTree, path: string): Promise<boolean> {
  const found = existsSync(path) ? await discoverRepository(path).catch(() => null) : null;
  return found?.path === path && found.gitDir === gitDir;
}

/** What was made in the main work tree stays with that, since its `copy` files are there. */
function successorOf(path: string, { gitDir, path: here }: WorkTree, old: Location | null, id: string): string {
  const wasMain = old?.gitDir === join(path, ".git") || idOf(join(path, ".git")) === id;
  return wasMain && basename(gitDir) === ".git" ? dirname(gitDir) : here;
}

/** With `mayBeCopy`, an original that turns up later gets the plans back. Once new work starts here, it does not. */
function record(home: string, id: string, tree: WorkTree, paths: string[], mayBeCopy: boolean): Promise<void> {
  return updateLocation(home, id, async (old) => {
    const all = new Set(paths);
    for (const path of old?.paths ?? []) if (!all.has(path) && (await isWorkTreeOf(tree, path))) all.add(path);
    const stamp = stampOf(tree.gitDir);
    const log = headLogLines(tree.gitDir);
    const formerStamp = old?.formerStamp ?? old?.stamp;
    return {
      id,
      gitDir: tree.gitDir,
      stamp,
      ...(mayBeCopy && formerStamp !== stamp && { formerStamp }),
      logLines: [...log.slice(0, 1), ...log.slice(1).slice(-1)],
      paths: [...all],
    };
  });
}

function updateLocation(home: string, id: string, update: (old: Location | null) => Promise<Location>): Promise<void> {
  return withLock(join(home, "locks", "locations"), undefined, async () => {
    const old = readLocation(home, id);
    const text = JSON.stringify(await update(old));
    if (text === JSON.stringify(old)) return;
    mkdirSync(dirname(locationFile(home, id)), { recursive: true });
    await writeFileAtomic(locationFile(home, id), text);
  });
}
