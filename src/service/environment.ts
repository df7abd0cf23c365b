// What the service gets of the user's shell: a PATH that finds the agents, and a private file of variables.

import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute } from "node:path";
import { findCommand } from "../agents/locate.ts";
import { PRESETS } from "../agents/presets/index.ts";
import type { HomeConfig } from "../config/schema.ts";
import { shellWord } from "../harness/launcher.ts";
import type { Environment } from "../system/processes.ts";

/** npm and npx put these on the PATH of one command. */
const OF_ONE_COMMAND = /\/node_modules\/\.bin$|\/node-gyp-bin$/;
/** fnm makes a link for each shell, which a reboot removes. */
const OF_ONE_SHELL = /\/fnm_multishells\//;

export function servicePath(env: Environment, { agents }: HomeConfig): string {
  const programs = [
    ...Object.values(PRESETS).flatMap(({ program, harness }) => [program, harness]),
    ...Object.values(agents).flatMap(({ command }) => command ?? []),
  ];
  const needed = programs.map((program) => dirname(findCommand(program, env) ?? ""));
  const folders = (env.PATH ?? "")
    .split(":")
    .filter((folder) => isAbsolute(folder) && (!OF_ONE_COMMAND.test(folder) || needed.includes(folder)))
    .map((folder) => (OF_ONE_SHELL.test(folder) && existsSync(folder) ? realpathSync(folder) : folder));
  const node = findCommand("node", { PATH: folders.join(":") }) ? [] : [dirname(process.execPath)];
  return [...new Set([...folders, ...node])].join(":");
}

const GENERAL = [
  ...["STEADYHAND_DATABASE_URL", "XDG_CONFIG_HOME", "LANG", "LC_ALL", "TZ", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"],
  ...["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]),
];

/** Those that the config names, and cannot do without. */
export function neededVariables({ discord, notify }: HomeConfig): string[] {
  const addresses = Object.values(notify?.targets ?? {}).flatMap(({ urlEnv }) => urlEnv ?? []);
  return [...new Set([...(discord ? [discord.tokenEnv] : []), ...addresses])];
}

/** With the variables that tell logins apart, the service has the same logins as the shell. */
export function carriedVariables(config: HomeConfig): string[] {
  const logins = Object.values(PRESETS).flatMap(({ login }) => [login.folder.variable, ...login.variables]);
  return [...GENERAL, ...logins, ...neededVariables(config)];
}

const HEADER =
  "# The variables of steadyhand's service, one on a line, as /bin/sh reads them. Your own lines are kept.\n";

function nameOn(line: string): string | undefined {
  return /^\s*(?:export\s+)?([A-Za-z_]\w*)=/.exec(line)?.[1];
}

export function variablesIn(file: string): string[] {
  return [...new Set(file.split("\n").flatMap((line) => nameOn(line) ?? []))];
}

/** Null removes a variable. The launcher sets `newline`, so that each value has one line. */
export function withVariables(file: string | null, changes: Map<string, string | null>): string {
  const lines = (file ?? HEADER).replace(/\n$/, "").split("\n");
  const added = [...changes.keys()].filter((name) => !lines.some((line) => nameOn(line) === name));
  return [...lines, ...added.map((name) => `${name}=`)]
    .flatMap((line) => {
      const name = nameOn(line) ?? "";
      const value = changes.get(name);
      if (value === undefined) return `${line}\n`;
      return value === null ? [] : `${name}=${value.split("\n").map(shellWord).join('"$newline"')}\n`;
    })
    .join("");
}
