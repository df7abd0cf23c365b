// Resolves the symbolic links in a path that need not exist.

import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";

/** With links resolved, as far as the path exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = dirname(path);
    return parent === path ? path : join(realPath(parent), path.slice(parent.length));
  }
}
