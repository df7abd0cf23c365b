// The licences of the packages that the bundles hold, which must travel with them.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { bundling, WASM_FILES } from "./build.mjs";

const LICENCE_FILE = /^(licen[cs]e|copying|notice|copyrightnotice)\b/i;
/** The page is bundled by Vite. esbuild follows the same imports, and can list them. */
const PAGE = {
  entryPoints: ["web/main.tsx"],
  platform: "browser",
  jsx: "automatic",
  loader: { ".css": "empty", ".svg": "empty" },
};

async function packageFolders(options) {
  const { metafile } = await build({ ...bundling, ...options, write: false, metafile: true, outdir: "unwritten" });
  const paths = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
  return [...paths, ...WASM_FILES].flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
}

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), "utf8").trim());
  if (texts.length === 0 && !license) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const by = author ? ` Its author is ${author.name ?? author}.` : "";
  return `${name} ${version}${license ? ` (${license})` : ""}\n\n${texts.join("\n\n") || `The package has no licence file.${by}`}`;
}

export async function licences() {
  const folders = await Promise.all([{ entryPoints: ["src/cli/main.ts"] }, PAGE].map(packageFolders));
  const notices = [...new Set(folders.flat())].map((folder) => noticeOf(join(bundling.absWorkingDir, folder)));
  const parts = ["The files in this folder hold code of these packages.", ...new Set(notices.sort())];
  return `${parts.join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
