// Where a command runs: the folder, the environment, and steadyhand's home.

import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { Failure, hasCode } from "../core/errors.ts";
import type { Repository } from "../core/plan.ts";
import { findRepository } from "../git/repository.ts";
import type { PlanReading } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import type { Environment } from "../system/processes.ts";
import { readDatabaseFile } from "../system/shared-store.ts";

export interface Context {
  cwd: string;
  env: Environment;
  home: string;
}

export function currentContext(): Context {
  const env = process.env as Environment;
  const home = resolve(env.STEADYHAND_HOME || join(homedir(), ".steadyhand"));
  readDatabaseFile(home);
  return { cwd: process.cwd(), env, home };
}

/** Null outside any repository. */
export function repositoryAt(folder: string): Promise<Repository | null> {
  return findRepository(folder).catch((error: unknown) =>
    hasCode(error, "NO_REPOSITORY") ? null : Promise.reject(error),
  );
}

/** The plan with that id or, with none, the newest of the repository that the command runs in. */
export async function findPlan({ cwd }: Context, store: Store, id: string | undefined): Promise<PlanReading> {
  if (id !== undefined) return store.plans.read(id);
  const repo = await findRepository(cwd);
  const [newest] = await store.plans.ids(repo.id);
  if (newest !== undefined) return store.plans.read(newest);
  throw new Failure("NO_PLAN", `${repo.path} has no plan yet. \`steadyhand run brief.md\` makes one.`);
}

/** A plan's own agents have a shell, so they can run any command that the user can. */
export function askedBy({ env }: Context, plan: string): "user" | "agent" {
  return env.STEADYHAND_SESSION && env.STEADYHAND_PLAN === plan ? "agent" : "user";
}

export function requireUser(context: Context, plan: string, what: string): void {
  if (askedBy(context, plan) === "user") return;
  throw new Failure("USER_ONLY", `Only the user can ${what}. If you are blocked, say so with your steadyhand tool.`);
}
