// Sends each chosen login one tiny turn at its slots, so that its 5-hour window starts when the user wants it to.

import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import type { Agent } from "../../agents/catalog.ts";
import { loginOf } from "../../agents/login.ts";
import { messageOf } from "../../core/errors.ts";
import { DEFAULT_LIMITS } from "../../core/plan/settings.ts";
import type { Priming } from "../../store/logins.ts";
import { asHolder } from "../holder.ts";
import type { Host } from "../host.ts";
import { runTestTurn } from "../turns/test-turn.ts";
import { type AgentContext, isSignedOut, refreshUsage } from "./choose-agent.ts";
import { HOLD_AFTER } from "./primer-schedule.ts";

type Result = Pick<Priming, "outcome" | "detail">;

/** Fires the slots after `from`, up to and including `now`. The store gives each to one worker, once. */
export async function firePrimer(host: Host, from: number, now: number, signal: AbortSignal): Promise<void> {
  const { store, schedule, env } = host;
  const agents = host.agents.filter(({ name }) => schedule?.agents.includes(name));
  for (const slot of schedule?.slots(from, now) ?? []) {
    const fire = async (agent: Agent): Promise<void> => {
      const { id } = loginOf(agent, env);
      if (!(await store.logins.takeSlot(id, slot.name))) return;
      const result: Result =
        now - slot.at > HOLD_AFTER
          ? { outcome: "skipped", detail: "The slot was missed." }
          : await asHolder(withUsualPath(host), DEFAULT_LIMITS.leaseSeconds, (context) =>
              prime(context, agent, signal),
            ).catch((error: unknown) => ({ outcome: "failed", detail: messageOf(error) }));
      await store.logins.settleSlot(id, slot.name, result);
      host.progress(
        `Primer of ${slot.name.replace("T", " ")} for ${agent.name}: ${result.outcome}. ${result.detail}`.trim(),
      );
    };
    await Promise.all(agents.map(fire));
  }
}

async function prime(context: AgentContext, agent: Agent, signal: AbortSignal): Promise<Result> {
  const fresh = await refreshUsage(context, agent, 0, signal);
  const login = loginOf(agent, context.env);
  const { standing } = await context.store.logins.capacity(login.id);
  if (isSignedOut(standing, login)) return { outcome: "skipped", detail: "It is signed out." };
  // What the vendor says now counts for more than what a turn showed earlier.
  const limited =
    fresh.length > 0
      ? fresh.some(({ used, resetsAt }) => used >= 1 && (resetsAt ?? Infinity) > Date.now())
      : standing.kind === "limited" && (standing.overdue || standing.until > Date.now());
  if (limited) return { outcome: "skipped", detail: "It is limited." };
  const { outcome } = await runTestTurn(context, agent, signal);
  if (outcome.kind === "ended") return { outcome: "primed", detail: "" };
  return { outcome: "failed", detail: outcome.kind === "failed" ? outcome.message : "The worker was stopped." };
}

/** A service is started with a bare PATH, which has neither the user's programs nor the Node that they need. */
function withUsualPath(host: Host): Host {
  const home = host.env.HOME ?? homedir();
  const own = [".local/bin", ".npm-global/bin", ".volta/bin", ".bun/bin", ".opencode/bin"].map((path) =>
    join(home, path),
  );
  const folders = [host.env.PATH, ...own, dirname(process.execPath), "/opt/homebrew/bin", "/usr/local/bin"];
  return { ...host, env: { ...host.env, PATH: folders.filter(Boolean).join(delimiter) } };
}
