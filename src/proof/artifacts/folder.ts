// The folder that STEADYHAND_ARTIFACTS names.

import { mkdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import { remove } from "../../system/files.ts";

/**
 * Makes it inside `parent`, and returns its real path. What an earlier run left there, as in a crash, is removed.
 * Open `parent` to a confined program: many tools delete their output folder first, which fails for a mount point.
 */
export async function makeArtifactsFolder(parent: string): Promise<string> {
  await remove(parent);
  await mkdir(join(parent, "files"), { recursive: true, mode: 0o700 });
  return realpath(join(parent, "files"));
}
