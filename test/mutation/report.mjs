// Prints the mutants that live, and the score of each file and part.

import { readFileSync } from "node:fs";
import { relative } from "node:path";

export const TARGET = 90;

/** A mutant that could not be judged is not dead. */
const isDead = ({ status }) => status === "Killed" || status === "Timeout";
const hasHung = ({ status, statusReason }) => status === "Timeout" && !statusReason;
const scoreOf = (mutants) => (100 * mutants.filter(isDead).length) / mutants.length;
const short = (code) => code.replace(/\s+/g, " ").replace(/^(.{70}).+/, "$1…");

function describe({ fileName, location: { start, end }, replacement, status }) {
  const file = relative(".", fileName);
  const lines = readFileSync(file, "utf8")
    .split("\n")
    .slice(start.line - 1, end.line);
  lines.push(lines.pop().slice(0, end.column - 1));
  const original = lines.join("\n").slice(start.column - 1);
  const remark = status === "Survived" ? "" : ` (${status})`;
  return `${file}:${start.line}:${start.column}  ${short(original)}  →  ${short(replacement)}${remark}`;
}

function row(name, mutants) {
  const count = (test) => mutants.filter(test).length;
  const hung = count(hasHung);
  const looped = count(({ status }) => status === "Timeout") - hung;
  const score = `${(Math.floor(scoreOf(mutants) * 10) / 10).toFixed(1)}%`;
  const killed = count(isDead) - looped - hung;
  return [name, mutants.length, killed, looped, hung, count((each) => !isDead(each)), score];
}

/** Prints each mutant that lives or hangs as soon as that is known. */
export class SurvivorReporter {
  onMutantTested(mutant) {
    if (!isDead(mutant) || hasHung(mutant)) console.log(describe(mutant));
  }
}

/** Prints a row for each name that `nameOf` gives a file, and one for them all. Returns the names under the target. */
export function report(mutants, nameOf, total) {
  const names = [...new Set(mutants.map(({ file }) => nameOf(file)))].sort();
  const own = (name) => mutants.filter(({ file }) => nameOf(file) === name);
  const table = [
    ["", "mutants", "killed", "looped", "hung", "alive", "score"],
    ...names.map((name) => row(name, own(name))),
    row(total, mutants),
  ];
  console.log();
  for (const [name, ...cells] of table)
    console.log(name.padEnd(46) + cells.map((cell) => `${cell}`.padStart(9)).join(""));
  return names.filter((name) => scoreOf(own(name)) < TARGET);
}
