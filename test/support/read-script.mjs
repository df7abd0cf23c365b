// Reads what a test wants of each role. The test may write another between two turns.

import { createRequire } from "node:module";
import { join } from "node:path";

export function readScript(control) {
  const path = join(control, "script.cjs");
  const require = createRequire(path);
  delete require.cache[path];
  return require(path);
}
