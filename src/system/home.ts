// Where steadyhand's home is.

import { homedir } from "node:os";
import { join, resolve } from "node:path";

export function homeFolder(): string {
  return resolve(process.env.STEADYHAND_HOME || join(homedir(), ".steadyhand"));
}
