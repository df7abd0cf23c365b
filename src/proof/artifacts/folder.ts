// The folder that STEADYHAND_ARTIFACTS names.

import { mkdir, realpath } from "node:fs/promises";
import { remove } from "../../system/files.ts";

/** Returns its real path. What an earlier run left there, as in a crash, is removed. */
export async function makeEmptyFolder(path: string): Promise<string> {
  await remove(path);
  await mkdir(path, { recursive: true, mode: 0o700 });
  return realpath(path);
}
