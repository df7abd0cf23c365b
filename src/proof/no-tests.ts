// Reads a command's output for the sign that a known test runner ran no test: it found none, or skipped them all.
// A run that was cut short counts as that too.

import { fileReportedAsTest, readCode, watchForCutShortRuns } from "./cut-short.ts";

/** Lines are matched by their start, so the rest of a longer one is dropped. */
const LONGEST_LINE = 1000;

interface Runner {
  /** Lines that show this runner was at work. Alone, they mean that it ran nothing. */
  seen: RegExp[];
  /** Lines that show it ran a test, whether that passed or failed. */
  ran: RegExp[];
}

const RUNNERS: Record<string, Runner> = {
  "node:test and tape": {
    seen: [/^[#ℹ] (?:pass|tests) +\d+$/],
    ran: [/^[#ℹ] (?:fail|cancelled) +[1-9]\d*$/], // passes are counted by `countNodePasses`
  },
  "TAP and bats": {
    seen: [/^1\.\.0\b/, /^ok \d+ (?!- ).*# skip\b/i, /^0 tests, 0 failures/],
    ran: [/^(?:not )?ok \d+ (?!- |.*# skip\b)/i], // with a dash, the line may be one of Node's suites
  },
  "jest and vitest": {
    seen: [/^No test(?:s| files) found\b/, /^Tests:? +(?:no tests|\d+ (?:total|skipped|todo))/],
    ran: [/^Tests:? .*\b[1-9]\d* (?:passed|failed|expected fail)/],
  },
  mocha: { seen: [/^0 passing\b/], ran: [/^[1-9]\d* (?:passing|failing)\b/] },
  "ava, bun, deno and playwright": {
    seen: [/^0 pass$/, /^ok \| 0 passed/, /^\d+ (?:tests? )?skipped$/],
    ran: [/^[1-9]\d* (?:tests? )?(?:pass|fail)(?:ed)?(?: \(.*\))?$/, /^(?:ok|FAILED) \| [1-9]\d* passed/],
  },
  pytest: {
    seen: [
      /^(?:=+ )?(?:no tests ran|\d+ (?:skipped|deselected|warnings?)\b.*) in \d/,
      /^(?:=+ )?(?:no|[\d/]+) tests? collected\b.* in \d/,
    ],
    ran: [/^(?:=+ )?(?:\d+ \w+, )*[1-9]\d* x?(?:passed|failed)\b.* in \d/],
  },
  "cargo test": {
    seen: [/^test result: /],
    ran: [/^test result: .*\b[1-9]\d* (?:passed|failed|measured)/],
  },
  nextest: { seen: [/^Summary \[.*\] +0 tests run/], ran: [/^Summary \[.*\] +[1-9][\d/]* tests? run/] },
  "rspec, jasmine and ExUnit": {
    seen: [/^\d+ (?:example|spec|test)s?, 0 failures/, /^No specs found/],
    ran: [/^(?:\d+ \w+, )?([1-9]\d*) (?:example|spec|test)s?, \d+ failures?(?!.*, \1 (?:pending|skipped|excluded))/],
  },
  minitest: {
    seen: [/^\d+ (?:runs|tests), 0 assertions/],
    ran: [/^([1-9]\d*) (?:runs|tests), \d+ assertions(?!.*, \1 skips)/],
  },
  maven: {
    seen: [/^(?:\[\w+\] )?(?:Tests run: \d+, Failures|No tests to run|Tests are skipped)/],
    ran: [/^(?:\[\w+\] )?Tests run: ([1-9]\d*), Failures(?!.*Skipped: \1\b)/],
  },
  phpunit: {
    seen: [/^No tests executed!/, /^Tests: \d+, Assertions: 0/],
    ran: [/^OK \([1-9]\d* tests?/, /^Tests: \d+, Assertions: [1-9]/],
  },
  dotnet: {
    seen: [/^No test (?:is available|matches)/, /^\w+! +- Failed: +0, Passed: +0/],
    ran: [/^\w+! +- .*(?:Failed|Passed): +[1-9]/],
  },
  ctest: { seen: [/^No tests were found!/], ran: [/^\d+% tests passed.* out of [1-9]/] },
};

const SEEN = Object.values(RUNNERS).flatMap((runner) => runner.seen);
const RAN = Object.values(RUNNERS).flatMap((runner) => runner.ran);

/** What a workspace tool puts before each line: `packages/a test: `, `web:test: `, `[web] `. */
const WORKSPACE_PREFIX = /^(?:\S+[ :]test[\w:-]*: |\[[a-z\d@][^\]\s]*\]:? )/;

type Sign = "seen" | "ran" | null;
/** Reads one runner whose lines make sense only together. */
type Reader = (line: string) => Sign;

export interface TestTally {
  /** Takes output without control codes, cut anywhere. */
  push(text: string): void;
  /**
   * Call once the output has ended. `ranNoTests`: a known runner was at work, and none ran a test.
   * `cutShort`: one began a run and did not finish it.
   */
  end(): { ranNoTests: boolean; cutShort: boolean };
}

/** `cwd` is where the command runs. */
export function createTestTally(cwd: string, command: string): TestTally {
  const runs = watchForCutShortRuns(command, cwd);
  const readers = [readSummaries, countNodePasses(cwd), countUnittest(), countGo()];
  const signs = new Set<Sign>();
  let unfinished = "";
  const read = (line: string): void => {
    const bare = line.slice(0, LONGEST_LINE).replace(WORKSPACE_PREFIX, "").trim();
    runs.read(bare);
    if (signs.has("ran")) return;
    for (const reader of readers) signs.add(reader(bare));
  };
  return {
    push(text: string): void {
      const lines = (unfinished + text).split("\n");
      unfinished = (lines.pop() ?? "").slice(0, LONGEST_LINE);
      lines.forEach(read);
    },
    end(): ReturnType<TestTally["end"]> {
      read(unfinished);
      return { ranNoTests: signs.has("seen") && !signs.has("ran"), cutShort: runs.cutShort() };
    },
  };
}

function readSummaries(line: string): Sign {
  if (RAN.some((pattern) => pattern.test(line))) return "ran";
  return SEEN.some((pattern) => pattern.test(line)) ? "seen" : null;
}

function countNodePasses(cwd: string): Reader {
  let emptyFiles = 0;
  return (line) => {
    const file = fileReportedAsTest(line);
    if (file && isEmptyTestFile(readCode(cwd, file))) emptyFiles++;
    const passes = /^[#ℹ] pass +(\d+)$/.exec(line);
    if (!passes) return null;
    const real = Number(passes[1]) - emptyFiles;
    emptyFiles = 0;
    return real > 0 ? "ran" : "seen";
  };
}

/** A script of plain assertions is reported in the same way, and is a test. Only the file tells them apart. */
function isEmptyTestFile(code: string | null): boolean {
  return code !== null && (code.trim() === "" || /["']node:test["']/.test(code));
}

/** `Ran 2 tests in 0.001s` counts skipped tests too. The verdict that follows says how many they were. */
function countUnittest(): Reader {
  let total: number | null = null;
  return (line) => {
    const count = /^Ran (\d+) tests? in [\d.]+s$/.exec(line);
    if (count) total = Number(count[1]);
    if (total === null || !/^(?:OK|FAILED|NO TESTS RAN)\b/.test(line)) return null;
    const ran = total - Number(/skipped=(\d+)/.exec(line)?.[1] ?? 0);
    total = null;
    return ran > 0 ? "ran" : "seen";
  };
}

/** Go prints one line for each package. Only with `-v` do the lines before it show that its tests were skipped. */
function countGo(): Reader {
  let skipped = false;
  return (line) => {
    if (/^--- (?:PASS|FAIL): /.test(line)) return "ran";
    if (line.startsWith("--- SKIP: ")) skipped = true;
    if (/^\?\s+\S+\s+\[no test files\]/.test(line)) return "seen";
    if (!/^ok\s+\S+\s+(?:[\d.]+s|\(cached\))/.test(line)) return null;
    const none = skipped || line.includes("[no tests to run]");
    skipped = false;
    return none ? "seen" : "ran";
  };
}
