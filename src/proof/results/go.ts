// Reads the tests of `go test` from its output. Without `-v` or `-json`, Go names only those that fail.

import { dirname, join } from "node:path";
import { findFiles, readText } from "./files.ts";
import { type Findings, type FoundTest, MOST_MESSAGES, MOST_TESTS } from "./findings.ts";

/** What Go printed of one package. */
interface Package {
  tests: { name: string; status: FoundTest["status"]; message?: string }[];
  /** What each test that has begun, and not ended, has logged. */
  running: Map<string, string>;
  /** Takes the indented lines that follow. */
  log?: (line: string) => void;
  isVerbose: boolean;
  /** The test binary has printed its last line, `PASS` or `FAIL`. Go shows that only in some of its modes. */
  reachedEnd: boolean;
  hasUnnamed: boolean;
}

interface Summary extends Package {
  path: string;
  outcome: "ok" | "failed" | "no tests" | "not built";
}

/** Runs a command beside the check, and gives each line of its output to `read`. */
export type RunBeside = (command: string, cwd: string, read: (line: string) => void) => Promise<void>;

const STATUSES = { PASS: "passed", FAIL: "failed", SKIP: "skipped" } as const;
const LONGEST_MESSAGE = 10_000;
const SUMMARIES: [RegExp, Summary["outcome"]][] = [
  [/^\? {3}\t(\S+)\t\[no test files\]/, "no tests"],
  [/^\t(\S+)\t\tcoverage: /, "no tests"], // with -cover, since Go 1.22
  [/^ok {2}\t(\S+)\t.*\[no tests to run\]/, "no tests"],
  [/^ok {2}\t(\S+)\t(?:[\d.]+s|\(cached\))/, "ok"],
  [/^FAIL\t(\S+) \[(?:build|setup) failed\]/, "not built"],
  [/^FAIL\t(\S+)\t[\d.]+s/, "failed"],
];

export class GoReader {
  /** By package with `-json`, which mixes their lines. Otherwise one package is printed at a time. */
  readonly #open = new Map<string, Package>();
  readonly #done: Summary[] = [];
  /** With `-json`, the start of a line whose rest comes in a later event. */
  readonly #partial = new Map<string, string>();
  #named = 0;
  #messages = 0;
  readonly #isNamed: boolean;

  /** `isNamed`: the command runs `go test`, so that lines count which any program might print. */
  constructor(isNamed: boolean) {
    this.#isNamed = isNamed;
  }

