// Who gets which folder of a pool, and which may be deleted.

import { mkdir, rmdir } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../core/errors.ts";
import type { Mirror } from "../git/mirror.ts";
import { listIfThere, lstatOrNull, remove, sizeOf } from "../system/files.ts";
import type { Lock } from "../system/lock.ts";
import { checkoutEnvironment } from "./environment.ts";
import { Folder, type FolderState } from "./folder.ts";
import { Checkout, type CheckoutSettings } from "./held-checkout.ts";
import {
  FOLDER_NAME,
  foldersOfPlan,
  isInPool,
  ownPool,
  purposeOf,
  readFoldersOfPlan,
  readPools,
  sharedPool,
} from "./pools.ts";
import { takeSlot } from "./ports.ts";
import { digestOf } from "./saving/omissions.ts";
import { takeSnapshot } from "./saving/snapshot.ts";

export interface CheckoutRequest extends CheckoutSettings {
  home: string;
  plan: string;
  holder: string;
  purpose: "work" | "check" | "review";
  /** A new, empty folder, which is deleted on release. */
  fresh?: boolean;
  /** For "work": any name for whose files these are. A later request with that name gets the same folder. */
  reservedFor?: string;
  /** True for a name that the plan will not ask for again. Its folder is then free, unless it has unsaved work. */
  isOutdated?(reservedFor: string): Promise<boolean>;
  /** With this the folder comes from the repository's pool, and may be one that a finished plan has left. */
  isFinished?(plan: string): Promise<boolean>;
}

export interface CheckoutListing {
  path: string;
  inUse: boolean;
  reservedFor: string | null;
  bytes: number;
}

/** `listCheckouts` holds each lock for an instant, so a reserved folder is tried more than once. */
const RESERVED_TRIES = 10;
const RETRY_MS = 20;

export async function acquireCheckout(request: CheckoutRequest): Promise<Checkout> {
  const { home, mirror, plan, purpose, fresh = false, isFinished } = request;
  const reservedFor = purpose === "work" && !fresh ? (request.reservedFor ?? null) : null;
  const pool = isFinished ? sharedPool(home, mirror.repo.id) : ownPool(home, plan);
  const [own, pooled] = await Promise.all([readFoldersOfPlan(home, plan), readPools([pool])]);
  const all = [...own, ...pooled.filter((each) => each.plan !== plan)]
    .flatMap(({ state, ...rest }) =>
      state && purposeOf(rest.folder) === purpose ? { ...rest, state, tenant: state.tenant } : [],
    )
    .sort((a, b) => b.state.order - a.state.order);
  const next = { plan, holder: request.holder, tenant: reservedFor, fresh, order: (all[0]?.state.order ?? 0) + 1 };

  const reserved = all.filter((each) => reservedFor !== null && each.plan === plan && each.tenant === reservedFor);
  for (const [rank, candidate] of reserved.entries()) {
    const lock = await lockPatiently(candidate.folder);
    // Only the newest folder's files are kept: those of an older one are out of date.
    const checkout = lock && (await takeFolder(request, candidate, lock, next, rank === 0));
    if (checkout) return checkout;
  }
  const others = all.filter((each) => !reserved.includes(each) && each.state.fresh === fresh);
  for await (const candidate of candidates(others, pool, request)) {
    const lock = candidate.folder.tryLock();
    const checkout = lock && (await takeFolder(request, candidate, lock, next, false));
    if (checkout) return checkout;
  }
  throw new Failure("INTERNAL", `No folder is free in ${pool}.`);
}

/** A folder, and whose it was when it was looked at. */
interface Candidate {
  folder: Folder;
  plan: string;
  tenant: string | null;
}

/** The plan's own free folders, then those of finished plans, and then those that do not exist yet. */
async function* candidates(
  existing: Candidate[],
  pool: string,
  { plan, purpose, isOutdated, isFinished }: CheckoutRequest,
): AsyncGenerator<Candidate> {
  const own = existing.filter((each) => each.plan === plan);
  yield* own.filter(({ tenant }) => tenant === null);
  // A goal can end while nobody holds its folder, as when it lands after a wait or is dropped.
  for (const each of own) if (each.tenant !== null && (await isOutdated?.(each.tenant))) yield each;
  for (const each of existing) if (each.plan !== plan && (await isFinished?.(each.plan))) yield each;
  for (let number = 1; ; number++) {
    const path = join(pool, `${purpose}-${number}`);
    if (!lstatOrNull(path)) yield { folder: new Folder(path), plan, tenant: null };
  }
}

async function lockPatiently(folder: Folder): Promise<Lock | null> {
  for (let tries = 1; ; tries++) {
    const lock = folder.tryLock();
    if (lock || tries === RESERVED_TRIES) return lock;
    await sleep(RETRY_MS);
  }
}

