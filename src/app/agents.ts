// Each agent as the user sees it: whether it was found, its roles, and its login's capacity.

import type { Agent } from "../agents/catalog.ts";
import { loginOf } from "../agents/login.ts";
import { DEFAULT_BUDGET } from "../core/budget.ts";
import type { Standing } from "../core/capacity.ts";
import { ROLES, type Role, type Roles } from "../core/settings.ts";
import { explain } from "../core/waits.ts";
import type { Priming } from "../store/logins.ts";
import { iso } from "../system/times.ts";
import { candidate } from "../worker/admission.ts";
import type { Host } from "../worker/shift.ts";

export interface AgentView {
  name: string;
  preset: string | null;
  model: string | null;
  found: Agent["found"];
  roles: Role[];
  /** Agents with the same one share their capacity. */
  login: string;
  state: Standing["kind"];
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
  reserve = DEFAULT_BUDGET.reserve,
): Promise<AgentView> {
  const { name, preset, config, found } = agent;
  const login = loginOf(agent, host.env);
  const { standing, at, windows } = await host.store.logins.capacity(login.id);
  const seen = await candidate(host, name, reserve);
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
    blocked: until || admission.kind === "ask" ? { reason: explain(seen), until } : null,
    windows: windows.map((window) => ({
      name: window.name,
      used: (window.resetsAt ?? window.at + window.minutes * 60_000) > Date.now() ? window.used : null,
      resetsAt: window.resetsAt === null ? null : iso(window.resetsAt),
      at: iso(window.at),
    })),
    primer: primings.map((priming) => ({ ...priming, at: iso(priming.at) })),
  };
}
