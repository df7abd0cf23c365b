// What this process gives a worker that it hosts.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { listAgents } from "../../agents/catalog.ts";
import { loadHomeConfig } from "../../config/load.ts";
import type { HomeConfig } from "../../config/schema.ts";
import { configStamp } from "../../config/watch.ts";
import { hasCode, messageOf } from "../../core/errors.ts";
import type { CommitIn } from "../../git/committed-values.ts";
import type { Store } from "../../store/store.ts";
import { possibleSecretsIn, withhold } from "../../system/secrets/detect.ts";
import { maskOrRefuseCall } from "../../system/secrets/in-tool-calls.ts";
import { asPrinted } from "../../system/secrets/masking.ts";
import { searchFor } from "../../system/secrets/search.ts";
import { SELF } from "../../system/self.ts";
import { DATABASE_URL } from "../../system/shared-store.ts";
import { agentSecrets, type Host } from "../../worker/host.ts";
import { PrimerSchedule } from "../../worker/logins/primer-schedule.ts";
import { knownSecrets } from "../../worker/secrets/known-secrets.ts";
import type { Context } from "./context.ts";

/**
 * For a program that steadyhand only asks something. Like an agent, it gets none of the secrets that only steadyhand
 * needs, nor the database's address.
 */
export function environmentForOthers({ home, env }: Context): Context["env"] {
  const { [DATABASE_URL]: _, ...rest } = withholdSecrets({ ...env }, loadHomeConfig(home));
  return rest;
}

export function hostFor(context: Context, store: Store, notice: Host["progress"] = () => {}): Host {
  const { home } = context;
  const config = loadHomeConfig(home);
  const { agents, parallel, primer, confine } = config;
  const env = withholdSecrets({ ...context.env }, config);
  return {
    store,
    home,
    env,
    agents: listAgents(agents, home, env),
    confine,
    budget: { overage: config.budget.overage ?? false },
    freeSlots: { goals: parallel },
    schedule: primer ? new PrimerSchedule(primer) : null,
    self: SELF,
    progress: notice,
  };
}

/** The secrets that a worker would know. `root` is the user's checkout, and `base` the plan's base commit. */
export async function secretsFor(context: Context, root: string, copy: string[], base: CommitIn): Promise<string[]> {
  return (await knownSecrets({ home: context.home, given: await givenSecrets(context), root, copy, base })).secrets;
}

/** Treats an attached session's call like that of a worker's own agent: masks its prose, or throws BAD_CALL. */
export function maskOrRefuseAttachedCall<T>(call: T, secrets: string[]): T {
  return maskOrRefuseCall(call, searchFor(asPrinted(secrets)));
}

/** A config that is not valid cannot say what is secret, so then all that it holds or names is. */
async function givenSecrets({ home, env }: Context): Promise<string[]> {
  try {
    const config = loadHomeConfig(home);
    return agentSecrets({ env: withholdSecrets({ ...env }, config), agents: listAgents(config.agents, home, env) });
  } catch (error) {
    if (!hasCode(error, "BAD_CONFIG")) throw error;
    const text = await readFile(join(home, "config.json"), "utf8").catch(() => "");
    return [...agentSecrets({ env, agents: [] }), ...possibleSecretsIn(text, env)];
  }
}

/** For a process that stays. A config that has become bad is told of once, and the last good one is kept. */
export function reloadingHost(context: Context, store: Store, notice: Host["progress"]): () => Host {
  let loaded = configStamp(context.home);
  const schedule = new PrimerSchedule(loadHomeConfig(context.home).primer);
  const host = { ...hostFor(context, store, notice), schedule };
  let parallel = host.freeSlots.goals;
  return () => {
    const stamp = configStamp(context.home);
    if (stamp === loaded) return host;
    loaded = stamp;
    try {
      const config = loadHomeConfig(context.home);
      // Each part is changed in place, since work that is under way has its own copy of the host.
      host.freeSlots.goals += config.parallel - parallel;
      parallel = config.parallel;
      withholdSecrets(host.env, config);
      host.agents.splice(0, Infinity, ...listAgents(config.agents, context.home, host.env));
      Object.assign(host.confine, config.confine);
      host.budget.overage = config.budget.overage ?? false;
      schedule.change(config.primer);
    } catch (error) {
      notice(`${messageOf(error)} The config from before stays in use.`);
    }
    return host;
  };
}

/** Takes the bot's token, each forge's and each webhook's address out of `env`. Whoever reads one in the config prints it masked. */
function withholdSecrets(env: Context["env"], { discord, notify, forges = {} }: HomeConfig): Context["env"] {
  if (discord) withhold(env, discord.tokenEnv);
  for (const { kind, tokenEnv } of Object.values(forges))
    if (tokenEnv || kind === "gitea") withhold(env, tokenEnv ?? "GITEA_TOKEN");
  for (const { url, urlEnv } of Object.values(notify?.targets ?? {})) {
    if (url) withhold({ url }, "url");
    if (urlEnv) withhold(env, urlEnv);
  }
  return env;
}
