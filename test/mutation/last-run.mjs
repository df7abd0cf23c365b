// What the last run found for a mutant that must be run again. What still holds of that saves time.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

const textOf = (path) => (existsSync(path) ? readFileSync(path, "utf8") : null);
/** The report counts lines and columns from 1, and a running mutant from 0. */
const placeOf = ({ start, end }, first) =>
  [start.line, start.column, end.line, end.column].map((n) => n - first).join();

/** Reads Stryker's report, if there is one. It is in a folder at the project's root. */
export function lastRun(report) {
  const { files = {}, testFiles = {} } = JSON.parse(textOf(report) ?? "{}");
  const isUnchanged = ([path, { source }]) => textOf(join(report, "../..", path)) === source;
  const unchanged = new Set(
    [...Object.entries(files), ...Object.entries(testFiles)].filter(isUnchanged).map(([path]) => path),
  );
  const tests = new Map(
    Object.entries(testFiles).flatMap(([file, own]) =>
      own.tests.map(({ id, name }) => [id, { file, name: name.replace(/ \(\d+\)$/, "") }]),
    ),
  );
  return (source, { location, replacement }) => {
    const { mutants = [], toRunAgain = [] } = files[source] ?? {};
    // Not by line, which any edit above would change.
    const alike = [...mutants, ...toRunAgain].filter(
      (one) => one.replacement === replacement && one.location.start.column - 1 === location.start.column,
    );
    const same = unchanged.has(source) && alike.find((one) => placeOf(one.location, 1) === placeOf(location, 0));
    return {
      /** The file and name of each test that is likely to kill it. */
      killers: (same ? [same] : alike).flatMap(({ killedBy = [] }) => killedBy.flatMap((id) => tests.get(id) ?? [])),
      /** Its result, if it looped or hung and files of tests have only been added since. */
      timeout:
        same?.status === "Timeout" && Object.keys(testFiles).every((file) => unchanged.has(file))
          ? { status: "timeout", reason: same.statusReason }
          : null,
      /** Whether it survived this file of tests, and neither has changed since. */
      survived: (file) => same?.status === "Survived" && unchanged.has(file),
    };
  };
}
