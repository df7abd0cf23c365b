// Bundles the tests with the source as Stryker has rewritten it, once for all mutants. It runs in Stryker's sandbox,
// with the mutated files as its arguments.

import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { matching, partOf } from "./parts.mjs";

const files = matching(process.argv.slice(2).flatMap((source) => partOf(source).tests));
const loaders = files.map((file) => `() => require(${JSON.stringify(`./${file}`)})`);

await build({
  stdin: { contents: `module.exports = [${loaders}]`, resolveDir: "." },
  outfile: "tests.cjs",
  bundle: true,
  packages: "external",
  platform: "node",
  format: "cjs",
  loader: { ".md": "text" },
  banner: { js: '"use strict";' },
  supported: { "dynamic-import": false },
  // As in the built program, where every module is in dist/.
  define: {
    "import.meta.url": JSON.stringify(pathToFileURL("dist/cli.js")),
    "import.meta.dirname": JSON.stringify(resolve("dist")),
  },
  logLevel: "error",
});

writeFileSync("tests.json", JSON.stringify(files));
