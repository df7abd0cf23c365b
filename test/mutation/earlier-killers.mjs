// Which tests killed a mutant in the last run. They are only tried first, so a wrong answer costs nothing but time.

import { existsSync, readFileSync } from "node:fs";

/** Without the line, which any edit above would change. A few mutants then share a key. */
const keyOf = (source, column, replacement) => `${source}:${column}:${replacement}`;

/** Reads Stryker's report, if there is one. Returns the function that gives the file and name of a mutant's killers. */
export function earlierKillers(report) {
  const { files = {}, testFiles = {} } = existsSync(report) ? JSON.parse(readFileSync(report, "utf8")) : {};
  const tests = new Map(
    Object.entries(testFiles).flatMap(([file, own]) =>
      own.tests.map(({ id, name }) => [id, { file, name: name.replace(/ \(\d+\)$/, "") }]),
    ),
  );
  const killers = new Map();
  for (const [source, { mutants }] of Object.entries(files)) {
    for (const { location, replacement, killedBy = [] } of mutants) {
      // The report counts columns from 1, and a running mutant from 0.
      const key = keyOf(source, location.start.column - 1, replacement);
      killers.set(key, [...(killers.get(key) ?? []), ...killedBy.flatMap((id) => tests.get(id) ?? [])]);
    }
  }
  return (source, { location, replacement }) => killers.get(keyOf(source, location.start.column, replacement)) ?? [];
}
