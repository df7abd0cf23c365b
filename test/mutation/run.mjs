// Runs Stryker, which it installs if need be, on the source files given or on all parts. See docs/contributing/mutation.md.

import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { matching, PARTS } from "./parts.mjs";
import { report, TARGET } from "./report.mjs";

const here = import.meta.dirname;
const root = join(here, "../..");

function fail(message) {
  console.error(message);
  process.exit(1);
}

function install() {
  const stamp = join(here, "node_modules/.installed");
  const wanted = readFileSync(join(here, "package.json"), "utf8");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  const { status } = spawnSync("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], {
    cwd: here,
    stdio: "inherit",
  });
  if (status !== 0) fail("Stryker could not be installed.");
  writeFileSync(stamp, wanted);
}

/** A mutant may write where it should not, so it gets a home of its own. In memory, a commit waits for no disk. */
function isolate() {
  const scratch = mkdtempSync(join(existsSync("/dev/shm") ? "/dev/shm" : tmpdir(), "steadyhand-mutants-"));
  process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
  for (const name of Object.keys(process.env)) if (name !== "PATH") delete process.env[name];
  Object.assign(process.env, { HOME: scratch, TMPDIR: scratch, NO_COLOR: "1" });
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { fresh: { type: "boolean", default: false }, workers: { type: "string" } },
});
const given = positionals.map((path) => relative(root, resolve(path)));
process.chdir(root);
const covered = matching(PARTS.flatMap(({ sources }) => sources));
for (const path of given) {
  if (!covered.includes(path)) fail(`${path} is not a source file of any part in test/mutation/parts.mjs.`);
}
const sources = given.length > 0 ? given : covered;

install();
isolate();
const { Stryker } = await import("@stryker-mutator/core");
const results = await new Stryker({
  mutate: sources,
  plugins: [join(here, "runner.mjs")],
  testRunner: "in-process",
  buildCommand: `node test/mutation/bundle.mjs ${sources.join(" ")}`,
  coverageAnalysis: "perTest",
  concurrency: Number(values.workers ?? Math.ceil(availableParallelism() / 2)),
  // Far more than a busy machine needs. Endless loops are found sooner, by counting.
  timeoutMS: 10_000,
  timeoutFactor: 4,
  incremental: true,
  incrementalFile: ".mutation/results.json",
  force: values.fresh,
  tempDirName: ".mutation/sandboxes",
  cleanTempDir: "always",
  ignorePatterns: ["/*", "!/src", "!/test", "!/assets", "!/package.json", "node_modules"],
  symlinkNodeModules: false,
  disableTypeChecks: false,
  reporters: [process.stdout.isTTY ? "progress" : "progress-append-only"],
  allowConsoleColors: false,
  warnings: { slow: false },
})
  .runMutationTest()
  .catch((error) => fail(error.message));

const mutants = results.map((mutant) => ({ ...mutant, file: relative(root, mutant.fileName) }));
const score = report(mutants.filter(({ file }) => sources.includes(file)));
if (score < TARGET) fail(`\nFewer than ${TARGET}% of the mutants died.`);
