// Fails if an import runs against the architecture: a folder may use only the folders listed for it, the core may use
// nothing of Node, and no files may import each other in a ring.

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

const BELOW_THE_WORKER = ["core", "system", "brief", "config", "store", "git", "proof", "agents"];
const MAY_USE = {
  core: [],
  system: ["core"],
  brief: ["core"],
  config: ["core", "system"],
  store: ["core", "system"],
  proof: ["core", "system"],
  git: ["core", "system", "config"],
  agents: ["core", "system", "config"],
  demo: ["core", "system", "git"],
  worker: BELOW_THE_WORKER,
  mcp: ["core", "system", "store", "attached"],
  transfer: ["core", "system", "brief", "store", "git"],
  app: [...BELOW_THE_WORKER, "worker", "transfer"],
  attached: [...BELOW_THE_WORKER, "worker", "app"],
  harness: [...BELOW_THE_WORKER, "worker", "app", "attached", "notify"],
  notify: [...BELOW_THE_WORKER, "worker", "app"],
  persona: [...BELOW_THE_WORKER, "worker", "app", "harness"],
  service: [...BELOW_THE_WORKER, "worker", "app", "harness"],
  discord: [...BELOW_THE_WORKER, "worker", "app"],
  http: [...BELOW_THE_WORKER, "worker", "app", "notify", "persona", "discord"],
  cli: [
    ...BELOW_THE_WORKER,
    "worker",
    "attached",
    "harness",
    "http",
    "transfer",
    "app",
    "mcp",
    "demo",
    "notify",
    "persona",
    "service",
    "discord",
  ],
};
const CORE_PACKAGES = ["immer", "zod"];
const IMPURE = /\b(Date\.now|new Date\(\)|Math\.random|performance\.|process\.|crypto\.|setTimeout|fetch\()/;

const root = process.argv[2] ?? "src";
const folderOf = (file) => relative(root, file).split("/")[0];
const files = readdirSync(root, { recursive: true })
  .filter((name) => name.endsWith(".ts"))
  .map((name) => join(root, name));
const problems = [];
const runtimeImports = new Map();

for (const file of files) {
  const folder = folderOf(file);
  const source = readFileSync(file, "utf8");
  const used = [];
  runtimeImports.set(file, used);
  if (!MAY_USE[folder]) problems.push(`${file}: add its folder to scripts/check-imports.mjs`);
  if (folder === "core" && IMPURE.test(source)) problems.push(`${file}: the core has no clock, randomness or I/O`);
  for (const [, typeOnly, from, bare] of source.matchAll(
    /^(?:import|export)( type)?\b[^;"]*?from "([^"]+)"|\bimport[ (]"([^"]+)"/gm,
  )) {
    const name = from ?? bare;
    if (!name.startsWith(".")) {
      if (folder === "core" && !CORE_PACKAGES.includes(name)) problems.push(`${file}: the core may not import ${name}`);
      continue;
    }
    const target = join(dirname(file), name);
    if (!typeOnly) used.push(target);
    if (target !== "package.json" && ![folder, ...(MAY_USE[folder] ?? [])].includes(folderOf(target))) {
      problems.push(`${file}: ${folder} may not import ${target}`);
    }
  }
}

const cleared = new Set();
function findRings(file, path) {
  if (path.includes(file)) problems.push(`a ring of imports: ${[...path.slice(path.indexOf(file)), file].join(" → ")}`);
  else if (!cleared.has(file)) for (const target of runtimeImports.get(file) ?? []) findRings(target, [...path, file]);
  cleared.add(file);
}
for (const file of files) findRings(file, []);

for (const problem of problems) console.error(problem);
console.log(`Checked the imports of ${files.length} files: ${problems.length} problems.`);
process.exitCode = problems.length > 0 ? 1 : 0;
