// Tests that passed before a change, and are gone or skipped after it.

import { count, listOfTests } from "../words.ts";
import type { FoundChange } from "./runs.ts";
import type { LostTests } from "./state.ts";
import type { Tested } from "./strength.ts";
import { MOST_TESTS_NAMED, type TestReport, type TestResult, testsWith, withoutTests } from "./test-results.ts";

/** One check's tests, before the change and with it. */
export interface BeforeAndAfter {
  command: string;
  before: TestReport;
  after: TestReport;
}

/** The change from `base`: the paths that it touches, and what reading them found to be guarded. */
export interface Touched {
  base: string;
  paths: ReadonlySet<string>;
  guarded: FoundChange[];
}

/** The run without the change stands in for the base, unless so little could be loaded that it ran no test. */
export function owesRunOnBase({ evidence, report }: Tested, after: TestReport): boolean {
  return evidence.didNotLoad === true && !report?.tests.length && after.namesAll;
}

/** A lost test fails its check if its file did not change. Otherwise that file's change is guarded, and names it. */
export function judgeLostTests(
  checks: readonly BeforeAndAfter[],
  { base, paths, guarded }: Touched,
): { lost: LostTests[]; guarded: FoundChange[] } {
  const lost: LostTests[] = [];
  const byFile = new Map<string, Set<string>>();
  for (const check of checks) {
    const unexplained: string[] = [];
    for (const { file, name } of lostIn(check, paths)) {
      // Where the runner names no file, a guarded change is the likely cause.
      const path = file ?? guarded.find(({ from }) => from === base)?.path;
      if (path && paths.has(path)) byFile.set(path, (byFile.get(path) ?? new Set()).add(name));
      else unexplained.push(name);
    }
    const tests = unexplained.slice(0, MOST_TESTS_NAMED);
    if (tests.length > 0) lost.push({ command: check.command, tests, count: unexplained.length });
  }
  const changes = new Map(guarded.map((change) => [change.path, change]));
  for (const [path, names] of byFile) {
    const known = changes.get(path);
    if (known?.tests?.length) continue;
    const why = `${count(names.size, "test")} that passed ${names.size > 1 ? "are" : "is"} now gone or skipped: ${listOfTests([...names])}`;
    const tests = [...names].slice(0, MOST_TESTS_NAMED);
    // Reading the file did not find its tests, so they cannot be put back apart from the work.
    const change = known ?? { path, from: base, restore: { kind: "impossible" } as const };
    changes.set(path, { ...change, why: known ? `${known.why}; ${why}` : why, tests });
  }
  return { lost, guarded: [...changes.values()] };
}

function lostIn({ before, after }: BeforeAndAfter, changed: ReadonlySet<string>): TestResult[] {
  const [passedBefore, passesNow] = [testsWith("passed", before), testsWith("passed", after)];
  const missing = withoutTests(passedBefore, passesNow);
  const gone = withoutTests(missing, testsWith("skipped", after));
  const skipped = withoutTests(missing, gone);
  if (!after.namesAll) return skipped;
  // A name may be made from the time or from the code's data. An unchanged file that passes as many tests lost none.
  const shortfall = new Map<string | null, number>();
  for (const { file } of gone) shortfall.set(file, (shortfall.get(file) ?? 0) + 1);
  const newNames = withoutTests(passesNow, before.tests);
  for (const { file } of newNames) shortfall.set(file, (shortfall.get(file) ?? 0) - 1);
  const isRenamed = ({ file }: TestResult): boolean =>
    file !== null && !changed.has(file) && (shortfall.get(file) ?? 0) <= 0;
  return [...skipped, ...gone.filter((test) => !isRenamed(test))];
}
