// Reads the tests of `cargo test` from its output.

import { basename, dirname, join } from "node:path";
import type { TestCounts } from "../../core/proof/test-results.ts";
import { findFiles, readText } from "./files.ts";
import { type Findings, type FoundTest, MOST_MESSAGES, MOST_TESTS } from "./findings.ts";

/** One run of a test binary, or of a crate's doctests. */
interface Run {
  /** Its main source file, from its crate's folder, and the binary's name. `cargo test -q` tells neither. */
  target?: { source: string; binary: string };
  tests: Map<string, Pick<FoundTest, "status" | "message">>;
  counts?: TestCounts;
  /** The run that was unfinished when this one began. If that finishes after all, one of its tests started this one. */
  outer?: Run;
}

const STATUSES = { ok: "passed", FAILED: "failed", ignored: "skipped" } as const;
const DOCTEST = /^(.+?) - (.*?) ?\(line \d+\)/;
const LONGEST_MESSAGE = 10_000;

export class CargoReader {
  readonly #runs: Run[] = [];
  #open: Run | undefined;
  #target: Run["target"];
  /** The failed test whose output is being printed. */
  #failure: { message?: string } | undefined;
  #named = 0;
  #messages = 0;

  read(line: string): void {
    const target = /^\s*Running (?:unittests )?(\S.*\.rs) \(.*?([^/]+)-[0-9a-f]+\)$/.exec(line);
    if (target) this.#target = { source: target[1] ?? "", binary: target[2] ?? "" };
    if (/^running \d+ tests?$/.test(line)) {
      this.#open = { target: this.#target, tests: new Map(), outer: this.#open };
      this.#runs.push(this.#open);
      this.#target = this.#failure = undefined;
    } else if (this.#open) {
      this.#readInRun(line, this.#open);
    }
  }

  #readInRun(line: string, run: Run): void {
    const summary = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured/.exec(line);
    const failure = /^---- (.+) stdout ----$/.exec(line)?.[1];
    const [, name, outcome] = /^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)\b/.exec(line) ?? [];
    if (summary) {
      const [passed = 0, failed = 0, skipped = 0, measured = 0] = summary.slice(1).map(Number);
      run.counts = { passed: passed + measured, failed, skipped };
      this.#open = run.outer;
      this.#failure = undefined;
    } else if (failure && line.length < 1000) {
      // `--show-output` prints the output of tests that passed in the same way.
      const isWanted = run.tests.get(failure)?.status === "failed" && this.#messages++ < MOST_MESSAGES;
      this.#failure = isWanted ? run.tests.get(failure) : {};
    } else if (line === "failures:") {
      this.#failure = undefined;
    } else if (this.#failure) {
      const { message = "" } = this.#failure;
      if (message.length < LONGEST_MESSAGE && !line.startsWith("note: run with")) {
        this.#failure.message = `${message}${line}\n`;
      }
    } else if (name && outcome) {
      this.#add(run, name, STATUSES[outcome as keyof typeof STATUSES]);
    } else if (line.endsWith(" --- FAILED")) {
      this.#add(run, line.slice(0, -" --- FAILED".length), "failed");
    }
  }

  #add(run: Run, name: string, status: FoundTest["status"]): void {
    const printed = name.replace(/(?<=\(line \d+\)) - compile(?: fail)?$/, "");
    if (this.#named++ < MOST_TESTS) run.tests.set(printed, { status });
  }

  addTo(findings: Findings, cwd: string): void {
    const runs = this.#runs.filter(({ outer }) => !outer?.counts);
    if (runs.length === 0) return;
    findings.runners.add("cargo");
    const locate = createLocator(findings.root, cwd);
    for (const { target, tests, counts } of runs) {
      const unnamed = { passed: 0, failed: 0, skipped: 0, ...counts };
      for (const [printed, result] of tests) {
        const [, source, item] = DOCTEST.exec(printed) ?? [];
        const names = [source ? `${item} (doctest)`.trim() : printed];
        findings.addTest({ names, file: source ? locate.doctest(source) : locate.test(printed, target), ...result });
        unnamed[result.status]--;
      }
      for (const status of Object.values(STATUSES)) findings.addUnnamed(status, unnamed[status]);
      if (!counts) findings.addUnfinishedRun();
    }
  }
}

interface Locator {
  doctest(source: string): string | undefined;
  test(name: string, target: Run["target"]): string | undefined;
}

/** Cargo names neither a test's file nor its crate's folder, so both are looked for. A tie gives no answer. */
function createLocator(root: string, cwd: string): Locator {
  const texts = new Map<string, string | null>();
  const read = (path: string): string | null => {
    if (!texts.has(path)) texts.set(path, readText(path));
    return texts.get(path) ?? null;
  };
  const crates = findFiles(root, "**/Cargo.toml", ["target", "vendor"]).map(dirname);
  const only = (paths: string[]): string | undefined => (paths.length === 1 ? paths[0] : undefined);
  let everyMain: string[] | undefined;

  function mainFilesOf(target: Run["target"]): string[] {
    if (!target) {
      everyMain ??= crates.flatMap((crate) => findFiles(crate, "{src/lib,src/main,tests/*}.rs"));
      return everyMain;
    }
    const having = crates.filter((crate) => read(join(crate, target.source)) !== null);
    const named = having.filter((crate) =>
      read(join(crate, "Cargo.toml"))?.replaceAll("-", "_").includes(`name = "${target.binary}"`),
    );
    return (named.length > 0 ? named : having).map((crate) => join(crate, target.source));
  }

  /** The file of the innermost module that has one. */
  function moduleFile(main: string, modules: string[]): string {
    const paths = modules.map((_, index) => join(dirname(main), ...modules.slice(0, index + 1))).reverse();
    return paths.flatMap((path) => [`${path}.rs`, `${path}/mod.rs`]).find((path) => read(path) !== null) ?? main;
  }

  const mains = new Map<Run["target"], string[]>();
  return {
    doctest(source) {
      const found = [...new Set([cwd, ...crates])].map((folder) => join(folder, source)).filter((path) => read(path));
      return found[0] === join(cwd, source) ? found[0] : only(found);
    },
    test(name, target) {
      if (!mains.has(target)) mains.set(target, mainFilesOf(target));
      const modules = name.split("::").slice(0, -1);
      const files = [...new Set(mains.get(target)?.map((main) => moduleFile(main, modules)))];
      const declaration = `fn ${basename(name.replaceAll("::", "/"))}(`;
      return (target && only(files)) ?? only(files.filter((path) => read(path)?.includes(declaration)));
    },
  };
}
