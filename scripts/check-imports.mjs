// Fails if an import runs against the architecture: a folder may use only the layers below its own, rules may use
// nothing of Node, and no files may import each other in a circle, even for types.

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

/** Lowest first. Folders in one layer do not import each other. */
const LAYERS = [
  ["core"],
  ["service/rules", "notify/rules", "discord/rules"],
  ["persona/rules", "system", "brief"],
  ["config", "store", "git", "syntax", "confine"],
  ["checkouts", "proof", "agents", "demo"],
  ["worker", "transfer"],
  ["app"],
  ["delivery", "notify"],
  ["attached"],
  ["harness"],
  ["persona", "service"],
  ["http", "mcp", "discord"],
  ["cli"],
];
const PURE_PACKAGES = ["immer", "zod", "@noble/hashes/sha2.js", "@noble/hashes/utils.js"];
const IMPURE = /\b(Date\.now|new Date\(\)|Math\.random|performance\.|process\.|crypto\.|setTimeout|fetch\()/;

const root = process.argv[2] ?? "src";
const folderOf = (file) => /^[^/]+(\/rules(?=\/))?/.exec(relative(root, file))[0];
const layerOf = (folder) => LAYERS.findIndex((layer) => layer.includes(folder));
const isPure = (folder) => folder === "core" || folder.endsWith("/rules");
const files = readdirSync(root, { recursive: true })
  .filter((name) => name.endsWith(".ts"))
  .map((name) => join(root, name));
const problems = [];
const imports = new Map(files.map((file) => [file, []]));

for (const file of files) {
  const folder = folderOf(file);
  const source = readFileSync(file, "utf8");
  if (layerOf(folder) < 0) problems.push(`${file}: add its folder to scripts/check-imports.mjs`);
  if (isPure(folder) && IMPURE.test(source)) problems.push(`${file}: rules have no clock, randomness or I/O`);
  for (const [, from, bare] of source.matchAll(/^(?:import|export)\b[^;"]*?from "([^"]+)"|\bimport[ (]"([^"]+)"/gm)) {
    const name = from ?? bare;
    if (!name.startsWith(".")) {
      if (isPure(folder) && !PURE_PACKAGES.includes(name)) problems.push(`${file}: rules may not import ${name}`);
      continue;
    }
    const target = join(dirname(file), name);
    if (target === "package.json") continue;
    imports.get(file).push(target);
    const used = folderOf(target);
    const allowed = used === folder || (layerOf(used) < layerOf(folder) && (isPure(used) || !isPure(folder)));
    if (!allowed) problems.push(`${file}: ${folder} may not import ${target}`);
  }
}

const cleared = new Set();
function findCircles(file, path) {
  if (path.includes(file))
    problems.push(`a circle of imports: ${[...path.slice(path.indexOf(file)), file].join(" → ")}`);
  else if (!cleared.has(file)) for (const target of imports.get(file) ?? []) findCircles(target, [...path, file]);
  cleared.add(file);
}
for (const file of files) findCircles(file, []);

for (const problem of problems) console.error(problem);
console.log(`Checked the imports of ${files.length} files: ${problems.length} problems.`);
process.exitCode = problems.length > 0 ? 1 : 0;
