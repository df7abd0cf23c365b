// Bundles a group's tests with the source as Stryker has rewritten it, once for all mutants. It runs in Stryker's
// sandbox, with the group's name as its argument.

import { readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { GROUPS, matching } from "./parts.mjs";

const files = matching(GROUPS.find(({ name }) => name === process.argv[2]).tests);
const loaders = files.map((file) => `() => require(${JSON.stringify(`./${file}`)})`);

/** Each module knows its own place, as under vitest. */
const ownPlace = {
  name: "own-place",
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      loader: "ts",
      contents: readFileSync(path, "utf8")
        .replaceAll("import.meta.url", JSON.stringify(pathToFileURL(path)))
        .replaceAll("import.meta.dirname", JSON.stringify(dirname(path))),
    })),
};

/** Modules are loaded anew for some mutants. This one is not mutated, and its grammars take long to load. */
const sharedParser = {
  name: "shared-parser",
  setup: ({ onResolve }) =>
    onResolve({ filter: /\/parser\.ts$/ }, ({ resolveDir, path }) =>
      resolve(resolveDir, path) === resolve("src/syntax/parser.ts") ? { path: "./parser.cjs", external: true } : null,
    ),
};

/** Helpers for the built CLI import the build script, which none of these tests uses and CommonJS cannot hold. */
const withoutBuild = {
  name: "without-build",
  setup: ({ onLoad }) => onLoad({ filter: /\/scripts\/build\.mjs$/ }, () => ({ contents: "export let bundling" })),
};

const options = {
  bundle: true,
  packages: "external",
  platform: "node",
  format: "cjs",
  loader: { ".md": "text" },
  banner: { js: '"use strict";' },
  supported: { "dynamic-import": false },
  logLevel: "error",
};
await build({ ...options, entryPoints: ["src/syntax/parser.ts"], outfile: "parser.cjs", plugins: [ownPlace] });
const { metafile } = await build({
  ...options,
  stdin: { contents: `module.exports = [${loaders}]`, resolveDir: "." },
  outfile: "tests.cjs",
  plugins: [ownPlace, sharedParser, withoutBuild],
  metafile: true,
});

function importedBy(file) {
  const found = new Set([file]);
  for (const each of found) for (const { path } of metafile.inputs[each]?.imports ?? []) found.add(path);
  return [...found];
}

writeFileSync("tests.json", JSON.stringify(files.map((path) => ({ path, imports: importedBy(path) }))));
