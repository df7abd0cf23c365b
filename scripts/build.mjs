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

const toMain = {
  name: "to-main",
  setup: ({ onResolve }) => onResolve({ filter: /^\.\/main\.ts$/ }, () => ({ path: "./main.mjs", external: true })),
};

/** A hook runs on every tool call of a harness, so the entry and the hook are CommonJS bundles of their own. */
const QUICK_TO_START = {
  "cli.js": { entryPoints: ["src/cli/entry.ts"], plugins: [toMain] },
  "hook-quick.cjs": { entryPoints: ["src/cli/hook-with-claim.ts"], plugins: [quick] },
  "hook-whole.cjs": { entryPoints: ["src/cli/hook-with-claim.ts"] },
};

async function buildCommonJs(path, options) {
  const { outputFiles } = await build({
    ...bundling,
    ...options,
    format: "cjs",
    minify: true,
    write: false,
    define: { "process.env.NODE_ENV": '"production"', "import.meta.url": "__url" },
    banner: { js: '"use strict";const __url = require("node:url").pathToFileURL(__filename).href;' },
  });
  const [{ text }] = outputFiles;
  const hash = createHash("sha256").update(text).digest("hex").slice(0, 16);
  writeFileSync(path, `${basename(path) === "cli.js" ? "#!/usr/bin/env node" : `// ${hash}`}\n${text}`);
}

export async function buildCli(outdir = join(root, "dist")) {
  const { metafile } = await build({
    ...bundling,
    entryPoints: { main: "src/cli/main.ts" },
    outExtension: { ".js": ".mjs" },
    splitting: true,
    outdir,
    metafile: true,
  });
  await Promise.all(
    Object.entries(QUICK_TO_START).map(([name, options]) => buildCommonJs(join(outdir, name), options)),
  );
  writeFileSync(join(outdir, "package.json"), '{ "type": "commonjs" }\n');
  const written = new Set([
    "web",
    "package.json",
    ...Object.keys(QUICK_TO_START),
    ...Object.keys(metafile.outputs).map((path) => basename(path)),
  ]);
  for (const name of readdirSync(outdir)) if (!written.has(name)) rmSync(join(outdir, name), { recursive: true });
  chmodSync(join(outdir, "cli.js"), 0o755);
  await buildWeb(join(outdir, "web"));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildCli();
