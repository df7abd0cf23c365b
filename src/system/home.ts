// Where steadyhand's home is.

import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Set for a confined program. It names the home that is hidden from it. */
export const CONFINED_FROM = "STEADYHAND_CONFINED_FROM";

export function homeFolder(named = process.env.STEADYHAND_HOME, usersHome?: string): string {
  return resolve(named || join(usersHome ?? homedir(), ".steadyhand"));
}
