// Opens the store for the length of one command.

import { askedBy, type Context, currentContext, findPlan } from "../app/process/context.ts";
import type { Actor } from "../core/plan/commands.ts";
import type { PlanReading } from "../store/plans.ts";
import { openStore, type Store, type StoreOptions } from "../store/store.ts";
import type { Printing } from "./output.ts";

export async function withStore<T>(
  context: Context,
  options: StoreOptions,
  work: (store: Store) => Promise<T>,
): Promise<T> {
  // Handled, Ctrl-Z falls between two transactions. Left to the kernel, it could freeze one and lock everyone out.
  const suspend = (): boolean => process.kill(process.pid, "SIGSTOP");
  process.on("SIGTSTP", suspend);
  const store = await openStore(context.home, options);
  try {
    return await work(store);
  } finally {
    await store.close();
    process.off("SIGTSTP", suspend);
  }
}

export interface Opened extends PlanReading {
  context: Context;
  store: Store;
  /** Who runs the command. */
  by: Actor;
}

/** The flags of a command that commits one change to a plan. */
export interface ChangeOptions extends Printing {
  plan?: string;
  key?: string;
}

/** For a command about one plan. */
export function withPlan<T>(id: string | undefined, work: (opened: Opened) => Promise<T>): Promise<T> {
  const context = currentContext();
  return withStore(context, { create: false }, async (store) => {
    const reading = await findPlan(context, store, id);
    return work({ context, store, by: askedBy(context, reading.plan.id), ...reading });
  });
}
