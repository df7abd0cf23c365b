// Where steadyhand's home is, and the user's.

import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Set for a confined program. It names the home that is hidden from it. */
export const CONFINED_FROM = "STEADYHAND_CONFINED_FROM";

/** A path as a shell would read it: a leading "~" is the user's home folder. */
export function expandHome(path: string, usersHome = homedir()): string {
  return path.replace(/^~(?=\/|$)/, () => usersHome);
}

export function homeFolder(named = process.env.STEADYHAND_HOME, usersHome?: string): string {
  return resolve(named || join(usersHome ?? homedir(), ".steadyhand"));
}
