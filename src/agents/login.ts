// Which login an agent uses. Its files are looked at from outside only: no token is read, copied or refreshed.

import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { quote } from "shell-quote";
import { homeFolder } from "../system/home.ts";
import { machineNameIn } from "../system/machine.ts";
import type { Environment } from "../system/processes.ts";
import { databaseUrl } from "../system/shared-store.ts";
import type { Agent } from "./catalog.ts";
import type { Preset } from "./presets/preset.ts";

export interface Login {
  /** The same for all agents that share a capacity. */
  id: string;
  /** The command that signs it in, if that is known. */
  signIn: string | null;
  /** Changes when the user signs in. Empty while there is no login file. */
  stamp(): string;
}

export function loginOf({ name, preset, config }: Agent, inherited: Environment): Login {
  // Two machines may have the same folder and two accounts in it, so only a name makes a login theirs together.
  const machine = databaseUrl() ? `@${machineNameIn(homeFolder())}` : "";
  if (!preset) return { id: config.login ?? `agent:${name}${machine}`, signIn: null, stamp: () => "" };
  const env = { ...inherited, ...config.env };
  const { command, folder, file, variables } = preset.login;
  const path = loginFolder(preset, env);
  const digest = createHash("sha256").update(
    JSON.stringify([path, ...variables.map((variable) => env[variable] ?? "")]),
  );
  const moved = config.env?.[folder.variable];
  return {
    id: config.login ?? `${preset.name}:${digest.digest("hex").slice(0, 12)}${machine}`,
    signIn: moved ? `${folder.variable}=${quote([moved])} ${command}` : command,
    stamp(): string {
      try {
        const { ino, size, mtimeMs } = statSync(join(path, file));
        return `${ino}/${size}/${mtimeMs}`;
      } catch {
        return "";
      }
    },
  };
}

export function loginFolder({ login: { folder } }: Preset, env: Environment): string {
  return resolve(env[folder.variable] || join(env.HOME ?? homedir(), folder.below));
}
