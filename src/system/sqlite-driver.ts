// Loads the SQLite driver that works on this Node. Version 13 ships its binaries but crashes Node 20.
//
// Node's own loader takes as long over the driver's dozen small files as a hook may take in all. They need nothing but
// one another and Node's modules, so they are run directly.

import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { compileFunction } from "node:vm";
import type Database from "better-sqlite3";

export const DRIVER = Number.parseInt(process.versions.node, 10) >= 22 ? "better-sqlite3" : "better-sqlite3-node20";

let loaded: typeof Database | undefined;

export function loadDriver(): typeof Database {
  loaded ??= load() as typeof Database;
  return loaded;
}

function load(): unknown {
  const require = createRequire(import.meta.url);
  const main = require.resolve(DRIVER);
  // Its binary serves one copy of these files, so one that the process has already is the one to use.
  if (require.cache[main]) return require(main);

  const built = join(main, "../../build/Release/better_sqlite3.node");
  const modules = new Map<string, { exports: unknown }>();
  const run = (filename: string): unknown => {
    const known = modules.get(filename);
    if (known) return known.exports;
    const module = { exports: {} };
    modules.set(filename, module);
    const requireThere = (name: string): unknown => {
      // Version 12 would search for its binary, with an error and its stack for each place that has none.
      if (name === "bindings" && existsSync(built)) return () => require(built);
      const file = join(dirname(filename), `${name}.js`);
      return name.startsWith(".") && existsSync(file) ? run(file) : createRequire(filename)(name);
    };
    const names = ["exports", "require", "module", "__filename", "__dirname"];
    const body = compileFunction(readFileSync(filename, "utf8"), names, { filename });
    body(module.exports, requireThere, module, filename, dirname(filename));
    return module.exports;
  };
  return run(main);
}
