// Prints the mutants that live, and the score of each file and part.

import { readFileSync } from "node:fs";
import { relative } from "node:path";
import { GROUPS, groupOf, partOf } from "./parts.mjs";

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

/** Returns the parts whose score is under the target. */
export function report(mutants) {
  const rows = (names, nameOf) =>
    [...new Set(names)]
      .map((name) => [name, mutants.filter(({ file }) => nameOf(file) === name)])
      .filter(([, own]) => own.length > 0);
  const files = rows(mutants.map(({ file }) => file).sort(), (file) => file);
  const parts = rows(GROUPS.map(partOf), (file) => partOf(groupOf(file)));
  const table = [
    ["", "mutants", "killed", "looped", "hung", "alive", "score"],
    ...files.map((each) => row(...each)),
    [""],
    ...parts.map((each) => row(...each)),
    row("all", mutants),
  ];
  console.log();
  for (const [name, ...cells] of table)
    console.log(name.padEnd(46) + cells.map((cell) => `${cell}`.padStart(9)).join(""));
  return parts.flatMap(([name, own]) => (scoreOf(own) < TARGET ? name : []));
}
