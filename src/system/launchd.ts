// The user's launchd: where steadyhand's agent is defined.

import { homedir } from "node:os";
import { join } from "node:path";
import type { Environment } from "./processes.ts";

export const LAUNCHD_LABEL = "steadyhand.serve";

export function launchAgentFile(env: Environment): string {
  return join(env.HOME || homedir(), "Library", "LaunchAgents", `${LAUNCHD_LABEL}.plist`);
}
