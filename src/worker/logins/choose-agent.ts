// A host's agents: their programs, their logins' usage, and which of them may take a turn now.

import { hostname } from "node:os";
import type { Agent } from "../../agents/catalog.ts";
import { askUsage } from "../../agents/inquire.ts";
import { resolveProgram } from "../../agents/install.ts";
import { type Login, loginOf } from "../../agents/login.ts";
import type { Program } from "../../agents/presets/preset.ts";
import type { AdmissionTerms, LoginState, UsageWindow } from "../../core/capacity/login.ts";
import { type Candidate, chooseAgent } from "../../core/capacity/waits.ts";
import { agentsFor } from "../../core/goal/turns.ts";
import type { Role } from "../../core/plan/settings.ts";
import type { Assignment, Plan } from "../../core/plan/state.ts";
import type { ConfineContext } from "../confinement.ts";
import type { Uses } from "../context.ts";
import { ensureGateway } from "../shared-gateway.ts";

type LoginContext = Uses<"store" | "env" | "agents" | "schedule" | "budget">;
export type AgentContext = LoginContext & ConfineContext & Uses<"progress" | "holder">;

export function agentNamed({ agents }: Uses<"agents">, name: string): Agent | undefined {
  return agents.find((agent) => agent.name === name);
}

/** Installs the agent's adapter if this is its first use, and starts its gateway if it has one. */
export async function programOf(context: AgentContext, agent: Agent, signal: AbortSignal): Promise<Program> {
  const { home, env, progress } = context;
  const program = await resolveProgram(agent, { home, env, signal, progress });
  await ensureGateway(context, agent, signal);
  return program;
}

/** A refusal counts only until the login's files change, which is what signing in does. */
export function isSignedOut(state: LoginState, login: Login): boolean {
  return state.kind === "signed_out" && state.stamp === login.stamp();
}

/** The primer's hold is on a login, so it applies to every agent that shares that login. */
export function admissionTermsFor(
  context: LoginContext,
  agent: Agent,
  reserve: number,
): (now: number) => AdmissionTerms {
  const { env, schedule } = context;
  const login = loginOf(agent, env);
  const held = context.agents.some(
    (other) => schedule?.agents.includes(other.name) && loginOf(other, env).id === login.id,
  );
  return (now) => ({
    reserve,
    overage: context.budget.overage,
    stamp: login.stamp(),
    hold: (held && schedule?.holdAt(now)) || null,
  });
}

export async function candidateFor(context: LoginContext, name: string, reserve: number): Promise<Candidate> {
  const agent = agentNamed(context, name);
  // An agent that is gone from the config fails to start, which is bounded like any failure.
  if (!agent) return { agent: name, admission: { kind: "go" }, signIn: null };
  const { id, signIn } = loginOf(agent, context.env);
  const admission = await context.store.logins.admission(id, admissionTermsFor(context, agent, reserve));
  return { agent: name, signIn, admission };
}

/** Chooses for any number of a plan's goals while reading each agent's capacity once. */
export function agentChooser(
  context: LoginContext,
  plan: Plan,
): (goal: Assignment, role: Role) => Promise<ReturnType<typeof chooseAgent>> {
  const seen = new Map<string, Promise<Candidate>>();
  const candidate = (name: string): Promise<Candidate> => {
    const found = seen.get(name) ?? candidateFor(context, name, plan.budget.reserve);
    seen.set(name, found);
    return found;
  };
  return async (goal, role) => {
    const wanted = agentsFor(plan, goal, role);
    if (!context.store.shared) return chooseAgent(await Promise.all(wanted.map(candidate)));
    // Machines differ in their agents and their logins.
    const here = wanted.filter((name) => agentNamed(context, name)?.found);
    const choice = chooseAgent(await Promise.all((here.length > 0 ? here : wanted).map(candidate)));
    return "wait" in choice ? { wait: { ...choice.wait, text: `On ${hostname()}: ${choice.wait.text}` } } : choice;
  };
}

/** Each login's latest usage query. The next waits for it, so that goals which start together ask once. */
const queries = new Map<string, Promise<unknown>>();

/**
 * Asks the vendor for the login's usage, where that takes no turn and the last answer is older than `maxAgeMs`.
 * Gives the windows that it learned just now.
 */
export async function refreshUsage(
  context: AgentContext,
  agent: Agent,
  maxAgeMs: number,
  signal: AbortSignal,
): Promise<UsageWindow[]> {
  const { store, env, holder } = context;
  const login = loginOf(agent, env);
  if (!agent.preset?.usageQuery || login.stamp() === "") return []; // a key has no windows
  const ask = async (): Promise<UsageWindow[]> => {
    const { askedAt, standing } = await store.logins.capacity(login.id);
    if (isSignedOut(standing, login)) return [];
    if (askedAt !== null && Math.abs(Date.now() - askedAt) < maxAgeMs) return [];
    const program = await programOf(context, agent, signal);
    const windows = await askUsage({ agent, program, env, holder, signal });
    if (!signal.aborted) await store.logins.record(login.id, { kind: "usage", windows, asked: true });
    return windows;
  };
  const query = (queries.get(login.id) ?? Promise.resolve()).then(ask, ask);
  queries.set(login.id, query);
  return query;
}
