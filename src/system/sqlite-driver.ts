// Names the SQLite driver that works on this Node, and loads it for the built program.
//
// The driver has a binary, so it is installed and not bundled. Its dozen small files need nothing but one another and
// Node's modules. They are run directly, from compiled code, which takes far less time than Node's own loader.

import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { CodeCache } from "./code-cache.ts";

/** Version 13 ships its binaries, but crashes Node 20. */
export const DRIVER = Number.parseInt(process.versions.node, 10) >= 22 ? "better-sqlite3" : "better-sqlite3-node20";

type Module = { exports: unknown };
type ModuleBody = (exports: unknown, require: (name: string) => unknown, module: Module, dirname: string) => void;

type Method = (this: unknown, ...args: unknown[]) => unknown;

/** Each of these files is one method of a database, which most runs never call. */
const SELDOM_CALLED = /^\.\/methods\/(aggregate|backup|explain|function|inspect|pragma|serialize|table|transaction)$/;

const modules = new Map<string, Module>();

export function loadDriver(cache: CodeCache): unknown {
  const main = require.resolve(DRIVER);
  // Its binary serves one copy of these files, so one that the process has already is the one to use.
  if (require.cache[main]) return require(main);

  const built = join(main, "../../build/Release/better_sqlite3.node");
  const run = (filename: string): unknown => {
    const known = modules.get(filename);
    if (known) return known.exports;
    const folder = dirname(filename);
    const requireThere = (name: string): unknown => {
      // Version 12 would search for its binary, with an error and its stack for each place that has none.
      if (name === "bindings" && existsSync(built)) return () => require(built);
      if (SELDOM_CALLED.test(name)) return atFirstCall(() => run(join(folder, `${name}.js`)) as Method);
      if (name.startsWith(".")) return run(join(folder, `${name}.js`));
      return require(name === "bindings" ? require.resolve(name, { paths: [folder] }) : name);
    };
    const source = `(function (exports, require, module, __dirname) {${readFileSync(filename, "utf8")}\n})`;
    const module = { exports: {} };
    // The source is its own key, since the driver can be updated while this program stays the same.
    cache.evaluate<ModuleBody>(source, source, filename)(module.exports, requireThere, module, folder);
    modules.set(filename, module);
    return module.exports;
  };
  return run(main);
}

function atFirstCall(load: () => Method): Method {
  return function (...args) {
    return load().apply(this, args);
  };
}
