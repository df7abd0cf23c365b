// What a process gives the worker that runs in it. `run`, `serve` and `worker` each make one.

import type { Agent } from "../agents/catalog.ts";
import type { HomeConfig } from "../config/schema.ts";
import type { Plan } from "../core/plan/state.ts";
import type { Store } from "../store/store.ts";
import type { Environment } from "../system/processes.ts";
import { secretsInEnvironment, withhold } from "../system/secrets/detect.ts";
import type { PrimerSchedule } from "./logins/primer-schedule.ts";

const FORGE_TOKENS = ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GITEA_TOKEN"];

export interface Host {
  store: Store;
  home: string;
  env: Environment;
  agents: Agent[];
  /** `replaced` are folders for which empty ones stand in, to see whether a command only needs to write there. */
  confine: HomeConfig["confine"] & { replaced?: string[] };
  /** What holds for the user's logins in every plan. */
  budget: { overage: boolean };
  /** How many more goals may be worked on, in all of its plans together. */
  freeSlots: { goals: number };
  schedule: PrimerSchedule | null;
  /** Clones on this machine of repositories that are shared with others. */
  clones?: string[];
  /** How to start steadyhand again, for the relay to an agent's tools. */
  self: { command: string; args: string[] };
  /** Shows the user progress that is not worth a ledger entry. */
  progress(text: string): void;
  /** Asked when plan-wide checks fail on the base. False pauses the plan. */
  confirmRedBase?(checks: string[], signal: AbortSignal): Promise<boolean>;
}

/** The host as a plan's agents and checks have it. With a forge's text before them, none gets a forge's token. */
export function hostOfPlan(host: Host, { settings: { fromIssue, isFollowed } }: Pick<Plan, "settings">): Host {
  if (!fromIssue && !isFollowed) return host;
  const mustConfine = fromIssue === "queue" && host.confine.mode === "auto";
  return { ...withoutForgeTokens(host), ...(mustConfine && { confine: { ...host.confine, mode: "required" } }) };
}

export function withoutForgeTokens(host: Host): Host {
  const env = { ...host.env };
  for (const name of FORGE_TOKENS) withhold(env, name);
  return { ...host, env };
}

export function agentSecrets({ env, agents }: Pick<Host, "env" | "agents">): string[] {
  return [env, ...agents.map(({ config }) => config.env ?? {})].flatMap(secretsInEnvironment);
}
