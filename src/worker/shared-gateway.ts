// Some agents do their work in a gateway that all of the user's sessions share, and start one if none is running.
//
// Started by our agent, it would inherit that session's mark, variables and confinement: it would see only one checkout,
// and be killed with that session, under everyone else who uses it. So it is started first, as the user would start it.

import { once } from "node:events";
import { type Agent, environmentOf } from "../agents/catalog.ts";
import { findCommand } from "../agents/locate.ts";
import { Failure } from "../core/errors.ts";
import type { Confinement } from "../core/plan/commands.ts";
import { type ProgramResult, runProgram } from "../system/run-program.ts";
import { confinementOf } from "./confinement.ts";
import type { Host } from "./host.ts";

/** Longer than the gateway's own limit for its start, so that it is not ended while it starts. */
const SECONDS = 90;
/** How a build that has no such gateway refuses the command. */
const UNKNOWN_COMMAND = 2;

/** Null for an agent that is not started by its vendor's own command, since we then do not know how to ask. */
async function runEnsure(agent: Agent, { env }: Pick<Host, "env">, ...more: string[]): Promise<ProgramResult | null> {
  const { preset, config } = agent;
  if (!preset?.ensureGateway) return null;
  const given = (config.command !== undefined && config.args) || preset.args;
  const whole = environmentOf(agent, env);
  const command = findCommand(config.command ?? preset.program, whole);
  // What comes before the subcommand, such as a profile, chooses the gateway too.
  const subcommand = given.indexOf(preset.args[0] ?? "");
  if (!command || subcommand < 0) return null;
  return runProgram(command, [...given.slice(0, subcommand), ...preset.ensureGateway, ...more], whole, SECONDS);
}

/** Starts nothing. An answer that cannot be read counts as yes. */
async function usesGateway(agent: Agent, host: Pick<Host, "env">): Promise<boolean> {
  const asked = await runEnsure(agent, host, "--help");
  return asked !== null && asked.code !== UNKNOWN_COMMAND;
}

function describeUnconfined({ name }: Agent): string {
  return `The agent "${name}" runs its tools in a gateway that it shares with your other sessions, which is not confined.`;
}

/** For before an agent's program is started. Throws NO_AGENT if it must not be. */
export async function ensureGateway(
  host: Pick<Host, "env" | "confine">,
  agent: Agent,
  signal: AbortSignal,
): Promise<void> {
  if (!agent.preset?.ensureGateway || signal.aborted) return;
  if (host.confine.mode === "required") {
    if (!(await usesGateway(agent, host))) return;
    throw new Failure(
      "NO_AGENT",
      `${describeUnconfined(agent)} Use another agent, since "confine.mode" is "required".`,
    );
  }
  // After a stop it starts on by itself.
  const over = new AbortController();
  const stopped = once(signal, "abort", { signal: over.signal }).then(
    () => null,
    () => null,
  );
  const ran = await Promise.race([runEnsure(agent, host, "--json"), stopped]).finally(() => over.abort());
  if (!ran?.failure || ran.code === UNKNOWN_COMMAND) return;
  throw new Failure(
    "NO_AGENT",
    `The gateway of the agent "${agent.name}" is not ready: ${ran.failure}. Run that yourself to see why.`,
  );
}

/** What a plan records of confinement, with those of its agents that a gateway takes out of it. */
export async function confinementOfPlan(
  host: Pick<Host, "store" | "env" | "confine" | "agents">,
  id: string,
): Promise<Confinement> {
  const confinement = confinementOf(host);
  const candidates = host.agents.filter(({ found, preset }) => found && preset?.ensureGateway);
  if (confinement.name === "none" || host.confine.mode === "required" || candidates.length === 0) return confinement;
  const cast = Object.values((await host.store.plans.read(id)).plan.settings.roles).flat();
  const exceptions: string[] = [];
  for (const agent of candidates) {
    if (cast.includes(agent.name) && (await usesGateway(agent, host))) exceptions.push(describeUnconfined(agent));
  }
  return { ...confinement, exceptions };
}
