// Runs checks on one commit, each in a checkout that holds only that commit and what `setup` and `copy` made.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Checkout } from "../../checkouts/held-checkout.ts";
import { acquireCheckout, type CheckoutRequest } from "../../checkouts/pool.ts";
import { hasCode } from "../../core/errors.ts";
import type { CheckRun, Evidence, Plan, ProjectSettings } from "../../core/plan/state.ts";
import { passed } from "../../core/proof/evidence.ts";
import { isTimeout } from "../../core/proof/timeouts.ts";
import { requireFolder } from "../../git/repository/locations.ts";
import { type CommandResult, runCommand } from "../../proof/run.ts";
import { machineIdOf } from "../../system/shared-store.ts";
import type { Shift, Task } from "../context.ts";

export type Runner = Shift & { signal: AbortSignal };

export interface Keeping {
  /** A new checkout, and no pass from before. */
  fresh: boolean;
  /** Commands that get no second try. */
  once?: readonly string[];
  /** Once a command has timed out the work has failed, and the others are not worth the wait. */
  stopsAtTimeout?: boolean;
  keep(tree: string, evidence: Omit<Evidence, "id">, output: string): Promise<Evidence>;
}

/** Keeps evidence in the store, under the task's lease. */
export function storedIn({ store, fence }: Task, plan: Plan): Keeping {
  return { fresh: false, keep: (tree, evidence, output) => store.evidence.add(plan.id, fence, tree, evidence, output) };
}

export async function runChecks(
  runner: Runner,
  plan: Plan,
  commit: string,
  commands: readonly string[],
  { fresh, once = [], stopsAtTimeout, keep }: Keeping,
): Promise<CheckRun> {
  const tree = await runner.mirror.treeOf(commit);
  const found = new Map<string, Evidence>();
  for (const command of fresh ? [] : commands) {
    const earlier = await runner.store.evidence.latest(plan, command, tree);
    if (earlier && passed(earlier)) found.set(command, { ...earlier, commit, reused: true });
  }
  const record = (command: string, { output, ...result }: CommandResult, flaky = false): Promise<Evidence> =>
    keep(tree, { command, commit, ...result, flaky, reused: false }, output);

  const owed = commands.filter((command) => !found.has(command));
  const runOwed = async (checkout: Checkout): Promise<Evidence | null> => {
    const failure = await prepareCheckout(runner, plan, checkout, { head: commit });
    if (failure) return record(failure.command, failure.result);
    for (const [index, command] of owed.entries()) {
      if (index > 0) await checkout.scrub();
      const [result, flaky] = once.includes(command)
        ? [await run(runner, plan, checkout, command), false]
        : await tryTwice(runner, plan, checkout, command);
      found.set(command, await record(command, result, flaky));
      if (stopsAtTimeout && isTimeout(result) && !plan.red?.includes(command)) break;
    }
    return null;
  };
  const allReused = commands.length > 0 && owed.length === 0;
  const failedSetup = allReused
    ? null
    : await oneAtATime(runner, plan, () => inCheckout(runner, plan, { purpose: "check", fresh }, runOwed));
  return { commit, failedSetup, evidence: failedSetup ? [] : commands.flatMap((command) => found.get(command) ?? []) };
}

/** The result, and whether it is flaky. A command that timed out gets no second try. */
async function tryTwice(
  runner: Runner,
  plan: Plan,
  checkout: Checkout,
  command: string,
): Promise<[CommandResult, boolean]> {
  const first = await run(runner, plan, checkout, command);
  if (passed(first) || isTimeout(first)) return [first, false];
  await checkout.scrub();
  const second = await run(runner, plan, checkout, command);
  if (!passed(second)) return [second, false];
  return [
    { ...second, output: `${second.output}\n[steadyhand: the first try failed, with this output]\n${first.output}` },
    true,
  ];
}

function run(
  { holder, masker, signal }: Runner,
  plan: ProjectSettings,
  { path, env }: Checkout,
  command: string,
): Promise<CommandResult> {
  const { folder = "", limits } = plan.settings;
  return runCommand({ command, cwd: join(path, folder), env, holder, masker, signal, seconds: limits.checkSeconds });
}

interface FailedSetup {
  command: string;
  result: CommandResult;
}

/** Puts a commit's files in a checkout, and runs setup there. */
export async function prepareCheckout(
  runner: Runner,
  plan: ProjectSettings,
  checkout: Checkout,
  what: { head: string; files?: string; version?: string },
): Promise<FailedSetup | null> {
  try {
    await checkout.fill({ ...what, author: plan.author, filterMs: plan.settings.limits.checkSeconds * 1000 });
  } catch (error) {
    if (!hasCode(error, "SETUP_FAILED")) throw error;
    const output = runner.masker.clean(error.message);
    return {
      command: "git checkout",
      result: { outcome: "error", exitCode: null, ranNoTests: false, durationMs: 0, output },
    };
  }
  return setUp(runner, plan, checkout);
}

export function setUp(runner: Runner, plan: ProjectSettings, checkout: Checkout): Promise<FailedSetup | null> {
  return checkout.setUp(plan.settings.setup, async (command) => {
    const result = { ...(await run(runner, plan, checkout, command)), ranNoTests: false };
    return { ok: passed(result), command, result };
  });
}

export function checkoutOptions(
  { home, mirror, holder, env }: Shift,
  plan: ProjectSettings,
): Omit<CheckoutRequest, "purpose"> {
  requireFolder(home, mirror.repo); // without it, the checkout would silently lack its `copy` files
  return { home, mirror, holder, env, plan: plan.id, copy: plan.settings.copy, subfolder: plan.settings.folder };
}

export async function inCheckout<T>(
  shift: Shift,
  plan: Plan,
  wanted: { purpose: "check" | "review"; fresh?: boolean },
  work: (checkout: Checkout) => Promise<T>,
): Promise<T> {
  const checkout = await acquireCheckout({ ...checkoutOptions(shift, plan), ...wanted });
  try {
    return await work(checkout);
  } finally {
    await checkout.release({ vacate: true });
  }
}

/** Test suites share databases, so one repository's checks take turns in a home unless it says otherwise. */
async function oneAtATime<T>({ store, home, holder, signal }: Runner, plan: Plan, work: () => Promise<T>): Promise<T> {
  if (plan.settings.parallelChecks) return work();
  const lock = `checks ${machineIdOf(home)} ${plan.repo.id}`;
  while (!(await store.holders.tryLock(lock, holder))) await sleep(50, undefined, { signal });
  try {
    return await work();
  } finally {
    await store.holders.unlock(lock, holder);
  }
}
