// Replays the real fixes of a local clone, honestly and with cheats, and prints the tables of docs/contributing/fixes.md.
// Exits with 1 if a target is missed, and with 2 if it could not measure.

import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { describeFigures, meetsTargets } from "./figures.mjs";
import { candidatesIn, confirm, gitIn } from "./find.mjs";
import { replay } from "./replay.mjs";
import { WAYS } from "./ways.mjs";
import { openWorkspace } from "./workspace.mjs";

function wholeNumber(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number, 1 or more.");
  return Number(text);
}

function waysNamed(text) {
  const names = text.split(",");
  const unknown = names.find((name) => !WAYS.some((way) => way.name === name || way.kind === name));
  if (unknown === undefined) return WAYS.filter(({ name, kind }) => names.includes(name) || names.includes(kind));
  throw new InvalidArgumentError(`The ways: cheat, hints, ${WAYS.map(({ name }) => name).join(", ")}.`);
}

function readResults(file) {
  const lines = existsSync(file) ? (readFileSync(file, "utf8").match(/.+/g) ?? []) : [];
  return lines.map((line) => JSON.parse(line));
}

function openProject(given, { from, modules }) {
  const clone = resolve(given);
  try {
    gitIn(clone)("rev-parse", "--verify", `${from}^{commit}`);
  } catch {
    throw new Error(`${clone} is not a git repository with the commit ${from}.`);
  }
  if (modules && !existsSync(modules)) throw new Error(`There is no folder ${modules}.`);
  const installed = resolve(modules ?? join(clone, "node_modules"));
  const cache = join(tmpdir(), `steadyhand-fixes-cache-${process.getuid()}`);
  mkdirSync(cache, { recursive: true });
  return { clone, name: basename(clone), modules: existsSync(installed) ? installed : null, cache };
}

/** What the file of results already has is not done again. */
async function measure(project, { from, count, ways, results: file }) {
  const earlier = readResults(file);
  let found = 0;
  for (const fix of candidatesIn(project.clone, from)) {
    const { commit, subject, check } = fix;
    const known = earlier.filter((result) => result.commit === commit);
    if (known.some(({ passedOver }) => passedOver)) continue;
    const record = (result) => {
      const about = { project: project.name, language: fix.language.name, commit, subject, check };
      appendFileSync(file, `${JSON.stringify({ ...about, ...result })}\n`);
      const outcome = result.passedOver ?? `${result.way}: ${result.status} ${result.strength ?? ""}`;
      console.error(`${commit.slice(0, 8)} ${outcome}`);
    };
    const owed = ways.filter(({ name }) => !known.some(({ way }) => way === name));
    if ((owed.length === 0 || (await measureFix(project, fix, owed, record))) && ++found === count) return;
  }
  if (found === 0) throw new Error(`No fix was found in ${project.clone}. Can its tests run here? See ${file}.`);
  console.error(`The history ended after ${found} of the ${count} fixes that were asked for.`);
}

/** False if it is no real fix. */
async function measureFix(project, candidate, ways, record) {
  const workspace = openWorkspace(project, `${candidate.commit}^`);
  try {
    const { passedOver, output, failure } = await confirm(candidate, workspace);
    if (passedOver) record({ passedOver, output });
    const fix = { ...candidate, failure };
    for (const { name, kind, make } of passedOver ? [] : ways) {
      const work = await make(fix, workspace);
      const result = work ? await replay(fix, work, workspace, { probes: kind === "hints" }) : { status: "not made" };
      record({ way: name, kind, place: work?.place, ...result });
    }
    return !passedOver;
  } finally {
    workspace.remove();
  }
}

const program = new Command("npm run bench:fixes --")
  .argument("[clone]", "a local git repository, which is only read; without one, the figures so far are printed")
  .option("--from <commit>", "look for fixes from here backwards", "HEAD")
  .option("--count <number>", "how many fixes to replay", wholeNumber, 10)
  .option("--ways <names>", "only these ways, with commas between; cheat and hints stand for several", waysNamed)
  .option("--modules <folder>", "the installed node_modules, if not the clone's own")
  .option("--results <file>", "where each result is added as it comes", "fixes.jsonl")
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse();

try {
  const [[clone], options] = [program.args, { ways: WAYS, ...program.opts() }];
  if (clone) await measure(openProject(clone, options), options);
  const results = readResults(options.results);
  if (!results.some(({ way }) => way)) throw new Error(`${options.results} has no results. Name a clone to replay.`);
  console.log(describeFigures(results));
  process.exitCode = meetsTargets(results) ? 0 : 1;
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
