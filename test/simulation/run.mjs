// Runs the simulation: many seeds, or one with a trace. `--help` lists the options.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { InvalidArgumentError, Option, program } from "commander";
import { build } from "esbuild";
import { bundling } from "../../scripts/build.mjs";

async function load() {
  const folder = mkdtempSync(join(tmpdir(), "steadyhand-simulation-"));
  const outfile = join(folder, "simulate.mjs");
  // The SQLite driver is found from the bundle's own address, which must therefore seem to be in this repository.
  const define = { ...bundling.define, "import.meta.url": JSON.stringify(import.meta.url) };
  const banner = { js: bundling.banner.js.replace("import.meta.url", define["import.meta.url"]) };
  try {
    await build({ ...bundling, define, banner, entryPoints: ["test/simulation/simulate.ts"], outfile });
    return await import(pathToFileURL(outfile));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function positive(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a positive whole number.");
  return Number(text);
}

const { simulate, SCENARIOS } = await load();
const options = program
  .name("npm run simulate --")
  .addOption(new Option("--scenario <name>", "what to simulate").choices(Object.keys(SCENARIOS)).default("plan"))
  .option("--seeds <count>", "how many seeds to run", positive, 10_000)
  .option("--from <seed>", "the first of them", positive, 1)
  .option("--seed <seed>", "run only this one, and print its trace", positive)
  .option("--keep-going", "do not stop at the first seed that fails")
  .option("--json", "print how often each kind of thing happened")
  .parse()
  .opts();

const { scenario } = options;
const [from, count] = options.seed ? [options.seed, 1] : [options.from, options.seeds];
const report = { trace: options.seed ? console.log : null, tally: {} };
// Most errors here are refusals, whose stacks nobody reads.
if (!options.seed) Error.stackTraceLimit = 0;
let failed = 0;
let ran = 0;
while (ran < count && (failed === 0 || options.keepGoing)) {
  const seed = from + ran++;
  await simulate(scenario, seed, report).catch((error) => {
    failed++;
    console.error(`Seed ${seed} failed: ${options.seed ? error.stack : error.message}`);
    if (!options.seed) console.error(`  Trace it: npm run simulate -- --scenario ${scenario} --seed ${seed}`);
  });
}
console.log(options.json ? JSON.stringify(report.tally) : `${ran - failed} of ${ran} seeds kept every promise.`);
process.exitCode = failed > 0 ? 1 : 0;
