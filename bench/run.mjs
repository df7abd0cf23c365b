// Measures the built package, and prints the table of docs/contributing/speed.md. Exits with 1 if a row falls short.
// Usage: node bench/run.mjs [row...] [--small]

import { parseArgs } from "node:util";
import { removeRigs } from "./rig.mjs";
import { describeMachine } from "./timing.mjs";

const ROWS = [
  "commands",
  "hook",
  "history",
  "loop",
  "sandcastle",
  "install",
  "files",
  "goals",
  "confinement",
  "memory",
  "idle",
  "prompts",
];

const { values, positionals } = parseArgs({ allowPositionals: true, options: { small: { type: "boolean" } } });
const unknown = positionals.find((name) => !ROWS.includes(name));
if (unknown) {
  console.error(`There is no row named "${unknown}". The rows: ${ROWS.join(", ")}.`);
  process.exit(2);
}

const printRow = (...cells) => console.log(`| ${cells.join(" | ")} |`);

console.log(`${describeMachine()}\n`);
printRow("Work", "Beside", "Measured", "Result", "At most", "Aim", "Verdict");
printRow("---", "---", "---", "---:", "---:", "---:", "---");
for (const name of positionals.length > 0 ? positionals : ROWS) {
  const { measure } = await import(`./rows/${name}.mjs`);
  for (const { work, beside = "", measured, result, unit = "×", digits = 2, most, aim } of await measure(values)) {
    const shown = result.toFixed(digits) + unit;
    if (most === undefined) {
      printRow(work, beside, measured, shown, "", "", "No limit");
      continue;
    }
    const verdict = result > most ? "**Falls short**" : result > aim ? "Holds" : "Meets the aim";
    printRow(work, beside, measured, shown, most + unit, aim + unit, verdict);
    if (result > most) process.exitCode = 1;
  }
  removeRigs();
}
