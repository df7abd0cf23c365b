// Decides where imported plans go, and with which of this machine's settings.

import { join, resolve, sep } from "node:path";
import { chooseRoles } from "../../agents/catalog.ts";
import type { Settings } from "../../core/plan/settings.ts";
import type { Repository } from "../../core/plan/state.ts";
import { checksOfGoals } from "../../core/proof/full-paths.ts";
import { findRepository, inspectRepository, orNoRepository } from "../../git/repository/read.ts";
import { findSources, ULW_FOLDER } from "../../transfer/find.ts";
import type { Destination } from "../../transfer/import.ts";
import type { Source } from "../../transfer/source.ts";
import type { Context } from "../process/context.ts";
import { settingsFor } from "./create-plan.ts";
import { requireRightTree } from "./refuse-full-paths.ts";
import { budgetFrom } from "./set-budget.ts";

export interface PreparedImport {
  source: Source;
  to: Omit<Destination, "again">;
}

/** Reads every source before anything is written, so that a broken one leaves no half of an import. */
export async function prepareImport(context: Context, folder: string): Promise<PreparedImport[]> {
  const sources = await findSources(resolve(context.cwd, folder));
  const repo = (await ownRepository(sources)) ?? (await findRepository(context.cwd));
  const prepared: PreparedImport[] = [];
  for (const source of sources) prepared.push({ source, to: await destinationOf(context, repo, source) });
  return prepared;
}

async function destinationOf(context: Context, repo: Repository, source: Source): Promise<PreparedImport["to"]> {
  // An export's checks are written for the folder that it was made in, wherever it is imported from.
  const cwd = source.origin.format === "steadyhand" ? join(repo.path, source.settings.folder ?? "") : context.cwd;
  const settings = importSettings({ ...context, cwd }, repo.path);
  const { head, author } = await inspectRepository(repo.path, settings.folder);
  const merged = { ...settings, ...source.settings };
  const commands = [
    merged.setup ?? "",
    ...merged.checks,
    ...source.goals.flatMap(({ origin, otherChecks = [] }) => [...checksOfGoals([origin]), ...otherChecks]),
  ];
  const lead = `Nothing was imported from ${source.origin.path}`;
  await requireRightTree(context, { repo, settings: merged }, commands, "BAD_IMPORT", lead);
  const budget = { ...budgetFrom(settings.budget, Date.now()), deadline: null };
  return { home: context.home, repo, head, author, settings, budget };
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
