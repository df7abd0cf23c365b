// Bundles the CLI and its page into dist/. Each command is a chunk of its own, so that a quick one loads little.

import { chmodSync, readdirSync, rmSync } from "node:fs";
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

export async function buildCli(outdir = join(root, "dist")) {
  const { metafile } = await build({
    ...bundling,
    entryPoints: { cli: "src/cli/entry.ts" },
    splitting: true,
    outdir,
    metafile: true,
  });
  const written = new Set(["web", ...Object.keys(metafile.outputs).map((path) => basename(path))]);
  for (const name of readdirSync(outdir)) if (!written.has(name)) rmSync(join(outdir, name), { recursive: true });
  chmodSync(join(outdir, "cli.js"), 0o755);
  await buildWeb(join(outdir, "web"));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildCli();
