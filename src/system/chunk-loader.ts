// Loads the program's chunks. Node's own loader cannot keep their compiled code, or put off an import until its first use.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { CodeCache } from "./code-cache.ts";
import { DRIVER, loadDriver } from "./sqlite-driver.ts";

/** As the build describes it. */
export interface Program {
  /** Names the contents of all chunks, since V8 tells one source from another only by its length. */
  id: string;
  /** The chunk that each part starts in. */
  parts: Record<string, string>;
}

type Module = { exports: unknown };

/** The build writes each chunk as one such function. `meta` is what its source calls `import.meta`. */
type Chunk = (module: Module, require: (name: string) => unknown, meta: { url: string }) => void;

/** `use` names the kind of run: each compiles other functions, and so has a cache of its own. */
export function loadPart<Exports>({ id, parts }: Program, folder: string, part: string, use: string): Exports {
  const cache = new CodeCache(`${use}-${id}`);
  const modules = new Map<string, Module>();

  const load = (name: string): unknown => {
    const known = modules.get(name);
    if (known) return known.exports;
    const filename = `${folder}/${name}`;
    const source = readFileSync(filename).toString(); // given an encoding, Node would read it in small pieces
    const chunk = cache.evaluate<Chunk>(name, source, filename);
    const module = { exports: {} };
    const meta = {
      get url(): string {
        return pathToFileURL(filename).href;
      },
    };
    modules.set(name, module);
    try {
      chunk(module, requireFromChunk, meta);
    } catch (error) {
      modules.delete(name);
      throw error;
    }
    return module.exports;
  };
  const requireFromChunk = (name: string): unknown => {
    if (name.startsWith("./")) return load(name.slice("./".length));
    if (name.startsWith("lazy:")) return lazily(() => requireFromChunk(name.slice("lazy:".length)) as object);
    if (name === DRIVER) return loadDriver(cache);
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
