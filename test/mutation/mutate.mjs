// Runs Stryker on the parts, groups or source files given, or on all. run.mjs starts it.

import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { Stryker } from "@stryker-mutator/core";
import { journalBeside } from "./journal.mjs";
import { GROUPS, groupOf, matching, partOf } from "./parts.mjs";
import { report, TARGET } from "./report.mjs";

const root = join(import.meta.dirname, "../..");

function fail(message) {
  console.error(message);
  process.exit(1);
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    fresh: { type: "boolean", default: false },
    workers: { type: "string", default: String(Math.ceil(availableParallelism() / 2)) },
    patience: { type: "string", default: "10" },
  },
});
for (const name of ["workers", "patience"]) {
  if (!/^[1-9]\d*$/.test(values[name])) fail(`--${name} takes a whole number above 0, not "${values[name]}".`);
}
const given = positionals.map((word) => ({ word, path: relative(root, resolve(word)) }));
process.chdir(root);
const covered = matching(GROUPS.flatMap(({ sources }) => sources));
const named = given.flatMap(({ word, path }) => {
  const own = covered.filter((file) => file === path || [groupOf(file).name, partOf(groupOf(file))].includes(word));
  return own.length > 0 ? own : fail(`${word} is no part, group or source file of test/mutation/parts.mjs.`);
});
const sources = given.length > 0 ? [...new Set(named)] : covered;

/** Stryker does not know which tests reach code that runs as its module loads, so it would not try new ones on it. */
function forgetSurvivorsOfLoading(file, tests) {
  if (!existsSync(file)) return;
  const kept = JSON.parse(readFileSync(file, "utf8"));
  const isSame = (path) => kept.testFiles[path]?.source === readFileSync(path, "utf8");
  if (tests.every(isSame)) return;
  const isDoubtful = (mutant) => mutant.static && mutant.status === "Survived";
  for (const each of Object.values(kept.files)) {
    each.toRunAgain ??= each.mutants.filter(isDoubtful); // for last-run.mjs
    each.mutants = each.mutants.filter((mutant) => !isDoubtful(mutant));
  }
  writeFileSync(file, JSON.stringify(kept));
}

async function mutate(group, files) {
  const incrementalFile = resolve(`.mutation/${group.name.replace("/", "-")}.json`);
  const journal = journalBeside(incrementalFile);
  if (values.fresh) for (const path of [incrementalFile, journal]) rmSync(path, { force: true });
  forgetSurvivorsOfLoading(incrementalFile, matching(group.tests));
  const results = await new Stryker({
    mutate: files,
    plugins: [join(import.meta.dirname, "runner.mjs")],
    testRunner: "in-process",
    buildCommand: `node test/mutation/bundle.mjs ${group.name}`,
    coverageAnalysis: "perTest",
    concurrency: Number(values.workers),
    // Endless loops are found sooner, by counting.
    timeoutMS: 1000 * values.patience,
    timeoutFactor: 4,
    dryRunTimeoutMinutes: 30,
    incremental: true,
    incrementalFile,
    tempDirName: `.mutation/sandboxes/${group.name.replace("/", "-")}`,
    cleanTempDir: "always",
    ignorePatterns: ["/*", "!/src", "!/test", "!/assets", "!/scripts", "!/package.json", "node_modules"],
    symlinkNodeModules: false,
    disableTypeChecks: false,
    reporters: ["survivors", "progress-append-only"],
    allowConsoleColors: false,
    warnings: { slow: false },
  }).runMutationTest();
  rmSync(journal, { force: true });
  return results
    .map((mutant) => ({ ...mutant, file: relative(root, mutant.fileName) }))
    .filter(({ file }) => files.includes(file));
}

const [mutants, broken] = [[], []];
for (const group of new Set(sources.map(groupOf))) {
  console.log(`\n${group.name}`);
  try {
    const own = await mutate(
      group,
      sources.filter((file) => groupOf(file) === group),
    );
    report(own, (file) => file, group.name);
    mutants.push(...own);
  } catch (error) {
    console.error(error.message);
    broken.push(group.name);
  }
}
const under = mutants.length > 0 ? report(mutants, (file) => partOf(groupOf(file)), "all") : [];
if (broken.length > 0) fail(`\nThese could not be run, and are in no score: ${broken.join(", ")}.`);
if (under.length > 0) fail(`\nFewer than ${TARGET}% of the mutants died in: ${under.join(", ")}.`);
