// Reads a command's output for the sign that a test run began and never reached its end. Code under test that exits
// with 0 does that, and the runner's exit code then says nothing about the tests.

import { readFileSync, statSync } from "node:fs";
import { basename, resolve } from "node:path";

/** Sees each line, and says at the end whether its runner was cut short. */
interface Watcher {
  read(line: string): void;
  cutShort(): boolean;
}

interface Run {
  /** A line that the runner prints as it begins. */
  begins?: RegExp;
  /** A command that starts it, for one that may be stopped before it prints anything. */
  command?: RegExp;
  ends: RegExp;
}

const PYTHON = String.raw`^(?:(?:uv|poetry|pdm) run )?(?:\S*/)?`;

const RUNS: Record<string, Run> = {
  "cargo test": { begins: /^running \d+ tests?$/, ends: /^test result: / },
  pytest: {
    begins: /^=+ test session starts =+$/,
    command: new RegExp(String.raw`${PYTHON}(?:python[\d.]* -m )?pytest(?: |$)`),
    ends: /\b(?:passed|failed|skipped|deselected|ran|collected|errors?|warnings?)\b.* in [\d.]+ ?s|\[100%\]$/,
  },
  unittest: {
    command: new RegExp(String.raw`${PYTHON}python[\d.]* -m unittest(?: |$)`),
    ends: /^Ran \d+ tests? in /,
  },
};

/** What a runner says when it is made to stop. */
const STOPPED = /^(?:● +process\.exit called with|!+ _pytest\.outcomes\.Exit\b)/;
/** With these, a run that is whole may print no summary. */
const NO_SUMMARY = /[|>]| (?:-h|--help|-V|--version|--markers|-qq+|-q -q)(?: |$)|no:terminal/;
const NODE_FILTER = /--test-(?:name-pattern|skip-pattern|only)/;

export function watchForCutShortRuns(command: string, cwd: string): Watcher {
  const commands = [command];
  const runs = Object.values(RUNS).map((run) => ({ ...run, begun: 0, ended: 0 }));
  let stopped = false;
  let leftTestsOut = false;
  return {
    read(line: string): void {
      // npm and pnpm print each script that they run.
      if (line.startsWith("> ") && commands.length < 100) commands.push(line.slice(2));
      stopped ||= STOPPED.test(line);
      leftTestsOut ||= declaresTests(cwd, fileReportedAsTest(line));
      for (const run of runs) {
        if (run.begins?.test(line)) run.begun++;
        if (run.ends.test(line)) run.ended++;
      }
    },
    cutShort(): boolean {
      if (stopped) return true;
      const steps = commands.flatMap((one) => one.split(/&&|;|\n/)).map((step) => step.trim());
      const wholeFiles = steps.some((step) => /^node .*--test\b/.test(step)) && !NODE_FILTER.test(commands.join());
      if (leftTestsOut && wholeFiles) return true;
      if (commands.some((one) => NO_SUMMARY.test(one.replaceAll("2>&1", "")))) return false;
      // Past a condition or a loop, a command that is written is not always run.
      const certain = /\b(?:if|case|for|while)\b/.test(command) ? [] : steps;
      return runs.some(
        (run) => Math.max(run.begun, certain.some((step) => run.command?.test(step)) ? 1 : 0) > run.ended,
      );
    },
  };
}

/** Node reports a file in which it ran no test as one passing test, named after the file. */
export function fileReportedAsTest(line: string): string | undefined {
  return /^(?:ok \d+ -|✔) (.+\.[cm]?[jt]s)(?: \([\d.]+ms\))?$/.exec(line)?.[1];
}

/** The file's code without its comments. Null for a test that is only named like a file. */
export function readCode(cwd: string, file: string): string | null {
  try {
    const path = resolve(cwd, file);
    return statSync(path).isFile() ? readFileSync(path, "utf8").replace(/^\s*(?:\/\/.*|\/\*[\s\S]*?\*\/)/gm, "") : null;
  } catch {
    return null;
  }
}

/** Only tests at the left margin count, since one that is indented may be under a condition. */
function declaresTests(cwd: string, file: string | undefined): boolean {
  const code = (file && readCode(cwd, file)) || "";
  const declared = /^(?:await )?(?:test|it|describe|suite|require\(["']node:test["']\))\(["']/m;
  const namesItself = code.includes(basename(file ?? ""));
  return /["']node:test["']/.test(code) && declared.test(code) && !namesItself;
}
