// What one run of a check tells of its tests.

export interface TestResult {
  /** With the names of the suites around it. It is the same in every checkout, and may repeat within a file. */
  name: string;
  /** From the repository's root. Null if that is not known. */
  file: string | null;
  status: "passed" | "failed" | "skipped";
  /** Why it failed: masked, and cut if long. */
  message?: string;
}

export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
}

export interface TestReport {
  tests: TestResult[];
  /** False if tests ran that are not listed, as where a runner names only those that fail. */
  namesAll: boolean;
  /** Null if the runner does not tell. */
  counts: TestCounts | null;
}