/** Takes over a locked folder. Null, with the lock released, if it turns out not to be free. */
async function takeFolder(
  { mirror, copy, subfolder, env }: CheckoutRequest,
  { folder, plan, tenant }: Candidate,
  lock: Lock,
  next: Omit<FolderState, "placed">,
  resume: boolean,
): Promise<Checkout | null> {
  const locks = [lock];
  let checkout: Checkout | null = null;
  try {
    const exists = lstatOrNull(folder.path) !== null;
    const last = await folder.readState();
    if (exists && (!last || folder.planIn(last) !== plan || (last.tenant !== null && last.tenant !== tenant)))
      return null;
    if (last?.holder && last.holder !== next.holder && !(await folder.recoverFrom(last.holder))) return null;
    const isAnothers = plan !== next.plan || (tenant !== null && tenant !== next.tenant);
    if (isAnothers && (await isOnlyCopy(mirror, folder, last))) return null;
    if (next.fresh) await folder.erase();

    const slot = await takeSlot(folder.path);
    locks.push(slot);
    const state = { ...next, placed: resume && exists && last?.tenant === next.tenant ? last.placed : null };
    await folder.writeState(state);
    await mkdir(folder.path, { recursive: true });
    const where = { checkout: folder.path, subfolder, repository: mirror.repo.path };
    const within = checkoutEnvironment(env, { ...where, slot: slot.number, port: slot.port });
    checkout = new Checkout({ mirror, copy, subfolder, env: within }, folder, state, locks);
    return checkout;
  } finally {
    if (!checkout) for (const held of locks) held.release();
  }
}

export async function listCheckouts(home: string, plan: string): Promise<CheckoutListing[]> {
  const listings: CheckoutListing[] = [];
  for (const folder of await foldersOfPlan(home, plan)) {
    const lock = folder.tryLock();
    lock?.release();
    const reservedFor = (await folder.readState())?.tenant ?? null;
    listings.push({ path: folder.path, inUse: lock === null, reservedFor, bytes: await sizeOf(folder.path) });
  }
  return listings;
}

/** One that another plan has taken counts as in use. `base` is for a work checkout whose record cannot be read. */
export async function removeCheckout(
  home: string,
  mirror: Mirror,
  plan: string,
  path: string,
  { dryRun, base }: { dryRun: boolean; base: string },
): Promise<"removed" | "in_use" | "only_copy"> {
  const folder = new Folder(resolve(path));
  if (!isInPool(home, folder.path)) {
    throw new Failure("INTERNAL", `${path} is not a checkout of the plan ${plan}.`);
  }
  const lock = folder.tryLock();
  if (!lock) return "in_use";
  try {
    const state = await folder.readState();
    if (lstatOrNull(folder.path) && folder.planIn(state) !== plan) return "in_use";
    const died = state?.holder && state.holder !== mirror.holder ? state.holder : null;
    if (died && !dryRun && !(await folder.recoverFrom(died))) return "in_use";
    if (await isOnlyCopy(mirror, folder, state, base)) return "only_copy";
    if (!dryRun) await folder.erase();
    return "removed";
  } finally {
    lock.release();
  }
}

/**
 * Deletes each checkout of a chat's pool, which will never be used again, whatever is in it, and its lock too. Anything else in
 * the pool's folder stays. False if a checkout is in use.
 */
export async function erasePool(home: string, plan: string): Promise<boolean> {
  const pool = ownPool(home, plan);
  // A checkout's side data is made before it and deleted after it.
  const sides = (await listIfThere(pool)).filter((name) => name.endsWith(".side"));
  for (const name of sides.map((side) => basename(side, ".side")).filter((name) => FOLDER_NAME.test(name))) {
    const folder = new Folder(join(pool, name));
    const lock = await lockPatiently(folder);
    if (!lock) return false;
    try {
      const died = (await folder.readState())?.holder;
      if (died && !(await folder.recoverFrom(died))) return false;
      await folder.erase();
      await remove(`${folder.path}.side`);
    } finally {
      lock.release();
    }
  }
  if (lstatOrNull(pool)?.isDirectory() && (await listIfThere(pool)).length === 0) await rmdir(pool);
  return true;
}

async function isOnlyCopy(mirror: Mirror, folder: Folder, state: FolderState | null, base = ""): Promise<boolean> {
  if (purposeOf(folder) !== "work" || !lstatOrNull(folder.path)) return false;
  // A folder that its goal has left counts too: the user may have gone in and changed something.
  if (state && (!state.placed || state.placed.settingUp)) return false;
  const placed = state?.placed ?? { copied: [], filters: [], saved: { files: base, base }, kept: "" };
  try {
    const { tree, omissions } = await takeSnapshot(mirror, folder, placed.saved.base, placed);
    if (tree !== (await mirror.treeOf(placed.saved.files))) return true;
    return ![placed.kept, ""].includes(digestOf(folder.path, omissions));
  } catch {
    return true; // the mirror cannot show that it has these files
  }
}
