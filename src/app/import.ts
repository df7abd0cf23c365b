// Decides where imported plans go, and with which of this machine's settings.

import { resolve, sep } from "node:path";
import { chooseRoles } from "../agents/catalog.ts";
import type { Repository } from "../core/plan.ts";
import type { Settings } from "../core/settings.ts";
import { findRepository, inspectRepository, orNoRepository } from "../git/repository.ts";
import { findSources, ULW_FOLDER } from "../transfer/find.ts";
import type { Destination } from "../transfer/import.ts";
import type { Source } from "../transfer/source.ts";
import { budgetFrom } from "./budget.ts";
import type { Context } from "./context.ts";
import { settingsFor } from "./new-plan.ts";

export interface PreparedImport {
  sources: Source[];
  to: Omit<Destination, "again">;
}

/** Reads every source before anything is written, so that a broken one leaves no half of an import. */
export async function prepareImport(context: Context, folder: string): Promise<PreparedImport> {
  const sources = await findSources(resolve(context.cwd, folder));
  const repo = (await ownRepository(sources)) ?? (await findRepository(context.cwd));
  const { head, author } = await inspectRepository(repo.path);
  const settings = importSettings(context, repo.path);
  const budget = { ...budgetFrom(settings.budget, Date.now()), deadline: null };
  return { sources, to: { home: context.home, repo, head, author, settings, budget } };
}

/** ulw-loop keeps its state in the repository that it is about. */
async function ownRepository([source]: Source[]): Promise<Repository | null> {
  const at = `${source?.origin.path}${sep}`.lastIndexOf(`${sep}${ULW_FOLDER}${sep}`);
  if (!source || at < 0) return null;
  const root = source.origin.path.slice(0, at);
  const repo = await findRepository(root).catch(orNoRepository);
  return repo?.path === root ? repo : null;
}

/** A plan can be imported and read with no agent installed. Each role then goes to the first that is, by then. */
function importSettings(context: Context, root: string): Settings {
  return settingsFor(context, root, (agents, given) => {
    if (agents.some(({ found }) => found)) return chooseRoles(agents, given);
    const names = agents.map(({ name }) => name);
    return { planner: names, owner: names, reviewer: names, arbiter: names, ...given };
  });
}
