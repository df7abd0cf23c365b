// Writes the generated part of the manual's reference pages. With --check, it only fails if one is stale.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { bundling } from "./build.mjs";

const MARK = "<!-- The rest of this page is written by `npm run docs`. -->";

/** The commands' own code is left out: it is only loaded when one runs. */
const definitionsOnly = {
  name: "definitions-only",
  setup: ({ onResolve }) =>
    onResolve({ filter: /./ }, ({ kind }) => (kind === "dynamic-import" ? { external: true } : null)),
};

const scratch = mkdtempSync(join(tmpdir(), "steadyhand-reference-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
const outfile = join(scratch, "pages.mjs");
await build({
  ...bundling,
  entryPoints: ["scripts/reference/pages.mjs"],
  plugins: [definitionsOnly, ...bundling.plugins],
  outfile,
});
const { pages } = await import(outfile);

const root = bundling.absWorkingDir;
const formatted = (input) =>
  execFileSync(join(root, "node_modules/.bin/biome"), ["format", "--stdin-file-path=page.md"], {
    cwd: root,
    input,
    encoding: "utf8",
  });

const checking = process.argv.includes("--check");
const folder = process.argv.slice(2).find((word) => word !== "--check") ?? join(root, "docs/reference");
for (const [name, generated] of Object.entries(pages())) {
  const path = join(folder, name);
  const now = readFileSync(path, "utf8");
  const wanted = formatted(`${now.split(MARK)[0].trimEnd()}\n\n${MARK}\n\n${generated}\n`);
  if (now === wanted) continue;
  if (checking) {
    console.error(`${path} is stale. Run \`npm run docs\`.`);
    process.exitCode = 1;
  } else writeFileSync(path, wanted);
}
