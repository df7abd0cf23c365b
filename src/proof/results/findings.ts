// Gathers what every source tells of one run's tests, in bounded memory, and makes the report of it.

import { isAbsolute, relative } from "node:path";
import type { TestCounts, TestReport, TestResult } from "../../core/proof/test-results.ts";
import type { Masker } from "../../system/secrets/masking.ts";
import { isLoadError } from "./load-errors.ts";

export const RUNNERS = ["node:test", "vitest", "jest", "mocha", "pytest", "unittest", "cargo", "go", "junit"] as const;
export type Runner = (typeof RUNNERS)[number];

/** A test as its runner tells of it: unmasked, and of any length. */
export interface FoundTest {
  /** Of the suites around it, then its own. */
  names: string[];
  /** Absolute. */
  file?: string;
  status: TestResult["status"];
  message?: string;
}

/** Past this many, tests are counted and not listed. Failures have some more room. */
export const MOST_TESTS = 100_000;
export const MOST_MESSAGES = 1000;
export const NAME_SEPARATOR = " > ";
const LONGEST_NAME = 500;
const LONGEST_MESSAGE = 2000;

export class Findings {
  /** The repository's real path. */
  readonly root: string;
  readonly runners = new Set<Runner>();
  readonly tests: TestResult[] = [];
  readonly counts: TestCounts = { passed: 0, failed: 0, skipped: 0 };
  /** How many tests, files and hooks failed because something could not be loaded, and how many for another reason. */
  readonly failures = { toLoad: 0, other: 0 };
  /** What ended before it was through, if anything did. */
  cutShort: "runner" | "script" | null = null;
  /** Tests ran, and their number is not known. */
  hasUncounted = false;
  #namesAll = true;
  readonly #masker: Masker;

  constructor(root: string, masker: Masker) {
    this.root = root;
    this.#masker = masker;
  }

  addTest({ names, file, status, message = "" }: FoundTest): void {
    this.counts[status]++;
    const failed = status === "failed";
    // Only its first line, since the rest may quote any output.
    if (failed) this.addError(message.trimStart().split("\n", 1).join());
    const hasMessage = failed && this.counts.failed <= MOST_MESSAGES;
    if (this.tests.length >= MOST_TESTS && !hasMessage) {
      this.#namesAll = false;
      return;
    }
    this.tests.push({
      name: this.nameOf(names),
      file: this.#fromRoot(file),
      status,
      ...(hasMessage && message && { message: this.#clean(message.trim(), LONGEST_MESSAGE) }),
    });
  }

  /** For tests that a runner counts and does not name. */
  addUnnamed(status: TestResult["status"], count: number): void {
    if (count <= 0) return;
    this.counts[status] += count;
    this.#namesAll = false;
    if (status === "failed") this.failures.other += count;
  }

  /** For a failure that is no test's: of a file, a suite or a hook. */
  addError(message: string): void {
    this.failures[message.split("\n").some(isLoadError) ? "toLoad" : "other"]++;
  }

  addUnfinishedRun(): void {
    this.cutShort = "runner";
    this.#namesAll = false;
  }

  nameOf(names: string[]): string {
    return this.#clean(names.join(NAME_SEPARATOR), LONGEST_NAME).replace(/\s+/g, " ");
  }

  get ranTests(): boolean {
    return this.counts.passed + this.counts.failed > 0 || this.hasUncounted;
  }

  /** Undefined if nothing is known. */
  report(): TestReport | undefined {
    const namesAll = this.#namesAll && !this.hasUncounted;
    const stoppedAtOnce = this.cutShort !== null && this.tests.length === 0;
    if (this.runners.size === 0 || stoppedAtOnce) return undefined;
    // Files run in any order.
    const tests = this.tests.toSorted(({ file: a }, { file: b }) => (a === b ? 0 : (a ?? "") < (b ?? "") ? -1 : 1));
    return { tests, namesAll, counts: this.hasUncounted ? null : this.counts };
  }

  #fromRoot(file: string | undefined): string | null {
    const path = file && isAbsolute(file) ? relative(this.root, file) : "";
    return path === "" || path.startsWith("../") ? null : this.#masker.clean(path);
  }

  /** Masks before it cuts, so that no part of a secret is left. */
  #clean(text: string, longest: number): string {
    const masked = this.#masker.clean(text);
    const plain = masked.replaceAll(`file://${this.root}/`, "").replaceAll(`${this.root}/`, "");
    const whole = plain.replaceAll(this.root, ".");
    if (whole.length <= longest) return whole;
    // The copy lets go of the long text, which a slice would keep in memory.
    return `${Buffer.from(whole.slice(0, longest).replace(/[\ud800-\udbff]$/, ""))}…`;
  }
}
