// init and agents.

import { type Agent, chooseRoles, listAgents } from "../../agents/catalog.ts";
import { currentContext } from "../../app/context.ts";
import { initRepoConfig } from "../../config/init.ts";
import { loadHomeConfig, loadRepoConfig } from "../../config/load.ts";
import { hasCode } from "../../core/errors.ts";
import { ROLES, type Roles } from "../../core/settings.ts";
import { paragraphs } from "../../core/words.ts";
import { findRepository } from "../../git/repository.ts";
import { columns, type Printing, print } from "../output.ts";

export async function init(options: Printing & { force?: boolean }): Promise<void> {
  const repo = await findRepository(currentContext().cwd);
  const written = initRepoConfig(repo.path, { force: options.force === true });
  print(options, written, ({ path, config }) => `Wrote ${path}:\n${JSON.stringify(config, null, 2)}`);
}

const FOUND: Record<NonNullable<Agent["found"]>, string> = {
  configured: "configured",
  adapter: "found",
  harness: "found; its adapter is installed on first use",
};

export async function agents(options: Printing): Promise<void> {
  const { home, env, cwd } = currentContext();
  const config = loadHomeConfig(home);
  const all = listAgents(config.agents, home, env);
  const repo = await findRepository(cwd).catch(() => null);
  const repoRoles =
    repo &&
    loadRepoConfig(
      repo.path,
      all.map(({ name }) => name),
    ).roles;
  let roles: Roles | undefined;
  let problem = "";
  try {
    roles = chooseRoles(all, { ...config.roles, ...repoRoles });
  } catch (error) {
    if (!hasCode(error, "NO_AGENT")) throw error;
    problem = error.message;
  }
  const rows = all.map(({ name, preset, found, config }) => ({
    name,
    preset: preset?.name ?? null,
    model: config.model ?? null,
    found,
    roles: ROLES.filter((role) => roles?.[role].includes(name)),
  }));
  print(options, rows, () =>
    paragraphs(
      columns(rows.map(({ name, found, roles }) => [name, found ? FOUND[found] : "not found", roles.join(", ")])),
      problem,
    ),
  );
}
