// Makes a checkout look as the user's does in the middle of `git commit`: the hooks are there, and a change is staged.

import { appendFile, cp, mkdir, symlink, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { ignoreRule } from "../git/git.ts";
import type { UserHooks } from "../git/repository/hooks.ts";
import { isWithin, listIfThere, lstatOrNull, remove } from "../system/files.ts";
import { realPath } from "../system/real-path.ts";
import { WORK_BRANCH } from "./saving/owners-git.ts";

/**
 * Returns the folder to run them from. A hook may find its project by its own path, so one that is in the user's
 * repository runs as a copy. What the commit or setup has put there already is kept.
 */
export async function placeHooks(checkout: string, { root, folder, place }: UserHooks): Promise<string> {
  if (place === "outside") return folder;
  const here = join(checkout, place === "git" ? ".git/hooks" : relative(root, folder));
  if (here === checkout) return here;
  await mkdir(here, { recursive: true });
  for (const name of await listIfThere(folder)) {
    const [source, copy] = [realPath(join(folder, name)), join(here, name)];
    // Setup may have installed hooks of its own in `.git`. Those that count are the user's.
    if (place === "git") await remove(copy);
    if (name.endsWith(".sample") || lstatOrNull(copy) || !lstatOrNull(source)) continue;
    const twin = join(checkout, relative(root, source));
    const linksToProject = !isWithin(source, folder) && isWithin(source, root) && lstatOrNull(twin);
    await (linksToProject ? symlink(twin, copy) : cp(source, copy, { recursive: true }));
    await appendFile(join(checkout, ".git/info/exclude"), `${ignoreRule(relative(checkout, copy))}\n`);
  }
  return here;
}

/** Takes HEAD back from a commit to its parents, which leaves that commit's change staged. */
export async function stageOn(checkout: string, [first, ...merged]: string[]): Promise<void> {
  const branch = join(checkout, ".git/refs/heads", WORK_BRANCH);
  await (first ? writeFile(branch, `${first}\n`) : remove(branch));
  if (merged.length === 0) return;
  await writeFile(join(checkout, ".git/MERGE_HEAD"), `${merged.join("\n")}\n`);
  // lint-staged saves and restores all three.
  for (const name of ["MERGE_MODE", "MERGE_MSG"]) await writeFile(join(checkout, ".git", name), "");
}
