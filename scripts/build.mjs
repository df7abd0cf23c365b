// Bundles the CLI and its page into dist/. Each command is a chunk of its own, so that a quick one loads little.
//
// esbuild splits only ES modules, and V8's compiled code can be kept only for scripts. So each chunk is then turned into
// CommonJS, and the entry loads them itself (src/system/chunk-loader.ts).

import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";
import { lazyImports, oneFirstChunk, SELDOM_USED, trimLibraries } from "./build-plugins.mjs";
import { buildWeb } from "./build-web.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));

export const bundling = {
  absWorkingDir: root,
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  mainFields: ["module", "main"],
  loader: { ".md": "text" },
  plugins: [trimLibraries],
  define: { "process.env.NODE_ENV": '"production"', __filename: "import.meta.url" },
  // Bundled CommonJS packages expect `__filename`, and call `require` for Node's own modules.
  banner: {
    js: '#!/usr/bin/env node\nconst require = process.getBuiltinModule("node:module").createRequire(import.meta.url);',
  },
  logLevel: "warning",
  logOverride: { "duplicate-class-member": "silent" }, // plist's XML library has two
};

/** What src/syntax/parser.ts loads: tree-sitter, and the grammars in use. They are copied beside the chunks. */
export const WASM_FILES = [
  "node_modules/web-tree-sitter/web-tree-sitter.wasm",
  ...["bash", "go", "python", "rust", "tsx", "typescript"].map(
    (name) => `node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`,
  ),
];

const asScript = {
  format: "cjs",
  platform: "node",
  target: bundling.target,
  supported: { "dynamic-import": false },
};

/**
 * Run as a script, a chunk gives a function for the program's loader to call. Wrapping it here spares each start a copy
 * of its source. Run as a module, as in the thread of src/discord/client-entry.ts, it calls that function itself.
 */
const AS_FUNCTION = {
  banner:
    '((chunk) => this === globalThis ? chunk : chunk(module, require))(function (module, require, __chunk) {"use strict";',
  footer: "});",
};

const fileNameOf = (part) => part.replace(/^@/, "").replace("/", "-");

/** Names are left as they are and lines are short, for the stack of an unexpected error. */
async function toScript({ path, text }) {
  const { code } = await transform(text, {
    ...asScript,
    define: { "import.meta.url": "__chunk.url" },
    ...AS_FUNCTION,
    minifyWhitespace: true,
    lineLimit: 200,
    logLevel: "error", // by now a library's oddities cannot be told from ours
  });
  return [basename(path), code];
}

/** esbuild leaves other characters in regular expressions, and one of them doubles the memory that a chunk takes. */
function inAscii(code) {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** The chunks of parts that share their code. */
async function chunksOf({ parts, plugins = [], minify = false }) {
  const { outputFiles } = await build({
    ...bundling,
    entryPoints: Object.entries(parts).map(([key, source]) => ({ in: source, out: fileNameOf(key) })),
    entryNames: "[name].[hash]",
    plugins: [trimLibraries, lazyImports, ...plugins],
    minify,
    banner: {},
    splitting: true,
    outdir: "dist",
    write: false,
  });
  const scripts = await Promise.all(outputFiles.map(toScript));
  return minify ? scripts.map(([name, code]) => [name, inAscii(code)]) : scripts;
}

/**
 * Writes a program to `outdir`, and returns the names of its files. `entry` becomes the file `name`, and loads each of
 * the groups' parts by its key, through `PROGRAM`. No two groups share any code.
 */
export async function buildProgram(outdir, name, entry, ownGroups) {
  const groups = [...ownGroups, { parts: Object.fromEntries(SELDOM_USED.map((library) => [library, library])) }];
  const chunks = await Promise.all(groups.map(chunksOf));
  const files = new Map(chunks.flat());
  const chunkOf = (part) => [...files.keys()].find((file) => file.startsWith(`${fileNameOf(part)}.`));
  const program = {
    id: createHash("sha256")
      .update(JSON.stringify([...files]))
      .digest("hex")
      .slice(0, 16),
    parts: Object.fromEntries(groups.flatMap(({ parts }) => Object.keys(parts).map((key) => [key, chunkOf(key)]))),
  };
  const start = await build({
    ...bundling,
    ...asScript,
    entryPoints: [entry],
    define: { PROGRAM: JSON.stringify(program) },
    banner: { js: '#!/usr/bin/env node\n"use strict";' },
    minify: true,
    write: false,
  });
  files.set("package.json", '{ "type": "commonjs" }\n').set(name, start.outputFiles[0].text);
  mkdirSync(outdir, { recursive: true });
  for (const [file, text] of files) writeFileSync(join(outdir, file), text, { mode: file === name ? 0o755 : 0o644 });
  return [...files.keys()];
}

/** What must start at once is built again on its own, which gives it one chunk to load in place of dozens. */
function quickGroup(name, source, { minify }) {
  const entry = join(root, source);
  return { parts: { [name]: entry }, plugins: [oneFirstChunk(entry)], minify };
}

export async function buildCli(outdir = join(root, "dist")) {
  const groups = [
    { parts: { main: "src/cli/main.ts" } },
    quickGroup("run", "src/cli/quick/run.ts", { minify: false }),
    quickGroup("status", "src/cli/quick/status.ts", { minify: true }),
    quickGroup("note", "src/cli/quick/note.ts", { minify: true }),
    quickGroup("hook", "src/cli/hook-with-claim.ts", { minify: true }),
  ];
  const written = new Set(["web", "hooks", ...(await buildProgram(outdir, "cli.js", "src/cli/entry.ts", groups))]);
  for (const path of WASM_FILES) {
    writeFileSync(join(outdir, basename(path)), readFileSync(join(root, path)));
    written.add(basename(path));
  }
  // What checks load to report their tests: see src/proof/results/hooks.ts.
  cpSync(join(root, "src/proof/results/hooks"), join(outdir, "hooks"), { recursive: true });
  for (const name of readdirSync(outdir)) if (!written.has(name)) rmSync(join(outdir, name), { recursive: true });
  await buildWeb(join(outdir, "web"));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildCli();
