// What an agent needs of the user's files when it is confined.

import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { AgentNeeds } from "../confine/policy.ts";
import type { Environment } from "../system/processes.ts";
import { realPath } from "../system/real-path.ts";
import type { Agent } from "./catalog.ts";
import { loginFolder } from "./login.ts";

/** `env` is all that its program is started with. */
export function needsOf({ preset, config }: Agent, env: Environment, cwd: string): AgentNeeds {
  const home = env.HOME ?? homedir();
  const files = preset?.files({ folder: loginFolder(preset, env), home, env, cwd: realPath(cwd) });
  const keychains = process.platform === "darwin" ? [join(home, "Library/Keychains")] : [];
  const set = Object.entries(env).flatMap(([name, value]) => (/^(|0|false)$/.test(value) ? [] : name));
  const inline = preset?.login.variables.map((name) => env[name]) ?? [];
  return {
    writable: [...(files?.state ?? []), ...(config.writable ?? []), ...keychains],
    readOnly: [...(files?.settings ?? []), ...(files?.readOnly ?? [])].filter(
      (path) => !config.writable?.some((opened) => opened.replace(/^~/, home) === path),
    ),
    addsTo: files?.addsTo ?? [],
    description: [...set, ...inline, config.command, config.model, ...(files?.settings.map(textOf) ?? [])].join("\n"),
    variables: Object.keys(config.env ?? {}),
  };
}

function textOf(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
