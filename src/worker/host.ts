// What a process gives the worker that runs in it. `run`, `serve` and `worker` each make one.

import type { Agent } from "../agents/catalog.ts";
import type { HomeConfig } from "../config/schema.ts";
import type { Store } from "../store/store.ts";
import type { Environment } from "../system/processes.ts";
import { secretsInEnvironment } from "../system/secrets/detect.ts";
import type { PrimerSchedule } from "./logins/primer-schedule.ts";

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

export function agentSecrets({ env, agents }: Pick<Host, "env" | "agents">): string[] {
  return [env, ...agents.map(({ config }) => config.env ?? {})].flatMap(secretsInEnvironment);
}
