// Learns what one run of one command did with its tests: from hooks, from its output, and from JUnit files.

import type { TryResult } from "../../core/proof/runs.ts";
import type { Environment, Launch } from "../../system/processes.ts";
import { realPath } from "../../system/real-path.ts";
import type { Masker } from "../../system/secrets/masking.ts";
import { createTestTally } from "../no-tests.ts";
import { CargoReader } from "./cargo.ts";
import { withScripts } from "./files.ts";
import { Findings } from "./findings.ts";
import { GoReader, type RunBeside } from "./go.ts";
import { installHooks, withHooks } from "./hooks.ts";
import { readJunit, versionsOf } from "./junit.ts";
import { readRecords } from "./records.ts";

export interface Collecting {
  /** The repository's root, from which test files are named. */
  root: string;
  /** Globs of the JUnit files that the command may write, from the folder in which it runs. */
  results: string[];
}

export interface Collected extends Pick<TryResult, "report"> {
  /** Why the run does not pass though it may exit with 0, as a sentence. */
  objection: string | null;
  failures: Findings["failures"];
}

export interface Collector {
  /** To run the command with. */
  needs: Pick<Launch, "env" | "reads" | "writes">;
  /** Takes each line of output, unmasked and without control codes. */
  read(line: string): void;
  /** Call once every process of the command has ended. */
  finish(succeeded: boolean, runBeside: RunBeside): Promise<Collected>;
  /** Removes the temporary folder. */
  close(): void;
}

/** A run whose last line was filtered out would look cut short. */
const FILTERS_CARGO = /\bcargo\b[^;\n|]{0,200}\| *(?:grep|rg|head|sed|awk)\b/;

const OBJECTIONS = {
  runner: "the test runner stopped before the end of its tests. Does the code exit early?",
  script: "the code under test ended the test script before its last line. Does the code exit early?",
  none: "the test runner ran no test.",
  skipped: "the test runner skipped every test.",
  noneOrSkipped: "the test runner ran no test, or skipped them all.",
};

export function startCollecting(
  { root, results }: Collecting,
  run: { command: string; cwd: string; env: Environment; masker: Masker },
): Collector {
  const cwd = realPath(run.cwd);
  const scripts = withScripts(run.command, cwd);
  const tally = createTestTally(cwd, run.command, scripts);
  const [cargo, go] = [new CargoReader(), new GoReader(/\bgo test\b/.test(scripts))];
  const before = versionsOf(results, cwd);
  const hooks = installHooks();
  return {
    needs: hooks
      ? { env: withHooks(run.env, hooks, scripts, cwd), reads: [hooks.readFrom], writes: [hooks.writeTo] }
      : { env: run.env },
    read(line: string): void {
      for (const reader of [tally, cargo, go]) reader.read(line);
    },
    async finish(succeeded: boolean, runBeside: RunBeside): Promise<Collected> {
      const findings = new Findings(realPath(root), run.masker);
      if (hooks) await readRecords(hooks.writeTo, findings);
      // Beside a runner with hooks, Cargo's or Go's lines may come from one of its tests.
      const isHooked = findings.runners.size > 0;
      const isWhole = !tally.mentions(FILTERS_CARGO);
      if (isWhole && (!isHooked || tally.mentions(/\bcargo\b/))) cargo.addTo(findings, cwd);
      if (!isHooked || tally.mentions(/\bgo test\b/)) await go.addTo(findings, succeeded ? runBeside : null);
      const written = [...versionsOf(results, cwd)].filter(([path, version]) => before.get(path) !== version);
      await readJunit([...new Map(written).keys()], cwd, findings);

      const signs = tally.end(findings.runners);
      findings.hasUncounted ||= signs.ranUnlisted;
      if (signs.cutShort) findings.cutShort ??= "runner";
      const ranNone = !findings.ranTests && !signs.ran && (signs.seen || findings.runners.size > 0);
      const none = findings.counts.skipped > 0 ? "skipped" : signs.seen && !isHooked ? "noneOrSkipped" : "none";
      const objection = succeeded ? (findings.cutShort ?? (ranNone ? none : null)) : null;
      return { report: findings.report(), objection: objection && OBJECTIONS[objection], failures: findings.failures };
    },
    close: () => hooks?.remove(),
  };
}
