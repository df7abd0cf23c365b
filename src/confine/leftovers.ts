// Removes what a confined check has added to the folders that stand in for its home and temporary ones. Otherwise a
// test could fail only on what its own earlier run left there, and so seem to fail without a change.

import { join } from "node:path";
import { fileNameFor, isWithin, listIfThere, lstatOrNull, remove } from "../system/files.ts";
import type { Policy } from "./policy.ts";

/** Call it before the check starts, and what it returns once the check has ended. Package caches stay. */
export async function watchForLeftovers({ privateFolder, rules }: Policy): Promise<() => Promise<void>> {
  const home = [...rules].find(([, access]) => access === "home")?.[0];
  // A cache that the user does not have yet is made in the stand-in.
  const caches = [...rules].flatMap(([path, access]) =>
    home && access === "write" && isWithin(path, home)
      ? join(privateFolder, fileNameFor(home), path.slice(home.length))
      : [],
  );
  const visit = async (folder: string, enter: (path: string) => Promise<boolean>): Promise<void> => {
    for (const name of await listIfThere(folder).catch(() => [])) {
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
