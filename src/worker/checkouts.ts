// Gives a worker checkouts of a plan's repository: filled with a commit, set up, and ready to run commands in.

import { join } from "node:path";
import type { Filling } from "../checkouts/fill.ts";
import type { Checkout } from "../checkouts/held-checkout.ts";
import { acquireCheckout, type CheckoutRequest } from "../checkouts/pool.ts";
import { purposeOf } from "../checkouts/pools.ts";
import { onlyInstallsPackages, stampOfPrograms, stampOfVariables } from "../checkouts/setup-conditions.ts";
import { describeDenial } from "../confine/denials.ts";
import { watchForLeftovers } from "../confine/leftovers.ts";
import { Failure, hasCode } from "../core/errors.ts";
import { isFinished, isOver } from "../core/plan/find-goals.ts";
import type { Goal, Plan, ProjectSettings } from "../core/plan/state.ts";
import { passed } from "../core/proof/evidence.ts";
import type { TryResult } from "../core/proof/runs.ts";
import { requireFolder } from "../git/repository/locations.ts";
import { runCommand } from "../proof/run.ts";
import type { FailedSetup } from "./checks/perform-runs.ts";
import { type ProgressContext, withProgress } from "./command-progress.ts";
import { type ConfineContext, confinementFor, confinementOf } from "./confinement.ts";
import type { Uses } from "./context.ts";

export type CheckoutContext = Uses<"home" | "mirror" | "holder" | "env" | "agentFiles" | "store">;
export type CommandContext = ConfineContext & ProgressContext & Uses<"holder" | "masker" | "signal" | "settingsStamp">;

type WantedFiles = Omit<Filling, "author" | "filterMs">;

/** Stands for the command where it is the files that could not be placed. */
const FILLING = "git checkout";

/** Runs a check, and collects the results of its tests. Only setup gets the user's credentials, for private dependencies. */
export async function runInCheckout(
  context: CommandContext,
  plan: ProjectSettings,
  checkout: Checkout,
  command: string,
  { as = "check", onStart }: { as?: "setup" | "check"; onStart?(): void } = {},
): Promise<TryResult> {
  const { holder, masker, signal } = context;
  const { path, env } = checkout;
  const { folder = "", limits, results = [] } = plan.settings;
  const confined = confinementFor(context, checkout, as);
  const where = { cwd: join(path, folder), env, confine: confined?.apply };
  const collect = as === "check" ? { root: path, results } : undefined;
  const removeLeftovers = confined && as === "check" ? await watchForLeftovers(confined.policy) : undefined;
  const seconds = limits.checkSeconds;
  const artifacts = as === "check" ? artifactsFolderOf(checkout) : undefined;
  const result = await withProgress(context, plan.id, { kind: as, command: masker.clean(command) }, (onOutput) =>
    runCommand({ command, ...where, collect, artifacts, holder, masker, signal, seconds, onStart, onOutput }),
  ).finally(removeLeftovers);
  const denial = result.exitCode !== 0 && confined?.denialIn(result.output);
  return denial ? { ...result, output: `${result.output}\n[steadyhand: ${describeDenial(denial)}]\n` } : result;
}

export function artifactsFolderOf({ privateFolder }: Pick<Checkout, "privateFolder">): string {
  return join(privateFolder, "artifacts");
}

/** Puts a commit's files in a checkout, and runs setup there. */
export async function prepareCheckout(
  context: CommandContext,
  plan: ProjectSettings,
  checkout: Checkout,
  what: WantedFiles,
): Promise<FailedSetup | null> {
  try {
    await checkout.fill({ ...what, author: plan.author, filterMs: plan.settings.limits.checkSeconds * 1000 });
  } catch (error) {
    if (!hasCode(error, "SETUP_FAILED")) throw error;
    const output = context.masker.clean(error.message);
    return {
      command: FILLING,
      result: { outcome: "error", exitCode: null, ranNoTests: false, durationMs: 0, output },
    };
  }
  return setUp(context, plan, checkout);
}

/** An agent can start although setup has failed, but not among files that may be another commit's. */
export async function prepareForAgent(
  context: CommandContext,
  plan: ProjectSettings,
  checkout: Checkout,
  what: WantedFiles,
): Promise<void> {
  const failed = await prepareCheckout(context, plan, checkout, what);
  if (failed?.command === FILLING) throw new Failure("SETUP_FAILED", failed.result.output);
}

export function setUp(context: CommandContext, plan: ProjectSettings, checkout: Checkout): Promise<FailedSetup | null> {
  const run = async (command: string): Promise<FailedSetup & { ok: boolean }> => {
    const result = await runInCheckout(context, plan, checkout, command, { as: "setup" });
    return { ok: passed(result), command, result };
  };
  const { setup, folder } = plan.settings;
  const conditions = [
    folder,
    stampOfPrograms(context.env),
    context.settingsStamp,
    stampOfVariables(checkout.env),
    // Under another confinement, what setup added to the home folder may be out of sight.
    confinementOf(context).name !== "none" && context.confine.writable,
  ];
  // What it did outside the checkout for an earlier plan may have been undone since, and checks rely on it.
  const occasion = purposeOf(checkout) === "check" && !onlyInstallsPackages(setup) ? plan.id : undefined;
  return checkout.setUp(setup, run, { conditions: JSON.stringify(conditions), occasion });
}

type Wanted = Pick<CheckoutRequest, "purpose" | "fresh" | "reservedFor" | "isOutdated" | "isFinished">;

/** From a pool that only this chat or plan uses. The caller must release it. */
export function takeCheckout(
  { home, mirror, holder, env, agentFiles }: Omit<CheckoutContext, "store">,
  { id, settings }: ProjectSettings,
  wanted: Wanted,
): Promise<Checkout> {
  requireFolder(home, mirror.repo); // without it, the checkout would silently lack its `copy` files
  const copy = [...settings.copy, ...(wanted.purpose === "check" ? [] : agentFiles)];
  return acquireCheckout({ home, mirror, holder, env, plan: id, copy, subfolder: settings.folder, ...wanted });
}

/** From the repository's pool, where an earlier plan may have left one that is set up. The caller must release it. */
export function takeSharedCheckout(context: CheckoutContext, plan: Plan, wanted: Wanted): Promise<Checkout> {
  const hasFinished = (other: string): Promise<boolean> =>
    context.store.plans.read(other).then(
      (reading) => isFinished(reading.plan) && !reading.driven,
      (error: unknown) => (hasCode(error, "NO_PLAN") ? false : Promise.reject(error)),
    );
  const isOutdated = async (name: string): Promise<boolean> => {
    const { plan: now } = await context.store.plans.read(plan.id);
    return now.goals.every((goal) => isOver(goal) || reservationOf(now, goal) !== name);
  };
  return takeCheckout(context, plan, { ...wanted, isOutdated, isFinished: hasFinished });
}

/** The name under which a goal keeps its owner's checkout. */
export function reservationOf({ edition }: Plan, { id, checkoutId }: Goal): string {
  return `${edition}.${id}.${checkoutId}`;
}

export async function inCheckout<T>(
  context: CheckoutContext,
  plan: Plan,
  wanted: Pick<Wanted, "purpose" | "fresh">,
  work: (checkout: Checkout) => Promise<T>,
): Promise<T> {
  const checkout = await takeSharedCheckout(context, plan, wanted);
  try {
    return await work(checkout);
  } finally {
    await checkout.release({ unreserve: true });
  }
}