  read(line: string): void {
    const event = line.startsWith('{"') ? outputEvent(line) : null;
    if (!event) {
      this.#readText("", line);
      return;
    }
    const lines = ((this.#partial.get(event.path) ?? "") + event.output).split("\n");
    this.#partial.set(event.path, lines.pop()?.slice(0, LONGEST_MESSAGE) ?? "");
    for (const one of lines) this.#readText(event.path, one);
  }

  #readText(key: string, line: string): void {
    // With -cover, a package with neither tests nor statements gets half a line, which the next package's goes on.
    const [, empty, rest = ""] = (this.#isNamed && /^\t(\S+)\t\t(?!coverage: )(.*)/.exec(line)) || [];
    if (empty) {
      this.#done.push({ ...newPackage(), path: empty, outcome: "no tests" });
      this.#readText(key, rest);
      return;
    }
    const current = this.#open.get(key) ?? newPackage();
    this.#open.set(key, current);
    const [, action, begun] = /^=== (RUN|CONT|NAME) +(\S+)$/.exec(line) ?? [];
    const [, outcome, ended] = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/.exec(line) ?? [];
    if (begun) {
      current.isVerbose = true;
      if (action === "RUN" && current.running.size < MOST_TESTS) current.running.set(begun, "");
      current.log = (text) => {
        const logged = current.running.get(begun);
        if (logged !== undefined) current.running.set(begun, append(logged, text));
      };
    } else if (ended) {
      this.#endTest(current, ended, STATUSES[outcome as keyof typeof STATUSES]);
    } else if (/^(?: {4}|panic: )/.test(line)) {
      current.log?.(line.trim());
    } else if (line === "PASS" || line === "FAIL") {
      current.reachedEnd = true;
    } else {
      const [pattern, result] = SUMMARIES.find(([summary]) => summary.test(line)) ?? [];
      if (!pattern || !result) return;
      this.#done.push({ ...current, path: pattern.exec(line)?.[1] ?? "", outcome: result });
      this.#open.delete(key);
    }
  }

  #endTest(current: Package, name: string, status: FoundTest["status"]): void {
    const hasMessage = status === "failed" && this.#messages++ < MOST_MESSAGES;
    const test = { name, status, message: hasMessage ? current.running.get(name) : undefined };
    current.running.delete(name);
    current.log = (text) => {
      if (hasMessage) test.message = append(test.message ?? "", text);
    };
    if (this.#named++ < MOST_TESTS || hasMessage) current.tests.push(test);
    else current.hasUnnamed = true;
  }

  /** `runBeside` is null for a check that has failed anyway. */
  async addTo(findings: Findings, runBeside: RunBeside | null): Promise<void> {
    if (this.#done.length === 0) return;
    findings.runners.add("go");
    const modules = modulesIn(findings.root);
    for (const { path, outcome, tests, running, isVerbose, hasUnnamed } of this.#done) {
      const files = tests.length > 0 ? testFilesIn(modules, path) : undefined;
      for (const { name, ...result } of tests) {
        findings.addTest({ names: [name], file: files?.get(name.split("/", 1).join()), ...result });
      }
      if (outcome === "not built") findings.failures.toLoad++;
      if (outcome === "failed" && !tests.some(({ status }) => status === "failed")) findings.failures.other++;
      if (outcome === "ok" && running.size > 0 && !hasUnnamed) findings.addUnfinishedRun();
      if (hasUnnamed || (!isVerbose && (outcome === "ok" || outcome === "failed"))) findings.hasUncounted = true;
    }
    const doubtful = this.#done.filter(({ outcome, reachedEnd }) => outcome === "ok" && !reachedEnd);
    if (!runBeside || doubtful.length === 0 || !mayExitAtStart(findings.root)) return;
    for (const module of modules) {
      const paths = doubtful.map(({ path }) => path).filter((path) => moduleOf(modules, path) === module);
      if (paths.length > 0 && (await exitsAtStart(paths, module.folder, runBeside))) findings.addUnfinishedRun();
    }
  }
}

function newPackage(): Package {
  return { tests: [], running: new Map(), isVerbose: false, reachedEnd: false, hasUnnamed: false };
}

function append(message: string, line: string): string {
  return message.length < LONGEST_MESSAGE ? `${message}${line}\n` : message;
}

function outputEvent(line: string): { path: string; output: string } | null {
  try {
    const { Action: action, Package: path, Output: output } = JSON.parse(line);
    return action === "output" && typeof path === "string" && typeof output === "string" ? { path, output } : null;
  } catch {
    return null;
  }
}

interface Module {
  path: string;
  folder: string;
}

/** The innermost first. */
function modulesIn(root: string): Module[] {
  return findFiles(root, "**/go.mod", ["vendor", "testdata"])
    .map((file) => ({ path: /^module\s+"?([^\s"]+)/m.exec(readText(file) ?? "")?.[1] ?? "", folder: dirname(file) }))
    .sort((a, b) => b.path.length - a.path.length);
}

function moduleOf(modules: Module[], path: string): Module | undefined {
  return modules.find((module) => `${path}/`.startsWith(`${module.path}/`));
}

/** The file of each of a package's test functions. */
function testFilesIn(modules: Module[], path: string): Map<string | undefined, string> {
  const module = moduleOf(modules, path);
  const files = module ? findFiles(join(module.folder, path.slice(module.path.length)), "*_test.go") : [];
  const functionsIn = (file: string): RegExpExecArray[] => [...(readText(file) ?? "").matchAll(/^func (\w+)\(/gm)];
  return new Map(files.flatMap((file) => functionsIn(file).map(([, name]) => [name, file])));
}

/** Spares most repositories the second start of their test binaries. */
function mayExitAtStart(root: string): boolean {
  return findFiles(root, "**/*.go", ["vendor", "testdata"]).some((file) => {
    const code = file.endsWith("_test.go") ? "" : (readText(file) ?? "");
    const outsideMain = code.replace(/^func main\(\) \{\n[\s\S]*?^\}/m, "");
    return /\b(?:os|syscall)\.Exit\b(?!\([1-9])/.test(outsideMain);
  });
}

/**
 * Go prints the same `ok` for a package whose tests passed, and for one that exited while it was initialized. So each
 * test binary is started again, with no test to run, and traces its initializing: the last step is that of `main`.
 */
async function exitsAtStart(paths: string[], folder: string, runBeside: RunBeside): Promise<boolean> {
  const packages = paths.filter((path) => /^\w[\w./~+-]*$/.test(path)).join(" ");
  let initialized = false;
  let exits = false;
  await runBeside(`go test -v -vet=off -run '^$' -exec 'env GODEBUG=inittrace=1' ${packages}`, folder, (line) => {
    initialized ||= line.startsWith("init main @");
    if (!/^(?:ok {2}|FAIL)\t/.test(line)) return;
    exits ||= line.startsWith("ok") && !initialized && !line.includes("[no tests to run]");
    initialized = false;
  });
  return exits;
}
