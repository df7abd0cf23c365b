import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../support/world.ts";

/**
 * Waits until all that has been written is old enough for its folder to be taken as unchanged. No program can set a
 * file's change time, so the file system's clock has to move on.
 */
export async function untilFilesAreOld(root) {
  const clock = () => {
    writeFileSync(join(root, "clock"), "now");
    return statSync(join(root, "clock")).ctimeMs;
  };
  const begun = clock();
  await until(() => clock() > begun + 1100);
}
