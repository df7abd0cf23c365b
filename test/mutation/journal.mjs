// Stryker saves a group's results only at its end. This keeps each at once, so that a run which is ended goes on from there.

import { createHash } from "node:crypto";
import { appendFileSync, existsSync, readFileSync } from "node:fs";

export const journalBeside = (report) => report.replace(/json$/, "journal");

/** Call it in the sandbox. A result counts only for the very same bundle of tests and source. */
export function openJournal(report) {
  const path = journalBeside(report);
  const bundle = readFileSync("tests.cjs", "utf8").replaceAll(process.cwd(), "");
  const version = createHash("sha256").update(bundle).digest("hex");
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
  const whole = lines.filter((line) => line.startsWith(`["${version}",`) && line.endsWith("}]"));
  const results = new Map(whole.map((line) => JSON.parse(line).slice(1)));
  return {
    resultOf: (id) => results.get(id),
    add: (id, result) => appendFileSync(path, `\n${JSON.stringify([version, id, result])}`),
  };
}
