// Where a command runs: the folder, the environment, and steadyhand's home.

import { openedAt } from "../../checkouts/opened-paths.ts";
import { Failure } from "../../core/errors.ts";
import type { Actor } from "../../core/plan/commands.ts";
import type { Repository } from "../../core/plan/state.ts";
import { isUpToDate } from "../../git/repository/locations.ts";
import { findRepository, orNoRepository } from "../../git/repository/read.ts";
import { readByStart } from "../../store/plan-ids.ts";
import type { PlanReading } from "../../store/plans.ts";
import type { Store } from "../../store/store.ts";
import { homeFolder } from "../../system/home.ts";
import type { Environment } from "../../system/processes.ts";
import { readDatabaseFile } from "../../system/shared-store.ts";

export interface Context {
  cwd: string;
  env: Environment;
  home: string;
}

export function currentContext(): Context {
  const env = process.env as Environment;
  const home = homeFolder();
  readDatabaseFile(home);
  return { cwd: process.cwd(), env, home };
}

/** The repository that the command runs in. If its folder was renamed or moved, its plans and chats follow it now. */
export async function currentRepository({ cwd, home }: Context, store: Store): Promise<Repository> {
  const repo = await findRepository(cwd, home);
  if (isUpToDate(home, repo)) return repo;
  const { followRepository } = await import("../../worker/relocate.ts");
  return followRepository({ home, store }, cwd);
}

/** Null outside any repository. */
export function repositoryIfAny(context: Context, store: Store): Promise<Repository | null> {
  return currentRepository(context, store).catch(orNoRepository);
}

/**
 * The plan whose id is or starts with `named`. With none, the one whose opened checkout the command runs in, or else
 * the newest of its repository.
 */
export async function findPlan(context: Context, store: Store, named: string | undefined): Promise<PlanReading> {
  const { cwd, home } = context;
  const id = named ?? openedAt(home, cwd)?.plan;
  if (id !== undefined) {
    const reading = await readNamedPlan(context, store, id);
    if (isUpToDate(home, reading.plan.repo)) return reading;
    const { relocate } = await import("../../worker/relocate.ts");
    await relocate({ home, store }, reading.plan.repo, cwd);
    return store.plans.read(reading.plan.id);
  }
  const repo = await currentRepository(context, store);
  const [newest] = await store.plans.ids(repo.id);
  if (newest !== undefined) return store.plans.read(newest);
  throw new Failure("NO_PLAN", `${repo.path} has no plan yet. \`steadyhand run brief.md\` makes one.`);
}

/** Inside a repository, another's plan needs its whole id. */
export function readNamedPlan(context: Context, store: Store, start: string): Promise<PlanReading> {
  return readByStart(store, start, async () => {
    const repo = await repositoryIfAny(context, store);
    return repo && store.plans.ids(repo.id);
  });
}

/** A plan's own agents have a shell, so they can run any command that the user can. */
export function askedBy({ env }: Pick<Context, "env">, plan: string): Actor {
  return env.STEADYHAND_SESSION && env.STEADYHAND_PLAN === plan ? "agent" : "user";
}
