// Stands in for checkouts, git and the store under the code that performs runs. It records each thing that is run.

import type { TryResult } from "../../../src/core/proof/runs.ts";
import type { Evidence } from "../../../src/core/proof/state.ts";
import type { TestReport } from "../../../src/core/proof/test-results.ts";
import type { CheckTools } from "../../../src/worker/checks/perform-runs.ts";

type Try = Partial<TryResult>;

export const FAILS: Try = { exitCode: 1 };
export const HANGS: Try = { outcome: "timeout", exitCode: null };

/** Each test is "status name", or "status name file". The file "?" is one that the runner does not name. */
export function reportOf(tests: string[], namesAll = true): TestReport {
  const parsed = tests
    .map((one) => one.split(" "))
    .map(([status, name, file = "a.test"]) => ({ status, name, file: file === "?" ? null : file }));
  const count = (wanted: string) => parsed.filter(({ status }) => status === wanted).length;
  const counts = { passed: count("passed"), failed: count("failed"), skipped: count("skipped") };
  return { tests: parsed, namesAll, counts };
}

/** A try in which these tests ran. */
export function ran(...tests: string[]): Try {
  return { report: reportOf(tests), exitCode: tests.some((one) => one.startsWith("failed")) ? 1 : 0 };
}

export const tryOf = (given: Try = {}): TryResult => ({
  ...{ outcome: "exited", exitCode: 0, ranNoTests: false, durationMs: 1000, output: "" },
  ...given,
});

export const changeTo = (path: string, more = {}) => ({
  ...{ path, why: "a test", from: "base", restore: { kind: "original" } },
  ...more,
});

/**
 * `results` has, under "command@commit", what its tries give in turn. The last one repeats, and what is not named
 * passes. The command "setup" is the checkout's. The base with a change's tests is the commit "tests".
 */
export function fakeChecks(results: Record<string, Try | Try[]> = {}, more: Partial<CheckTools> = {}) {
  const tries: string[] = [];
  const checkouts: string[] = [];
  const kept: { evidence: Evidence; output: string; report?: TestReport }[] = [];
  const tools: CheckTools = {
    earlier: async (commit, command) =>
      kept.findLast(({ evidence }) => evidence.commit === commit && evidence.command === command)?.evidence ?? null,
    async inCheckout(commit, fresh, work) {
      checkouts.push(fresh ? `fresh ${commit}` : commit);
      const setup = results[`setup@${commit}`];
      if (setup) return { command: "setup", result: tryOf(setup) };
      await work(async (command, onStart) => {
        onStart?.();
        const key = `${command}@${commit}`;
        const given = [results[key] ?? {}].flat();
        const number = tries.filter((one) => one === key).length;
        tries.push(key);
        return tryOf(given[number] ?? given.at(-1));
      });
      return null;
    },
    async keep(given, told) {
      const evidence = { ...given, id: `e${kept.length}` };
      kept.push({ evidence, ...told });
      return evidence;
    },
    reportOf: async ({ id }) => kept.find(({ evidence }) => evidence.id === id)?.report ?? null,
    changedPaths: async () => ["src.js"],
    testsOnly: async () => ({ commit: "tests", paths: ["new.test"] }),
    findRestored: async () => [],
    findProbes: async () => ({ probes: [], literals: [] }),
    tryProbe: async () => ({ outcome: "failed", durationMs: 0 }),
    findGuarded: async () => [],
    putBack: async (commit, changes) => `${commit}-${changes.map(({ path }) => path).join("-")}`,
    ...more,
  };
  return { tools, tries, checkouts, kept };
}
