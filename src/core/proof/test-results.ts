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

/** In a plan's state. The rest are counted. */
export const MOST_TESTS_NAMED = 50;

export function testsWith(status: TestResult["status"], report: TestReport | null | undefined): TestResult[] {
  return report?.tests.filter((test) => test.status === status) ?? [];
}

/** The tests that are not among `others`. Names repeat, so each of the others stands for one test only. */
export function withoutTests(tests: readonly TestResult[], others: readonly TestResult[]): TestResult[] {
  const keyOf = ({ file, name }: TestResult): string => `${file}\0${name}`;
  const left = new Map<string, number>();
  for (const key of others.map(keyOf)) left.set(key, (left.get(key) ?? 0) + 1);
  return tests.filter((test) => {
    const unmatched = left.get(keyOf(test)) ?? 0;
    left.set(keyOf(test), unmatched - 1);
    return unmatched <= 0;
  });
}
