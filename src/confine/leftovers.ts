// Removes what a confined check has added to the folders that stand in for its home and temporary ones. Otherwise a
// test could fail only on what its own earlier run left there, and so seem to fail without a change.

import { join } from "node:path";
import { isWithin, listIfThere, lstatOrNull, remove } from "../system/files.ts";
import { homeIn, type Policy, standInFor } from "./policy.ts";

/** Call it before the check starts, and what it returns once the check has ended. Package caches stay. */
export async function watchForLeftovers(policy: Policy): Promise<() => Promise<void>> {
  const { privateFolder, rules } = policy;
  const home = homeIn(rules);
  // A cache that the user does not have yet is made in the stand-in.
  const caches = [...rules].flatMap(([path, access]) =>
    home && access === "write" && isWithin(path, home) ? join(standInFor(policy, home), path.slice(home.length)) : [],
  );
  const visit = async (folder: string, enter: (path: string) => Promise<boolean>): Promise<void> => {
    for (const name of await listIfThere(folder)) {
      const path = join(folder, name);
      if (!caches.includes(path) && (await enter(path)) && lstatOrNull(path)?.isDirectory()) await visit(path, enter);
    }
  };
  const before = new Set<string>();
  await visit(privateFolder, async (path) => Boolean(before.add(path)));
  return () =>
    visit(privateFolder, async (path) => {
      const stays = before.has(path) || caches.some((cache) => isWithin(cache, path));
      if (!stays) await remove(path);
      return stays;
    });
}
