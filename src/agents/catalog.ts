// Which agents there are, and which of them take the roles that the user left unset. Runs nothing.

import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";
import type { AgentConfig } from "../config/schema.ts";
import type { RolesConfig } from "../config/values.ts";
import { Failure } from "../core/errors.ts";
import { ROLES, type Role, type Roles } from "../core/plan/settings.ts";
import type { Environment } from "../system/processes.ts";
import { findAdapter, findCommand } from "./locate.ts";
import { PRESETS } from "./presets/index.ts";
import type { Preset } from "./presets/preset.ts";

export interface Agent {
  name: string;
  preset: Preset | null;
  config: AgentConfig;
  /**
   * - configured: the user named it, and it can be started or installed.
   * - adapter: its ACP program is on PATH or in our home.
   * - harness: only the vendor's own CLI is on PATH, so the adapter is installed on first use.
   */
  found: "configured" | "adapter" | "harness" | null;
}

/** The configured agents, then the built-in ones whose names they have not taken. */
export function listAgents(configured: Record<string, AgentConfig>, home: string, env: Environment): Agent[] {
  const presets = Object.values(PRESETS);
  const named = Object.entries(configured).map(([name, given]): Agent => {
    const preset = presets.find((each) => each.name === (given.preset ?? name)) ?? null;
    const config = preset ? withWholeLoginFolder(given, preset, env) : given;
    return { name, preset, config, found: canStart(config, preset, { ...env, ...config.env }) ? "configured" : null };
  });
  const builtIn = presets
    .filter(({ name }) => !Object.hasOwn(configured, name))
    .map((preset): Agent => ({ name: preset.name, preset, config: {}, found: detect(preset, home, env) }));
  return [...named, ...builtIn];
}

/** What an agent's program is started with: the preset's variables outrank `inherited`, and the user's outrank both. */
export function environmentOf({ preset, config }: Agent, inherited: Environment): Environment {
  return { ...inherited, ...preset?.env, ...config.env };
}

/** No shell expands `~` in a config file, and a relative folder would be another login in each checkout. */
function withWholeLoginFolder(config: AgentConfig, { login }: Preset, env: Environment): AgentConfig {
  const { variable } = login.folder;
  const folder = config.env?.[variable];
  if (!folder || isAbsolute(folder)) return config;
  const whole = resolve(env.HOME ?? homedir(), folder.replace(/^(~|\$HOME)(?=\/|$)/, "."));
  return { ...config, env: { ...config.env, [variable]: whole } };
}

function canStart({ command }: AgentConfig, preset: Preset | null, env: Environment): boolean {
  if (command === undefined) return preset !== null && Boolean(preset.package ?? findCommand(preset.program, env));
  // A relative path is one inside the checkout, which does not exist yet.
  return (command.includes("/") && !isAbsolute(command)) || findCommand(command, env) !== null;
}

function detect(preset: Preset, home: string, env: Environment): Agent["found"] {
  if (findAdapter(preset, home, env)) return "adapter";
  return findCommand(preset.harness, env) ? "harness" : null;
}

/** Fills the unset roles. Throws NO_AGENT if nothing can be the owner, or if a role names an agent that cannot run. */
export function chooseRoles(agents: Agent[], given: RolesConfig): Roles {
  for (const role of ROLES) for (const name of given[role] ?? []) requireUsable(agents, name, role);

  const configured = agents.filter(({ found }) => found === "configured");
  const found = [...configured, ...agents.filter(({ found }) => found === "adapter" || found === "harness")];
  const vendor = (name: string): string => agents.find((agent) => agent.name === name)?.preset?.name ?? name;
  const otherVendor = (among: Agent[], ...taken: string[]): string[] | undefined => {
    const other = among.find(({ name }) => !taken.map(vendor).includes(vendor(name)));
    return other && [other.name];
  };

  const owner = given.owner ?? otherVendor(found) ?? [];
  const [firstOwner] = owner;
  if (firstOwner === undefined) throw noOwner(agents);
  const reviewer = given.reviewer ?? otherVendor(found, firstOwner) ?? owner;
  // An arbiter is seldom called, so it brings in no third vendor that the user did not name.
  const arbiter = given.arbiter ?? otherVendor(configured, firstOwner, ...reviewer) ?? owner;
  return { planner: given.planner ?? owner, owner, reviewer, arbiter };
}

function requireUsable(agents: Agent[], name: string, role: Role): void {
  const agent = agents.find((each) => each.name === name);
  if (!agent) {
    const known = agents.map((each) => each.name).join(", ");
    throw new Failure(
      "NO_AGENT",
      `The ${role} is "${name}", but no agent has that name. Use one of ${known}, or add it to "agents" in config.json.`,
    );
  }
  const installable = agent.config.command === undefined && agent.preset?.package;
  if (!agent.found && !installable) throw notFound(agent);
}

export function notFound({ name, config, preset }: Agent): Failure {
  const command = config.command ?? preset?.program;
  const problem = command === undefined ? "has no command" : `needs the program ${command}, which was not found`;
  return new Failure(
    "NO_AGENT",
    `The agent "${name}" ${problem}. Install it, or give its path as "agents.${name}.command" in config.json.`,
  );
}

function noOwner(agents: Agent[]): Failure {
  const broken = agents.find(({ found, config }) => !found && config.command !== undefined);
  if (broken) return notFound(broken);
  const harnesses = Object.values(PRESETS).map(({ harness }) => harness);
  return new Failure(
    "NO_AGENT",
    `No coding agent was found. Install one of ${harnesses.join(", ")} and sign in, or add any ACP program to ` +
      '"agents" in config.json, in steadyhand\'s home (~/.steadyhand by default). `steadyhand demo` needs none.',
  );
}
