// Turns a brief into a stored plan. All bad input is refused here, before anything is written or any agent starts.

import { chooseRoles, listAgents } from "../agents/catalog.ts";
import { parseBrief } from "../brief/parse.ts";
import { loadHomeConfig, loadRepoConfig } from "../config/load.ts";
import { createPlan, type NewPlan, slugOf } from "../core/create.ts";
import { hasCode } from "../core/errors.ts";
import type { Plan } from "../core/plan.ts";
import { DEFAULT_LIMITS, type Settings } from "../core/settings.ts";
import { openMirror } from "../git/mirror.ts";
import { findRepository, freeBranchName, inspectRepository } from "../git/repository.ts";
import type { Store } from "../store/store.ts";
import type { Context } from "./context.ts";

export interface Brief {
  text: string;
  /** What error messages call it. */
  source: string;
}

export interface Prepared extends Omit<NewPlan, "id" | "branch" | "draft"> {
  /** The user's checkout has changes that the plan will not see. */
  dirty: boolean;
}

export async function preparePlan(context: Context, { text, source }: Brief): Promise<Prepared> {
  const outline = parseBrief(text, source);
  const repo = await findRepository(context.cwd);
  const { head, dirty, author } = await inspectRepository(repo.path);
  return { text, outline, repo, base: head, dirty, author, settings: settingsFor(context, repo.path) };
}

/** The repository's config wins over the user's. */
export function settingsFor({ home, env }: Context, root: string): Settings {
  const mine = loadHomeConfig(home);
  const agents = listAgents(mine.agents, home, env);
  const {
    setup = null,
    roles,
    limits,
    copy,
    checks,
    guard,
    parallelChecks,
  } = loadRepoConfig(
    root,
    agents.map(({ name }) => name),
  );
  return {
    setup,
    copy,
    checks,
    guard,
    parallelChecks,
    roles: chooseRoles(agents, { ...mine.roles, ...roles }),
    limits: { ...DEFAULT_LIMITS, ...mine.limits, ...limits },
  };
}

export async function storePlan(
  { home }: Context,
  store: Store,
  { dirty: _, ...prepared }: Prepared,
  draft: boolean,
): Promise<Plan> {
  const { repo, base, outline } = prepared;
  await openMirror(home, repo, "none").adopt(base, `bases/${base}`);
  for (;;) {
    const id = await store.plans.freeId(slugOf(outline.title));
    const branch = await freeBranchName(repo.path, `steadyhand/${id}`);
    try {
      return (await store.plans.create((now) => createPlan({ ...prepared, id, branch, draft }, now))).plan;
    } catch (error) {
      if (!hasCode(error, "PLAN_EXISTS")) throw error; // another process took that id a moment ago
    }
  }
}
