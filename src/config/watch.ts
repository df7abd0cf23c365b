// Tells a process that stays when config.json may have changed.

import { realpathSync, statSync, watch } from "node:fs";
import { basename, dirname, join } from "node:path";

/** Differs once the file has been written. */
export function configStamp(home: string): string {
  const file = statSync(join(home, "config.json"), { throwIfNoEntry: false });
  return `${file?.mtimeMs} ${file?.size}`;
}

/** Gives the function that stops it. A change can be missed, so whoever calls this also looks now and then. */
export function watchConfig(home: string, changed: () => void): () => void {
  const stop = new AbortController();
  const follow = (path: string): void => {
    const watcher = watch(dirname(path), { signal: stop.signal }, (_, name) => name === basename(path) && changed());
    watcher.on("error", () => {});
  };
  try {
    const path = join(realpathSync(home), "config.json");
    follow(path);
    const target = realpathSync(path);
    if (target !== path) follow(target);
  } catch {} // there is no such file yet, or the system has no watches left
  return () => stop.abort();
}
