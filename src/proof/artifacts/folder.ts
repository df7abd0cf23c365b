// The folder that STEADYHAND_ARTIFACTS names.
//
// It lies inside a `parent`, which is what to open to a confined program: many tools delete their output folder first,
// which fails for a mount point.

import { chmod, mkdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import { lstatOrNull, remove, removeContents } from "../../system/files.ts";

/** Makes `parent`, and returns the real path that the folder will have. What is there stays. */
export async function placeArtifactsFolder(parent: string): Promise<string> {
  if (lstatOrNull(parent)?.isDirectory()) await chmod(parent, 0o700);
  else await remove(parent).then(() => mkdir(parent, { recursive: true, mode: 0o700 }));
  return join(await realpath(parent), "files");
}

/** Makes it empty, and returns its real path. What an earlier run left in `parent`, as in a crash, is removed. */
export async function makeArtifactsFolder(parent: string): Promise<string> {
  const folder = await placeArtifactsFolder(parent);
  await removeContents(parent);
  await mkdir(folder, { mode: 0o700 });
  return folder;
}
