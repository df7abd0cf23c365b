// What a program that steadyhand only asks something gets of our environment.

import type { Environment } from "../../system/processes.ts";
import { DATABASE_URL } from "../../system/shared-store.ts";
import type { Context } from "./context.ts";
import { environmentForAgents } from "./host.ts";

/** No more than an agent in a turn has. It starts no tool server, so nothing in it needs the database's address. */
export function environmentForOthers(context: Context): Environment {
  const { [DATABASE_URL]: _, ...env } = environmentForAgents(context);
  return env;
}
