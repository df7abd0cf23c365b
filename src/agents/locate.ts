// Finds programs that are already on this machine: on PATH, or installed in our home. Runs nothing.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import which from "which";
import type { Environment } from "../system/processes.ts";
import type { AdapterPackage, Preset, Program } from "./presets/preset.ts";

/** The absolute path of `command`, by the PATH of `env` and never by our own. */
export function findCommand(command: string, env: Environment): string | null {
  if (!env.PATH && !command.includes("/")) return null;
  const found = which.sync(command, { path: env.PATH ?? "", nothrow: true });
  return found && resolve(found);
}

export function adapterFolder(home: string, { name, version }: AdapterPackage): string {
  return resolve(home, "adapters", `${name.split("/").at(-1)}-${version}`);
}

/** The program that an install into `folder` left there, or null if it is not there. */
export function findInstalled(folder: string, adapter: AdapterPackage): Program | null {
  const program = adapter.locate(join(folder, "node_modules"));
  return [program.command, ...program.args].every(existsSync) ? program : null;
}

/** A preset's ACP program, without the preset's arguments: the one on PATH, else the one that we installed. */
export function findAdapter(preset: Preset, home: string, env: Environment): Program | null {
  const command = findCommand(preset.program, env);
  if (command) return { command, args: [] };
  return preset.package && findInstalled(adapterFolder(home, preset.package), preset.package);
}
