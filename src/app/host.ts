// What this process gives a worker that it hosts.

import { listAgents } from "../agents/catalog.ts";
import { loadHomeConfig } from "../config/load.ts";
import type { Store } from "../store/store.ts";
import { SELF } from "../system/self.ts";
import type { Host } from "../worker/shift.ts";
import type { Context } from "./context.ts";

export function hostFor({ home, env }: Context, store: Store, notice: Host["notice"]): Host {
  const { agents, parallel } = loadHomeConfig(home);
  return { store, home, env, agents: listAgents(agents, home, env), parallel, self: SELF, notice };
}
