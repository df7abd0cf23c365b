// The user's systemd: where its units are, and `systemctl --user`.

import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Environment } from "./processes.ts";
import { type ProgramResult, runProgram } from "./run-program.ts";

/** systemd itself gives a unit 90 s to stop, and as long to start. */
export const SYSTEMCTL_SECONDS = 200;

export function userUnitFolder(env: Environment): string {
  return resolve(env.XDG_CONFIG_HOME || join(env.HOME || homedir(), ".config"), "systemd", "user");
}

/** Runs the `systemctl` on `env`'s PATH. Never rejects: see `failure`. */
export function systemctl(
  env: Environment,
  args: string[],
  seconds: number = SYSTEMCTL_SECONDS,
): Promise<ProgramResult> {
  return runProgram("systemctl", ["--user", ...args], env, seconds);
}

/** A property that systemd leaves out, as it does an empty ExecStart, is "". Times are in UTC, to the microsecond. */
export async function showUnit<Name extends string>(
  env: Environment,
  unit: string,
  names: readonly Name[],
  seconds?: number,
): Promise<{ properties: Record<Name, string> } | { failure: string }> {
  const args = ["show", "--timestamp=us+utc", `--property=${names.join(",")}`, unit];
  const { stdout, failure } = await systemctl(env, args, seconds);
  if (failure) return { failure };
  const lines = stdout.split("\n");
  const shown = (name: Name): string => lines.find((line) => line.startsWith(`${name}=`))?.slice(name.length + 1) ?? "";
  return { properties: Object.fromEntries(names.map((name) => [name, shown(name)])) as Record<Name, string> };
}
