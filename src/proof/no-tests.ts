// Reads a command's output for the sign that a test runner ran no test: it found none, or skipped them all.
// This is the fallback, for a runner that results/ does not know or whose hook was not loaded.

import { resolve } from "node:path";
import { fileReportedAsTest, watchForCutShortRuns } from "./cut-short.ts";
import { isScriptOfAssertions, readCode } from "./results/files.ts";
import type { Runner } from "./results/findings.ts";

/** Lines are matched by their start, so the rest of a longer one is dropped. */
const LONGEST_LINE = 1000;

interface Summaries {
  /** What a command that starts this runner says. */
  command: RegExp;
  /** Its names in results/, if it has any. */
  known?: Runner[];
  /** Lines that show this runner was at work. Alone, they mean that it ran nothing. */
  seen: RegExp[];
  /** Like `seen`, but any program might print them. They count only if the command names the runner. */
  seenIfNamed?: RegExp[];
  /** Lines that show it ran a test, whether that passed or failed. */
  ran: RegExp[];
}

const RUNNERS: Summaries[] = [
  {
    command: /\btape\b|--test\b/,
    known: ["node:test"],
    seen: [/^[#ℹ] (?:pass|tests) +\d+$/],
    ran: [/^[#ℹ] (?:fail|cancelled) +[1-9]\d*$/], // passes are counted by `countNodePasses`
  },
  {
    command: /\b(?:bats|prove|tap)\b/,
    known: ["mocha"], // which can print TAP
    seen: [/^1\.\.0(?:$| #)/, /^ok \d+ (?!- ).*# skip\b/i, /^0 tests, 0 failures/],
    ran: [/^(?:not )?ok \d+ (?!- |.*# skip\b)/i], // with a dash, the line may be one of Node's suites
  },
  {
    command: /\b(?:jest|vitest)\b/,
    known: ["jest", "vitest"],
    seen: [/^No test(?:s| files) found, exiting/, /^Tests:? +(?:no tests|0 total|\d+ (?:skipped|todo).*(?:total|\)))/],
    seenIfNamed: [/^No test(?:s| files) found\b/],
    ran: [/^Tests:? .*\b[1-9]\d* (?:passed|failed|expected fail)/],
  },
  {
    command: /\b_?mocha\b/,
    known: ["mocha"],
    seen: [/^0 passing \(\d+m?s\)/],
    ran: [/^[1-9]\d* (?:passing|failing)\b/],
  },
  {
    command: /\b(?:ava|bun test|deno test|playwright test)\b/,
    seen: [/^ok \| 0 passed/],
    seenIfNamed: [/^0 pass$/, /^\d+ (?:tests? )?skipped$/],
    ran: [/^[1-9]\d* (?:tests? )?(?:pass|fail)(?:ed)?(?: \(.*\))?$/, /^(?:ok|FAILED) \| [1-9]\d* passed/],
  },
  {
    command: /\b(?:pytest|tox|nox)\b/,
    known: ["pytest"],
    seen: [
      /^(?:=+ )?no tests ran in \d/,
      /^=+ \d+ (?:skipped|deselected|warnings?)\b.* in [\d.]+s.* =+$/,
      /^(?:=+ )?(?:no|[\d/]+) tests? collected\b.* in \d/,
    ],
    seenIfNamed: [/^\d+ (?:skipped|deselected|warnings?)\b.* in \d/],
    ran: [/^(?:=+ )?(?:\d+ \w+, )*[1-9]\d* x?(?:passed|failed)\b.* in \d/],
  },
  { command: /\bnextest\b/, seen: [/^Summary \[.*\] +0 tests run/], ran: [/^Summary \[.*\] +[1-9][\d/]* tests? run/] },
  {
    command: /\b(?:rspec|jasmine|mix test)\b/,
    seen: [/^\d+ (?:example|spec|test)s?, 0 failures/, /^No specs found/],
    ran: [/^(?:\d+ \w+, )?([1-9]\d*) (?:example|spec|test)s?, \d+ failures?(?!.*, \1 (?:pending|skipped|excluded))/],
  },
  {
    command: /\b(?:rake|rails) test\b/,
    seen: [/^\d+ (?:runs|tests), 0 assertions/],
    ran: [/^([1-9]\d*) (?:runs|tests), \d+ assertions(?!.*, \1 skips)/],
  },
  {
    command: /\bmvnw?\b/,
    seen: [/^(?:\[\w+\] )?Tests run: \d+, Failures/, /^\[\w+\] (?:No tests to run|Tests are skipped)/],
    ran: [/^(?:\[\w+\] )?Tests run: ([1-9]\d*), Failures(?!.*Skipped: \1\b)/],
  },
  {
    command: /\bphpunit\b/,
    seen: [/^No tests executed!/, /^Tests: \d+, Assertions: 0/],
    ran: [/^OK \([1-9]\d* tests?/, /^Tests: \d+, Assertions: [1-9]/],
  },
  {
    command: /\bdotnet test\b/,
    seen: [/^No test (?:is available|matches)/, /^\w+! +- Failed: +0, Passed: +0/],
    ran: [/^\w+! +- .*(?:Failed|Passed): +[1-9]/],
  },
  { command: /\bctest\b/, seen: [/^No tests were found!/], ran: [/^\d+% tests passed.* out of [1-9]/] },
  {
    command: /\bcargo\b/, // for output that a filter has left only the summaries of
    known: ["cargo"],
    seen: [/^test result: \w+\. \d+ passed/],
    ran: [/^test result: .*\b[1-9]\d* (?:passed|failed|measured)/],
  },
];

const MOST_ECHOED_COMMANDS = 100;

type Sign = "seen" | "seenIfNamed" | "ran" | null;
/** Reads the lines of one runner. */
type Reader = (line: string) => Sign;

export interface Signs {
  /** A runner was at work. */
  seen: boolean;
  ran: boolean;
  /** A runner that the command names ran tests, and gave no results. */
  ranUnlisted: boolean;
  /** A runner that gave no results began a run, and did not finish it. */
  cutShort: boolean;
}

export interface TestTally {
  read(line: string): void;
  /** Whether the command, a script that it runs, or a command that a package manager has echoed, says this. */
  mentions(pattern: RegExp): boolean;
  /** Call once the output has ended, with the runners that gave results. */
  end(reported: ReadonlySet<Runner>): Signs;
}

/** `cwd` is where the command runs, and `scripts` the text of the scripts that it names. */
export function createTestTally(cwd: string, command: string, scripts: string = ""): TestTally {
  const commands = [command];
  const runs = watchForCutShortRuns(cwd);
  const watch = (runner: Pick<Summaries, "command" | "known">, read: Reader) => ({
    ...runner,
    read,
    signs: new Set<Sign>(),
  });
  const watched = [
    ...RUNNERS.map((runner) => watch(runner, (line) => signIn(line, runner))),
    watch({ command: /\btape\b|--test\b/, known: ["node:test"] }, countNodePasses(cwd)),
    watch({ command: /\bunittest\b/, known: ["unittest"] }, countUnittest()),
  ];
  const mentions = (pattern: RegExp): boolean => [scripts, ...commands].some((text) => pattern.test(text));
  return {
    mentions,
    read(line: string): void {
      const bare = line.slice(0, LONGEST_LINE).trim();
      // npm, pnpm and yarn print each script that they run.
      if (/^[>$] /.test(line) && commands.length < MOST_ECHOED_COMMANDS) commands.push(bare.slice(2));
      runs.read(bare);
      for (const { read, signs } of watched) signs.add(read(bare));
    },
    end(reported: ReadonlySet<Runner>): Signs {
      const ran = watched.filter(({ signs }) => signs.has("ran"));
      const isListed = (known: Runner[] = []): boolean => [...known, "junit" as const].some((one) => reported.has(one));
      return {
        seen: watched.some(
          ({ signs, command }) => signs.has("seen") || (signs.has("seenIfNamed") && mentions(command)),
        ),
        ran: ran.length > 0,
        ranUnlisted: ran.some(({ command, known }) => mentions(command) && !isListed(known)),
        cutShort: runs.cutShort(commands, reported),
      };
    },
  };
}

function signIn(line: string, runner: Summaries): Sign {
  const signs = ["ran", "seen", "seenIfNamed"] as const;
  return signs.find((sign) => runner[sign]?.some((pattern) => pattern.test(line))) ?? null;
}

function countNodePasses(cwd: string): Reader {
  let emptyFiles = 0;
  return (line) => {
    const file = fileReportedAsTest(line);
    const code = file ? readCode(resolve(cwd, file)) : null;
    if (code !== null && !isScriptOfAssertions(code)) emptyFiles++;
    const passes = /^[#ℹ] pass +(\d+)$/.exec(line);
    if (!passes) return null;
    const real = Number(passes[1]) - emptyFiles;
    emptyFiles = 0;
    return real > 0 ? "ran" : "seen";
  };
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
