// Performs the runs that the core says are owed, and hands it their results. All I/O is behind `CheckTools`, so the
// simulation runs this same code.

import type { Plan } from "../../core/plan/state.ts";
import type { Probe, SharedLiteral } from "../../core/proof/probes.ts";
import {
  endsRun,
  type FoundChange,
  finalRun,
  finalRunWithOriginals,
  isFresh,
  judgeFinal,
  judgeTries,
  type OwedRun,
  owesSecondTry,
  reuse,
  type TestsOnly,
  type TryResult,
} from "../../core/proof/runs.ts";
import type { CheckRun, Evidence, FinalRun } from "../../core/proof/state.ts";
import type { TestReport } from "../../core/proof/test-results.ts";

export interface FailedSetup {
  command: string;
  result: TryResult;
}

/** `onStart` is called once the command is running. */
type TryCommand = (command: string, onStart?: () => void) => Promise<TryResult>;

export interface CheckTools {
  /** The command's last result on the same files. */
  earlier(commit: string, command: string): Promise<Evidence | null>;
  /** Sets a checkout of the commit up, and unless that fails gives `work` a way to try commands, each on clean files. */
  inCheckout(
    commit: string,
    fresh: boolean,
    work: (tryCommand: TryCommand) => Promise<void>,
  ): Promise<FailedSetup | null>;
  keep(evidence: Omit<Evidence, "id">, told: Pick<TryResult, "output" | "report" | "contents">): Promise<Evidence>;
  reportOf(evidence: Evidence): Promise<TestReport | null>;
  changedPaths(base: string, commit: string): Promise<string[]>;
  testsOnly(base: string, commit: string): Promise<TestsOnly>;
  /** The files whose landed guarded change is undone by the change from `base` to `commit`. */
  findRestored(base: string, commit: string): Promise<string[]>;
  findProbes(base: string, commit: string): Promise<{ probes: Probe[]; literals: SharedLiteral[] }>;
  /** Runs setup and the commands on the commit with the probe's change, until one fails or `ms` have passed. */
  tryProbe(
    commit: string,
    probe: Probe,
    commands: string[],
    ms: number,
  ): Promise<{ outcome: "passed" | "failed" | "timeout"; durationMs: number }>;
  /** The guarded changes from `base` to `commit`, and those that landed unaccepted and still differ from their original. */
  findGuarded(base: string, commit: string): Promise<FoundChange[]>;
  /** A commit like this one, with the originals. */
  putBack(commit: string, changes: FoundChange[]): Promise<string>;
}

export async function performRun(tools: CheckTools, owed: OwedRun): Promise<CheckRun> {
  const commit = owed.putBack.length > 0 ? await tools.putBack(owed.commit, owed.putBack) : owed.commit;
  const found = new Map<string, Evidence | null>();
  for (const { command, again } of owed.checks) {
    found.set(command, again || isFresh(owed) ? null : reuse(owed, commit, await tools.earlier(commit, command)));
  }
  const keep = (
    command: string,
    { output, report, contents, ...result }: ReturnType<typeof judgeTries>,
  ): Promise<Evidence> =>
    tools.keep(
      { command, commit, ...result, ...(report?.counts && { tests: report.counts }), reused: false },
      { output, report, contents },
    );

  const toRun = owed.checks.filter(({ command }) => !found.get(command));
  // With no check at all, it is still worth seeing that setup works.
  if (toRun.length > 0 || owed.checks.length === 0) {
    const failed = await tools.inCheckout(commit, isFresh(owed), async (tryCommand) => {
      for (const check of toRun) {
        const first = await tryCommand(check.command);
        const result = judgeTries(first, owesSecondTry(owed, check, first) ? await tryCommand(check.command) : null);
        found.set(check.command, await keep(check.command, result));
        if (endsRun(owed, check, result)) return;
      }
    });
    if (failed)
      return { commit, failedSetup: await keep(failed.command, judgeTries(failed.result, null)), evidence: [] };
  }
  return { commit, failedSetup: null, evidence: [...found.values()].filter((evidence) => evidence !== null) };
}

/**
 * Does `other` while the run's checks do, so that it does not hold up their start. If none has to be run, it comes
 * after. Nothing is still under way when this rejects.
 */
export async function performRunBeside<T>(
  tools: CheckTools,
  owed: OwedRun,
  other: () => Promise<T>,
): Promise<[CheckRun, T]> {
  let started: Promise<T> | undefined;
  let ended: Promise<unknown> | undefined;
  const start = (): void => {
    started = other();
    ended = Promise.allSettled([started]);
  };
  const run = await performRun(whenChecksStart(tools, start), owed).finally(() => ended);
  return [run, await (started ?? other())];
}

/** The same tools, which call `start` once the first command is running. */
export function whenChecksStart(tools: CheckTools, start: () => void): CheckTools {
  let hasStarted = false;
  const inCheckout: CheckTools["inCheckout"] = (commit, fresh, work) =>
    tools.inCheckout(commit, fresh, (tryCommand) =>
      work((command, onStart) =>
        tryCommand(command, () => {
          onStart?.();
          if (!hasStarted) start();
          hasStarted = true;
        }),
      ),
    );
  return { ...tools, inCheckout };
}

export async function provePlan(tools: CheckTools, plan: Plan): Promise<FinalRun> {
  const owed = finalRun(plan);
  const run = await performRun(tools, owed);
  const unaccepted = await tools.findGuarded(plan.tip, plan.tip);
  const second = finalRunWithOriginals(owed, run, unaccepted);
  return judgeFinal(run, unaccepted, second && (await performRun(tools, second)));
}
