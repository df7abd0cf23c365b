// Each agent as the user sees it (whether it was found, its roles, its login's capacity), and what they can ask of one.

import type { Agent } from "../../agents/catalog.ts";
import { loginOf } from "../../agents/login.ts";
import type { LoginState } from "../../core/capacity/login.ts";
import { describeCandidate } from "../../core/capacity/waits.ts";
import { Failure } from "../../core/errors.ts";
import { DEFAULT_BUDGET, ROLES, type Role, type Roles } from "../../core/plan/settings.ts";
import type { Priming } from "../../store/logins.ts";
import { iso } from "../../system/time-formats.ts";
import type { Host } from "../../worker/host.ts";
import { type AgentContext, admissionTermsFor, agentNamed, candidateFor } from "../../worker/logins/choose-agent.ts";
import { runTestTurn } from "../../worker/turns/test-turn.ts";

export interface AgentView {
  name: string;
  preset: string | null;
  model: string | null;
  found: Agent["found"];
  roles: Role[];
  /** Agents with the same one share their capacity. */
  login: string;
  state: LoginState["kind"];
  /** False while no turn has shown the state, as after a reset time has passed or the user has signed in. */
  tried: boolean;
  /** Why no turn can start on it now, and until when. */
  blocked: { reason: string; until: string | null } | null;
  /** `used` is null once the window has reset, since the figure is then that of an earlier one. */
  windows: { name: string; used: number | null; resetsAt: string | null; at: string }[];
  primer: (Omit<Priming, "at"> & { at: string })[];
}

const PRIMINGS_SHOWN = 5;

export async function viewAgent(
  host: Host,
  agent: Agent,
  roles: Roles | null,
  reserve: number = DEFAULT_BUDGET.reserve,
): Promise<AgentView> {
  const { name, preset, config, found } = agent;
  const login = loginOf(agent, host.env);
  const { standing, at, windows } = await host.store.logins.capacity(login.id);
  const seen = await candidateFor(host, name, reserve);
  const { admission } = seen;
  const lapsed =
    standing.kind === "signed_out"
      ? standing.stamp !== login.stamp()
      : "until" in standing && standing.until <= Date.now() && admission.kind !== "ask";
  const primings = await host.store.logins.primings(login.id, PRIMINGS_SHOWN);
  const until = admission.kind === "wait" ? iso(admission.until) : null;
  return {
    name,
    preset: preset?.name ?? null,
    model: config.model ?? null,
    found,
    roles: ROLES.filter((role) => roles?.[role].includes(name)),
    login: login.id,
    state: lapsed ? "ready" : standing.kind,
    tried: at !== null && !lapsed,
    blocked: until || admission.kind === "ask" ? { reason: describeCandidate(seen), until } : null,
    windows: windows.map((window) => ({
      name: window.name,
      used: (window.resetsAt ?? window.at + window.minutes * 60_000) > Date.now() ? window.used : null,
      resetsAt: window.resetsAt === null ? null : iso(window.resetsAt),
      at: iso(window.at),
    })),
    primer: primings.map((priming) => ({ ...priming, at: iso(priming.at) })),
  };
}

export function requireAgent(host: Host, name: string): Agent {
  const agent = agentNamed(host, name);
  if (agent) return agent;
  const names = host.agents.map((each) => each.name).join(", ");
  throw new Failure("NO_AGENT", `No agent is named "${name}". Use one of ${names}.`);
}

/** Forgets that its login was limited or signed out, so that the next turn tries it. */
export async function resetAgent({ store, env }: Host, agent: Agent): Promise<void> {
  await store.logins.record(loginOf(agent, env).id, { kind: "reset" });
}

export type AgentTest =
  | { kind: "answered"; ms: number }
  | { kind: "failed"; message: string }
  | { kind: "untried"; why: string; until: number };

/** One small turn. The user asked, so a login that was signed out is tried. One that is limited or held is not. */
export async function testAgent(held: AgentContext, agent: Agent, signal: AbortSignal): Promise<AgentTest> {
  const { admission } = await candidateFor(held, agent.name, 0);
  const wait = admission.kind === "wait" ? admission : admissionTermsFor(held, agent, 0)(Date.now()).hold;
  if (wait) return { kind: "untried", why: wait.why, until: wait.until };
  const begun = performance.now();
  const { outcome } = await runTestTurn(held, agent, signal);
  if (outcome.kind === "ended") return { kind: "answered", ms: performance.now() - begun };
  return { kind: "failed", message: outcome.kind === "failed" ? outcome.message : "Interrupted." };
}
