// What this process gives a worker that it hosts.

import { statSync } from "node:fs";
import { join } from "node:path";
import { listAgents } from "../agents/catalog.ts";
import { loadHomeConfig } from "../config/load.ts";
import type { NotifyConfig } from "../config/notify.ts";
import { messageOf } from "../core/errors.ts";
import type { Store } from "../store/store.ts";
import { withhold } from "../system/secrets.ts";
import { SELF } from "../system/self.ts";
import { Schedule } from "../worker/schedule.ts";
import type { Host } from "../worker/shift.ts";
import type { Context } from "./context.ts";

/** The environment that an agent's program may be given: without the secrets that only steadyhand needs. */
export function environmentForAgents({ home, env: given }: Context): Context["env"] {
  const { discord, notify } = loadHomeConfig(home);
  const env = { ...given };
  if (discord) withhold(env, discord.tokenEnv);
  withholdAddresses(env, notify);
  return env;
}

export function hostFor(context: Context, store: Store, notice: Host["notice"] = () => {}): Host {
  const { home } = context;
  const { agents, parallel, primer } = loadHomeConfig(home);
  const env = environmentForAgents(context);
  return {
    store,
    home,
    env,
    agents: listAgents(agents, home, env),
    room: { goals: parallel },
    schedule: primer ? new Schedule(primer) : null,
    self: SELF,
    notice,
  };
}

/** For a process that stays. A config that has become bad is told of once, and the last good one is kept. */
export function reloadingHost(context: Context, store: Store, notice: Host["notice"]): () => Host {
  const stamp = (): number | undefined =>
    statSync(join(context.home, "config.json"), { throwIfNoEntry: false })?.mtimeMs;
  let loaded = stamp();
  const schedule = new Schedule(loadHomeConfig(context.home).primer);
  const host = { ...hostFor(context, store, notice), schedule };
  let parallel = host.room.goals;
  return () => {
    if (stamp() === loaded) return host;
    loaded = stamp();
    try {
      const config = loadHomeConfig(context.home);
      // Each part is changed in place, since work that is under way has its own copy of the host.
      host.room.goals += config.parallel - parallel;
      parallel = config.parallel;
      host.agents.splice(0, Infinity, ...listAgents(config.agents, context.home, context.env));
      if (config.discord) withhold(host.env, config.discord.tokenEnv);
      withholdAddresses(host.env, config.notify);
      schedule.change(config.primer);
    } catch (error) {
      notice(`${messageOf(error)} The config from before stays in use.`);
    }
    return host;
  };
}

/** No agent or check is given a webhook's address, and one that reads it in the config prints it masked. */
function withholdAddresses(env: Record<string, string>, notify: NotifyConfig | undefined): void {
  for (const { url, urlEnv } of Object.values(notify?.targets ?? {})) {
    if (url) withhold({ url }, "url");
    if (urlEnv) withhold(env, urlEnv);
  }
}
