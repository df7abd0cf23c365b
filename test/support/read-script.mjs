// Reads what a test wants of each role. The test may write another between two turns.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runInThisContext } from "node:vm";

export function readScript(control) {
  const filename = join(control, "script.js");
  return runInThisContext(readFileSync(filename, "utf8"), { filename });
}
