// Resolves the symbolic links in a path that need not exist.

import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";

/** With links resolved, as far as the path exists. */
export function realPath(path: string): string {
  try {
    // Most paths of a policy are missing, and to ask is much quicker than to fail.
    if (existsSync(path)) return realpathSync.native(path);
  } catch {} // it has gone since
  const parent = dirname(path);
  return parent === path ? path : join(realPath(parent), path.slice(parent.length));
}

/** The path itself or, if it is missing, the nearest folder above it that is there. */
export function existingPart(path: string): string {
  return existsSync(path) ? path : existingPart(dirname(path));
}
