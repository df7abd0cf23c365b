// Loads the program's chunks, with V8's compiled code for them kept in a file, which halves the time that a start takes.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";
import { CodeCache } from "./code-cache.ts";

/** As the build describes it. */
export interface Program {
  /** Names the contents of all chunks, since V8 tells one source from another only by its length. */
  id: string;
  /** The chunk that each part starts in. */
  parts: Record<string, string>;
}

/** A long-running process is usually ended by a signal, so it does not wait for its exit to keep its code. */
const WARM_AFTER_MS = 1000;

/** `use` names the kind of run: each compiles other functions, and so has a file of its own. */
export function loadPart<Exports>({ id, parts }: Program, folder: string, part: string, use: string): Exports {
  const cache = new CodeCache(`${use}-${id}-${process.version}-${process.arch}`);
  const folderUrl = pathToFileURL(folder).href;
  const modules = new Map<string, { exports: unknown }>();
  const scripts = new Map<string, Script>();
  let stale = false;

  const keep = (): void => cache.write(new Map([...scripts].map(([name, one]) => [name, one.createCachedData()])));
  const keepLater = (): void => {
    if (stale) return;
    stale = true;
    setTimeout(keep, WARM_AFTER_MS).unref();
    // A run that failed has compiled little of what the next one needs.
    process.once("exit", (code) => code === 0 && keep());
  };

  const load = (name: string): unknown => {
    const known = modules.get(name);
    if (known) return known.exports;
    const filename = join(folder, name);
    const cachedData = cache.get(name);
    const source = `(function (module, require, __url) {"use strict";${readFileSync(filename, "utf8")}\n})`;
    const script = new Script(source, { filename, cachedData });
    if (!cachedData || script.cachedDataRejected) keepLater();
    const module = { exports: {} };
    scripts.set(name, script);
    modules.set(name, module);
    try {
      script.runInThisContext()(module, requireFromChunk, `${folderUrl}/${name}`);
    } catch (error) {
      modules.delete(name);
      throw error;
    }
    return module.exports;
  };
  const requireFromChunk = (name: string): unknown => {
    if (name.startsWith("./")) return load(name.slice("./".length));
    if (name.startsWith("lazy:")) return lazily(() => requireFromChunk(name.slice("lazy:".length)) as object);
    return Object.hasOwn(parts, name) ? load(parts[name] as string) : require(name);
  };
  return requireFromChunk(part) as Exports;
}

function lazily(load: () => object): object {
  let loaded: object | undefined;
  const real = (): object => {
    loaded ??= load();
    return loaded;
  };
  return new Proxy({}, { get: (_, key) => Reflect.get(real(), key), ownKeys: () => Reflect.ownKeys(real()) });
}
