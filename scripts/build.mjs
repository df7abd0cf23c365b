// Bundles the CLI and its page into dist/. Each command is a chunk of its own, so that a quick one loads little.

import { createHash } from "node:crypto";
import { chmodSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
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
  define: { "process.env.NODE_ENV": '"production"', __filename: "import.meta.url" },
  // Bundled CommonJS packages expect `__filename`, and call `require` for Node's own modules.
  banner: {
    js: '#!/usr/bin/env node\nconst require = process.getBuiltinModule("node:module").createRequire(import.meta.url);',
  },
  logLevel: "warning",
};

/** Leaves out what only a session's start and its stop need. Those events are given the whole bundle. */
const quick = {
  name: "quick",
  setup: ({ onResolve }) =>
    onResolve({ filter: /\/(stop|prompts)\.ts$/ }, ({ kind }) =>
      kind === "dynamic-import" ? { external: true } : null,
    ),
};

/** A hook runs on every tool call of a harness, so it has bundles of its own. */
const HOOK_BUNDLES = {
  "hook.cjs": { entryPoints: ["src/cli/hook-entry.ts"] },
  "hook-quick.cjs": { entryPoints: ["src/cli/hook-with-claim.ts"], plugins: [quick] },
  "hook-whole.cjs": { entryPoints: ["src/cli/hook-with-claim.ts"] },
};

async function buildHook(path, options) {
  const { outputFiles } = await build({
    ...bundling,
    ...options,
    format: "cjs",
    minify: true,
    write: false,
    supported: { "dynamic-import": false },
    define: { "process.env.NODE_ENV": '"production"', "import.meta.url": "__url" },
    banner: { js: '"use strict";const __url = require("node:url").pathToFileURL(__filename).href;' },
  });
  const [{ text }] = outputFiles;
  writeFileSync(path, `// ${createHash("sha256").update(text).digest("hex").slice(0, 16)}\n${text}`);
}

export async function buildCli(outdir = join(root, "dist")) {
  const { metafile } = await build({
    ...bundling,
    entryPoints: { cli: "src/cli/entry.ts" },
    splitting: true,
    outdir,
    metafile: true,
  });
  await Promise.all(Object.entries(HOOK_BUNDLES).map(([name, options]) => buildHook(join(outdir, name), options)));
  const written = new Set([
    "web",
    ...Object.keys(HOOK_BUNDLES),
    ...Object.keys(metafile.outputs).map((path) => basename(path)),
  ]);
  for (const name of readdirSync(outdir)) if (!written.has(name)) rmSync(join(outdir, name), { recursive: true });
  chmodSync(join(outdir, "cli.js"), 0o755);
  await buildWeb(join(outdir, "web"));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildCli();
