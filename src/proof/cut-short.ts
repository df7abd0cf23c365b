// Reads a command's output for the sign that a test run began and never reached its end. Code under test that exits
// with 0 does that, and the runner's exit code then says nothing about the tests.
// This is the fallback, for a runner whose hook was not loaded, as when the command sets PYTHONPATH or NODE_OPTIONS.

import { basename, resolve } from "node:path";
import { readCode } from "./results/files.ts";
import type { Runner } from "./results/findings.ts";

/** Sees each line, and says at the end whether a runner was cut short. Those that `reported` are not judged. */
interface Watcher {
  read(line: string): void;
  cutShort(commands: string[], reported: ReadonlySet<Runner>): boolean;
}

interface Run {
  runner: Runner;
  /** A line that the runner prints as it begins. */
  begins?: RegExp;
  /** A command that starts it, for one that may be stopped before it prints anything. */
  command?: RegExp;
  ends: RegExp;
}

const PYTHON = String.raw`^(?:\w+=\S* )*(?:(?:uv|poetry|pdm) run )?(?:\S*/)?`;

const RUNS: Run[] = [
  {
    runner: "pytest",
    begins: /^=+ test session starts =+$/,
    command: new RegExp(String.raw`${PYTHON}(?:python[\d.]* -m )?pytest(?: |$)`),
    ends: /\b(?:passed|failed|skipped|deselected|ran|collected|errors?|warnings?)\b.* in [\d.]+ ?s|\[100%\]$/,
  },
  {
    runner: "unittest",
    command: new RegExp(String.raw`${PYTHON}python[\d.]* -m unittest(?: |$)`),
    ends: /^Ran \d+ tests? in /,
  },
];

/** What Jest and pytest say when they are made to stop. */
const STOPPED = /^(?:● +process\.exit called with|!+ _pytest\.outcomes\.Exit\b)/;
/** With these, a run that is whole may print no summary. */
const NO_SUMMARY = /[|>]| (?:-h|--help|-V|--version|--markers|-qq+|-q -q)(?: |$)|no:terminal/;
const NODE_FILTER = /--test-(?:name-pattern|skip-pattern|only)/;

export function watchForCutShortRuns(cwd: string): Watcher {
  const runs = RUNS.map((run) => ({ ...run, begun: 0, ended: 0 }));
  let stopped = false;
  let leftTestsOut = false;
  return {
    read(line: string): void {
      stopped ||= STOPPED.test(line);
      leftTestsOut ||= declaresTests(cwd, fileReportedAsTest(line));
      for (const run of runs) {
        if (run.begins?.test(line)) run.begun++;
        if (run.ends.test(line)) run.ended++;
      }
    },
    cutShort(commands: string[], reported: ReadonlySet<Runner>): boolean {
      if (stopped && !reported.has("jest") && !reported.has("pytest")) return true;
      const steps = commands.flatMap((one) => one.split(/&&|;|\n/)).map((step) => step.trim());
      const wholeFiles =
        steps.some((step) => /(?:^| )node .*--test\b/.test(step)) && !NODE_FILTER.test(commands.join());
      if (leftTestsOut && wholeFiles && !reported.has("node:test")) return true;
      if (commands.some((one) => NO_SUMMARY.test(one.replaceAll("2>&1", "")))) return false;
      // Past a condition or a loop, a command that is written is not always run.
      const certain = /\b(?:if|case|for|while)\b/.test(commands[0] ?? "") ? [] : steps;
      return runs
        .filter(({ runner }) => !reported.has(runner))
        .some((run) => Math.max(run.begun, certain.some((step) => run.command?.test(step)) ? 1 : 0) > run.ended);
    },
  };
}

/** Node reports a file in which it ran no test as one passing test, named after the file. */
export function fileReportedAsTest(line: string): string | undefined {
  return /^(?:ok \d+ -|✔) (.+\.[cm]?[jt]s)(?: \([\d.]+ms\))?$/.exec(line)?.[1];
}

/** Only tests at the left margin count, since one that is indented may be under a condition. */
function declaresTests(cwd: string, file: string | undefined): boolean {
  const code = (file && readCode(resolve(cwd, file))) || "";
  const declared = /^(?:await )?(?:test|it|describe|suite|require\(["']node:test["']\))\(["']/m;
  const namesItself = code.includes(basename(file ?? ""));
  return /["']node:test["']/.test(code) && declared.test(code) && !namesItself;
}
