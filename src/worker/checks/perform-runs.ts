// Performs the runs that the core says are owed, and hands it their results. All I/O is behind `CheckTools`, so the
// simulation runs this same code.

import type { CheckRun, Evidence, FinalRun, Goal, Plan, Proof } from "../../core/plan/state.ts";
import {
  endsRun,
  type FoundChange,
  finalRun,
  finalRunWithOriginals,
  goalRunWithOriginals,
  isFresh,
  judgeFinal,
  judgeGoal,
  judgeTries,
  type OwedRun,
  owesSecondTry,
  reuse,
  type TryResult,
} from "../../core/proof/runs.ts";

export interface FailedSetup {
  command: string;
  result: TryResult;
}

export interface CheckTools {
  /** The command's last result on the same files. */
  earlier(commit: string, command: string): Promise<Evidence | null>;
  /** Sets a checkout of the commit up, and unless that fails gives `work` a way to try commands, each on clean files. */
  inCheckout(
    commit: string,
    fresh: boolean,
    work: (tryCommand: (command: string) => Promise<TryResult>) => Promise<void>,
  ): Promise<FailedSetup | null>;
  keep(evidence: Omit<Evidence, "id">, output: string): Promise<Evidence>;
  /** The guarded changes from `base` to `commit`, and those that landed unaccepted and still differ from their original. */
  findGuarded(base: string, commit: string): Promise<FoundChange[]>;
  /** A commit like this one, with the originals. */
  putBack(commit: string, changes: FoundChange[]): Promise<string>;
}

export async function performRun(tools: CheckTools, owed: OwedRun): Promise<CheckRun> {
  const commit = owed.putBack.length > 0 ? await tools.putBack(owed.commit, owed.putBack) : owed.commit;
  const found = new Map<string, Evidence | null>();
  for (const { command } of owed.checks) {
    found.set(command, isFresh(owed) ? null : reuse(commit, await tools.earlier(commit, command)));
  }
  const keep = (command: string, { output, ...result }: ReturnType<typeof judgeTries>): Promise<Evidence> =>
    tools.keep({ command, commit, ...result, reused: false }, output);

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

/** `base` is the commit that the work stands on. */
export async function proveGoal(
  tools: CheckTools,
  plan: Plan,
  goal: Goal,
  base: string,
  owed: OwedRun,
): Promise<Proof> {
  const finding = tools.findGuarded(base, owed.commit);
  // The search runs beside the checks, and must be over before this returns, even if they are cut short.
  const settled = finding.catch(() => {});
  const run = await performRun(tools, owed).finally(() => settled);
  const guarded = await finding;
  const second = goalRunWithOriginals(plan, goal, owed, run, guarded);
  return judgeGoal(run, guarded, second && (await performRun(tools, second)));
}

export async function provePlan(tools: CheckTools, plan: Plan): Promise<FinalRun> {
  const owed = finalRun(plan);
  const run = await performRun(tools, owed);
  const unaccepted = await tools.findGuarded(plan.tip, plan.tip);
  const second = finalRunWithOriginals(owed, run, unaccepted);
  return judgeFinal(run, unaccepted, second && (await performRun(tools, second)));
}
