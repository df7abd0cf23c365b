// Where checkouts lie, and whose each is. A repository's plans share one pool, and a chat has a pool of its own.
//
// A plan may have a pool of its own too, which an earlier release made. Folders never move, since an install may hold
// its own path, and an agent's session can be resumed only where it began.

import { basename, dirname, join, resolve } from "node:path";
import { listIfThere } from "../system/files.ts";
import { Folder, type FolderState } from "./folder.ts";

export interface PooledFolder {
  folder: Folder;
  /** Null if it cannot be read. */
  state: FolderState | null;
  plan: string;
}

export const FOLDER_NAME = /^(work|check|review)-\d+$/;
/** No plan's id has a full stop. */
const SHARED = ".pool";

export function ownPool(home: string, plan: string): string {
  return resolve(home, "checkouts", plan);
}

export function sharedPool(home: string, repo: string): string {
  return resolve(home, "checkouts", repo + SHARED);
}

export function purposeOf({ path }: Pick<Folder, "path">): string {
  return basename(path).replace(/-\d+$/, "");
}

/** `localeCompare` could do this, but its first call takes 10 ms. */
function byPurposeAndNumber(a: Folder, b: Folder): number {
  const numberOf = ({ path }: Folder): number => Number(path.slice(path.lastIndexOf("-") + 1));
  if (purposeOf(a) === purposeOf(b)) return numberOf(a) - numberOf(b);
  return purposeOf(a) < purposeOf(b) ? -1 : 1;
}

/** By purpose, and then by number. */
export async function readPools(pools: string[]): Promise<PooledFolder[]> {
  const folders: Folder[] = [];
  for (const pool of pools) {
    for (const name of await listIfThere(pool)) if (FOLDER_NAME.test(name)) folders.push(new Folder(join(pool, name)));
  }
  folders.sort(byPurposeAndNumber);
  return Promise.all(
    folders.map(async (folder) => {
      const state = await folder.readState();
      return { folder, state, plan: folder.planIn(state) };
    }),
  );
}

/** They may be in any repository's pool, since a repository gets another id when it moves to a shared store. */
export async function readFoldersOfPlan(home: string, plan: string): Promise<PooledFolder[]> {
  const shared = (await allPools(home)).filter((pool) => pool.endsWith(SHARED));
  return (await readPools([...new Set([ownPool(home, plan), ...shared])])).filter((each) => each.plan === plan);
}

/** Those that a plan or a chat had last. */
export async function foldersOfPlan(home: string, plan: string): Promise<Folder[]> {
  return (await readFoldersOfPlan(home, plan)).map(({ folder }) => folder);
}

/** Whether the path is that of a folder in some pool. */
export function isInPool(home: string, path: string): boolean {
  return dirname(dirname(path)) === resolve(home, "checkouts") && FOLDER_NAME.test(basename(path));
}

/** The plans and chats that have a checkout here. */
export async function plansWithCheckouts(home: string): Promise<string[]> {
  return [...new Set((await readPools(await allPools(home))).map(({ plan }) => plan))].sort();
}

async function allPools(home: string): Promise<string[]> {
  return (await listIfThere(resolve(home, "checkouts"))).map((name) => resolve(home, "checkouts", name));
}
