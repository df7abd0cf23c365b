// What reclaiming disk needs to know of the pools of checkouts, without measuring any.
//
// So that old plans are not looked at again and again, each that may have something to reclaim has an empty file in
// one folder.

import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createWhole, foldersAbove, listIfThere, lstatOrNull, parentsOf } from "../system/files.ts";
import { Folder } from "./folder.ts";
import { isInstall, readInstalled, writeInstalled } from "./installed.ts";
import { sweep } from "./inventory.ts";
import { foldersOfPlan, plansWithCheckouts, purposeOf } from "./pools.ts";

export async function listUnreclaimed(home: string): Promise<string[]> {
  return lstatOrNull(join(home, "checkouts")) ? listIfThere(await unreclaimedFolder(home)) : [];
}

export async function markUnreclaimed(home: string, plan: string): Promise<void> {
  await writeFile(join(await unreclaimedFolder(home), plan), "");
}

export async function markReclaimed(home: string, plan: string): Promise<void> {
  await rm(join(await unreclaimedFolder(home), plan), { force: true });
}

/** It starts out with every plan that has a checkout. */
async function unreclaimedFolder(home: string): Promise<string> {
  const folder = join(home, "unreclaimed");
  if (lstatOrNull(folder)) return folder;
  await createWhole(folder, async (draft) => {
    await mkdir(draft, { recursive: true, mode: 0o700 });
    for (const plan of await plansWithCheckouts(home)) await writeFile(join(draft, plan), "");
  });
  return folder;
}

/** Within one purpose, by number. */
export async function checkoutsIn(home: string, plan: string): Promise<{ path: string; purpose: string }[]> {
  return (await foldersOfPlan(home, plan)).map(({ path }) => ({ path, purpose: purposeOf({ path }) }));
}

/** Deletes each installed file that is still as setup made it, and no other. False if the checkout is in use. */
export async function removeInstalls(path: string): Promise<boolean> {
  const folder = new Folder(path);
  const lock = folder.tryLock();
  if (!lock) return false;
  try {
    const installed = await readInstalled(folder);
    const made = new Map(
      [...(installed?.created ?? [])].filter(([file]) => [...parentsOf(file), file].some(isInstall)),
    );
    if (!installed || made.size === 0) return true;
    // Whoever works here next must run setup again.
    await writeInstalled(folder, { ...installed, passed: false });
    const left = await sweep(path, (file, stamp, stats) => stats.isDirectory() || made.get(file) !== stamp);
    const needed = foldersAbove([...left].filter(([file, stamp]) => made.get(file) !== stamp).map(([file]) => file));
    await sweep(path, (file, stamp) => needed.has(file) || made.get(file) !== stamp);
    return true;
  } finally {
    lock.release();
  }
}
