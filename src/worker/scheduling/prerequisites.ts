// Whether this machine can work on a plan in a shared store: its agents, its way to the repository, and its files.

import { copyFiles } from "../../checkouts/copy.ts";
import { repositoryHere, standInPath } from "../../checkouts/local-clone.ts";
import { lackedAgent } from "../../core/capacity/workers.ts";
import { hasCode } from "../../core/errors.ts";
import type { Plan } from "../../core/plan/state.ts";
import { signsCommits } from "../../git/commit.ts";
import type { Mirror } from "../../git/mirror.ts";
import { openMirror } from "../../git/open-mirror.ts";
import { findHooks } from "../../git/repository/hooks.ts";
import { lstatOrNull } from "../../system/files.ts";
import type { Host } from "../host.ts";
import { requireRepository } from "../relocate.ts";

/** How long an origin that took our trial push is trusted to. */
const TRUSTED_MS = 60_000;
/** By repository. Plans that arrive together share one trial. */
const trials = new Map<string, { at: number; done: Promise<void> }>();

export function agentsHere({ agents }: Host): string[] {
  return agents.filter(({ found }) => found).map(({ name }) => name);
}

/** Null unless the plan's repository has left its folder, and cannot be found. */
export function whyFolderMissing(host: Host, plan: Plan): Promise<string | null> {
  return requireRepository(host, plan, process.cwd()).then(
    () => null,
    (error: unknown) => (hasCode(error, "NO_REPOSITORY") ? error.message : Promise.reject(error)),
  );
}

/** Null if this machine can work on the plan. */
export async function whyCannotWork(host: Host, plan: Plan): Promise<string | null> {
  const lacked = lackedAgent(plan, agentsHere(host));
  if (lacked) return lacked;
  const repo = await repositoryHere(host.home, plan.repo, host.clones);
  const mirror = openMirror(host.home, repo, "none");
  if (!mirror.origin) {
    const isHere = lstatOrNull(mirror.path) && lstatOrNull(repo.path);
    return isHere ? null : `Its repository, ${repo.path}, has no origin and is on another machine.`;
  }
  for (const pattern of repo.needs ?? []) {
    if ((await copyFiles(repo.path, [pattern])).length > 0) continue;
    return repo.path === standInPath(host.home, repo)
      ? `It has no ${pattern}. Put that in a clone of ${repo.origin}, and name the clone with \`worker --clone\`.`
      : `It has no ${pattern} in ${repo.path}.`;
  }
  // The plan's own folder has the last word: the user may have changed their mind there.
  const lacks = repo.path !== plan.repo.path && (await lackedForCommits(mirror, plan.repo));
  if (lacks) return `${lacks}, unlike the machine that made the plan. Name a clone that does with \`worker --clone\`.`;
  try {
    await tryOrigin(mirror, plan.base);
    await mirror.obtain([plan.base, plan.tip]);
    return null;
  } catch (error) {
    if (hasCode(error, "NO_ORIGIN")) return error.message;
    throw error;
  }
}

async function lackedForCommits(mirror: Mirror, { signs, hasHooks }: Plan["repo"]): Promise<string | null> {
  if (!signs && !hasHooks) return null;
  const settings = await mirror.userSettings();
  if (signs && !signsCommits(settings)) return "Its git does not sign commits";
  return hasHooks && !findHooks(settings) ? "Its git runs no hooks in this repository" : null;
}

function tryOrigin(mirror: Mirror, base: string): Promise<void> {
  const { id } = mirror.repo;
  const last = trials.get(id);
  if (last && performance.now() - last.at < TRUSTED_MS) return last.done;
  const done = mirror.obtain([base]).then(() => mirror.origin?.requireWritable(base));
  trials.set(id, { at: performance.now(), done });
  done.catch(() => trials.delete(id));
  return done;
}
