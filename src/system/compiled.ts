// Loads a CommonJS bundle with V8's compiled code for it kept in a file, which halves the time that it takes to start.

import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Script } from "node:vm";

export interface Loaded<Exports> {
  exports: Exports;
  /** Stores the code if there was none to use. Call it after the work, so that what the work compiled is in it. */
  keep(): void;
}

/** The bundle's first line must name its contents, since V8 tells one source from another only by its length. */
export function loadCompiled<Exports>(path: string, cacheFolder: string): Loaded<Exports> {
  const source = readFileSync(path, "utf8");
  const cache = join(cacheFolder, `${source.slice(0, source.indexOf("\n")).replace(/\W/g, "")}-${process.version}`);
  const cachedData = statSync(cache, { throwIfNoEntry: false }) && readFileSync(cache);
  const script = new Script(`(function (module, require, __filename) {${source}\n})`, { filename: path, cachedData });
  const module = { exports: {} };
  script.runInThisContext()(module, lazily(createRequire(path)), path);
  return {
    exports: module.exports as Exports,
    keep(): void {
      if (cachedData && !script.cachedDataRejected) return;
      try {
        mkdirSync(dirname(cache), { recursive: true, mode: 0o700 });
        writeFileSync(`${cache}.${process.pid}`, script.createCachedData(), { flush: true });
        renameSync(`${cache}.${process.pid}`, cache);
      } catch {} // it only makes the next start slower
    },
  };
}

/** Each of these takes Node longer to load than all the work of a quick run, which seldom calls them. */
const SLOW = ["node:child_process", "node:crypto", "node:fs/promises"];

function lazily(require: (name: string) => object): (name: string) => object {
  return (name) => {
    if (!SLOW.includes(name)) return require(name);
    return new Proxy(
      {},
      {
        get: (_, key) => Reflect.get(require(name), key),
        ownKeys: () => Reflect.ownKeys(require(name)),
      },
    );
  };
}
