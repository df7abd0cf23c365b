// Bundles the CLI and its page into dist/. Each command is a chunk of its own, so that a quick one loads little.
//
// esbuild splits only ES modules, and V8's compiled code can be kept only for scripts. So each chunk is then turned into
// CommonJS, and the entry loads them itself (src/system/compiled.ts).

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";
import { lazyImports, SELDOM_USED, trimLibraries } from "./build-plugins.mjs";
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
};

const asScript = {
  format: "cjs",
  platform: "node",
  target: bundling.target,
  supported: { "dynamic-import": false },
};

const fileNameOf = (part) => part.replace(/^@/, "").replace("/", "-");

/** Names and short lines are kept, for the stack of an unexpected error. */
async function toScript({ path, text }) {
  const { code } = await transform(text, {
    ...asScript,
    define: { "import.meta.url": "__url" },
    minifyWhitespace: true,
    lineLimit: 200,
    logLevel: "error", // by now a library's oddities cannot be told from ours
  });
  return [basename(path), code];
}

/**
 * Writes a program to `outdir`: `entry` as the file `name`, and the chunks of `ownParts`, which it loads by their keys
 * through `PROGRAM`. Returns the names of the files.
 */
export async function buildProgram(outdir, name, entry, ownParts) {
  const parts = Object.entries({ ...ownParts, ...Object.fromEntries(SELDOM_USED.map((name) => [name, name])) });
  const { outputFiles } = await build({
    ...bundling,
    entryPoints: parts.map(([key, source]) => ({ in: source, out: fileNameOf(key) })),
    entryNames: "[name].[hash]",
    plugins: [trimLibraries, lazyImports],
    banner: {},
    splitting: true,
    outdir,
    write: false,
  });
  const files = new Map(await Promise.all(outputFiles.map(toScript)));
  const chunkOf = (part) => [...files.keys()].find((file) => file.startsWith(`${fileNameOf(part)}.`));
  const program = {
    id: createHash("sha256")
      .update(JSON.stringify([...files]))
      .digest("hex")
      .slice(0, 16),
    parts: Object.fromEntries(parts.map(([key]) => [key, chunkOf(key)])),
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

export async function buildCli(outdir = join(root, "dist")) {
  const parts = { main: "src/cli/main.ts", hook: "src/cli/hook-with-claim.ts" };
  const written = new Set(["web", ...(await buildProgram(outdir, "cli.js", "src/cli/entry.ts", parts))]);
  for (const name of readdirSync(outdir)) if (!written.has(name)) rmSync(join(outdir, name), { recursive: true });
  await buildWeb(join(outdir, "web"));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildCli();
