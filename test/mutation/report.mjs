// Prints the mutants that live, and the score of each file and part.

import { readFileSync } from "node:fs";
import { PARTS, partOf } from "./parts.mjs";

export const TARGET = 90;

/** A mutant that could not be judged is not dead. */
const isDead = ({ status }) => status === "Killed" || status === "Timeout";
const scoreOf = (mutants) => (100 * mutants.filter(isDead).length) / mutants.length;
const short = (code) => code.replace(/\s+/g, " ").replace(/^(.{70}).+/, "$1…");

function describe({ file, location: { start, end }, replacement, status }) {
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
  const looped = count(({ status, statusReason }) => status === "Timeout" && statusReason);
  const hung = count(({ status }) => status === "Timeout") - looped;
  const score = `${(Math.floor(scoreOf(mutants) * 10) / 10).toFixed(1)}%`;
  const killed = count(isDead) - looped - hung;
  return [name, mutants.length, killed, looped, hung, count((each) => !isDead(each)), score];
}

/** Returns the score of them all. */
export function report(mutants) {
  const inOrder = mutants.toSorted(
    (a, b) => a.file.localeCompare(b.file) || a.location.start.line - b.location.start.line,
  );
  for (const mutant of inOrder) if (!isDead(mutant)) console.log(describe(mutant));
  const rows = (names, nameOf) =>
    names
      .map((name) => [name, inOrder.filter(({ file }) => nameOf(file) === name)])
      .flatMap(([name, own]) => (own.length > 0 ? [row(name, own)] : []));
  const table = [
    ["", "mutants", "killed", "looped", "hung", "alive", "score"],
    ...rows([...new Set(inOrder.map(({ file }) => file))], (file) => file),
    [""],
    ...rows([...new Set(PARTS.map(({ name }) => name))], (file) => partOf(file).name),
    row("all", mutants),
  ];
  console.log();
  for (const [name, ...cells] of table)
    console.log(name.padEnd(36) + cells.map((cell) => `${cell}`.padStart(9)).join(""));
  return scoreOf(mutants);
}
