// Gives a worker checkouts of a plan's repository: filled with a commit, set up, and ready to run commands in.

import { join } from "node:path";
import type { Checkout } from "../checkouts/held-checkout.ts";
import { acquireCheckout, type CheckoutRequest } from "../checkouts/pool.ts";
import { hasCode } from "../core/errors.ts";
import type { Plan, ProjectSettings } from "../core/plan/state.ts";
import { passed } from "../core/proof/evidence.ts";
import type { TryResult } from "../core/proof/runs.ts";
import { requireFolder } from "../git/repository/locations.ts";
import { type CommandOptions, runCommand } from "../proof/run.ts";
import type { FailedSetup } from "./checks/perform-runs.ts";
import type { Uses } from "./context.ts";

export type CheckoutContext = Uses<"home" | "mirror" | "holder" | "env">;
export type CommandContext = Uses<"holder" | "masker" | "signal">;

/** Runs a check, and collects the results of its tests. */
export function runInCheckout(
  context: CommandContext,
  plan: ProjectSettings,
  checkout: Checkout,
  command: string,
): Promise<TryResult> {
  const collect = { root: checkout.path, results: plan.settings.results ?? [] };
  return runCommand({ ...commandOptions(context, plan, checkout), command, collect });
}

function commandOptions(
  { holder, masker, signal }: CommandContext,
  plan: ProjectSettings,
  { path, env }: Checkout,
): Omit<CommandOptions, "command"> {
  const { folder = "", limits } = plan.settings;
  return { cwd: join(path, folder), env, holder, masker, signal, seconds: limits.checkSeconds };
}

/** Puts a commit's files in a checkout, and runs setup there. */
export async function prepareCheckout(
  context: CommandContext,
  plan: ProjectSettings,
  checkout: Checkout,
  what: { head: string; files?: string; version?: string },
): Promise<FailedSetup | null> {
  try {
    await checkout.fill({ ...what, author: plan.author, filterMs: plan.settings.limits.checkSeconds * 1000 });
  } catch (error) {
    if (!hasCode(error, "SETUP_FAILED")) throw error;
    const output = context.masker.clean(error.message);
    return {
      command: "git checkout",
      result: { outcome: "error", exitCode: null, ranNoTests: false, durationMs: 0, output },
    };
  }
  return setUp(context, plan, checkout);
}

export function setUp(context: CommandContext, plan: ProjectSettings, checkout: Checkout): Promise<FailedSetup | null> {
  return checkout.setUp(plan.settings.setup, async (command) => {
    const result = await runCommand({ ...commandOptions(context, plan, checkout), command });
    return { ok: passed(result), command, result };
  });
}

/** The caller must release it. */
export function takeCheckout(
  { home, mirror, holder, env }: CheckoutContext,
  { id, settings }: ProjectSettings,
  wanted: Pick<CheckoutRequest, "purpose" | "fresh" | "reservedFor">,
): Promise<Checkout> {
  requireFolder(home, mirror.repo); // without it, the checkout would silently lack its `copy` files
  const { copy, folder: subfolder } = settings;
  return acquireCheckout({ home, mirror, holder, env, plan: id, copy, subfolder, ...wanted });
}

export async function inCheckout<T>(
  context: CheckoutContext,
  plan: Plan,
  wanted: { purpose: "check" | "review"; fresh?: boolean },
  work: (checkout: Checkout) => Promise<T>,
): Promise<T> {
  const checkout = await takeCheckout(context, plan, wanted);
  try {
    return await work(checkout);
  } finally {
    await checkout.release({ unreserve: true });
  }
}
