// Starts a steadyhand command that outlives this process and its terminal.

import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { SELF } from "../../system/self.ts";
import type { Context } from "./context.ts";

/** The caller must listen for the child's "error". */
export function startInBackground({ home, env }: Context, args: string[], logPath: string): ChildProcess {
  mkdirSync(dirname(logPath), { recursive: true, mode: 0o700 });
  const log = openSync(logPath, "a", 0o600);
  const where = { cwd: home, env: { ...env, STEADYHAND_HOME: home } };
  const child = spawn(SELF.command, [...SELF.args, ...args], { ...where, detached: true, stdio: ["ignore", log, log] });
  closeSync(log);
  child.unref();
  return child;
}
