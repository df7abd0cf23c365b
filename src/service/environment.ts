// What the service gets of the user's shell: a PATH that finds the agents, and a private file of variables.

import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute } from "node:path";
import { findCommand } from "../agents/locate.ts";
import { PRESETS } from "../agents/presets/index.ts";
import type { Context } from "../app/process/context.ts";
import type { HomeConfig } from "../config/schema.ts";
import { Failure } from "../core/errors.ts";
import { shellWord } from "../core/words.ts";
import type { Environment } from "../system/processes.ts";
import { DATABASE_URL } from "../system/shared-store.ts";
import { providerVariables } from "./provider-variables.ts";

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
  ...[DATABASE_URL, "XDG_CONFIG_HOME", "LANG", "LC_ALL", "TZ", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"],
  ...["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]),
];

/** Those that the config names, and cannot do without. */
export function neededVariables({ discord, notify, forges = {}, queues = [] }: HomeConfig): string[] {
  const addresses = Object.values(notify?.targets ?? {}).flatMap(({ urlEnv }) => urlEnv ?? []);
  const tokens = queues.length > 0 ? Object.values(forges).flatMap(({ tokenEnv }) => tokenEnv ?? []) : [];
  return [...new Set([...(discord ? [discord.tokenEnv] : []), ...addresses, ...tokens])];
}

/** With the variables that tell logins apart, the service has the same logins as the shell. */
function inheritedVariables({ home, env }: Context, config: HomeConfig): string[] {
  const logins = Object.values(PRESETS).flatMap(({ login }) => [login.folder.variable, ...login.variables]);
  return [...GENERAL, ...logins, ...providerVariables(home, env, config), ...neededVariables(config)];
}

/** More variables to take from the shell, and some to forget. */
export interface Choice {
  env?: string[];
  unset?: string[];
}

const NAME = /^[A-Za-z_]\w*$/;
/** The unit or the launcher has these. */
const SET_ELSEWHERE = ["PATH", "STEADYHAND_HOME"];

/** The changes to make with `withVariables`. */
export function chosenVariables(
  context: Context,
  config: HomeConfig,
  { env: named = [], unset = [] }: Choice,
): Map<string, string | null> {
  const { env } = context;
  for (const name of named) {
    const refuse = (why: string): Failure => new Failure("BAD_USAGE", why);
    // It is not repeated, since it may be NAME=secret.
    if (!NAME.test(name)) throw refuse("--env takes only a variable's name. Export the variable, and name it.");
    if (SET_ELSEWHERE.includes(name)) throw refuse(`The service always gets ${name}. Leave \`--env ${name}\` out.`);
    if (env[name] === undefined) throw refuse(`${name} is not set in this shell. Export it, and try again.`);
  }
  const present = [...inheritedVariables(context, config).filter((name) => env[name] && NAME.test(name)), ...named];
  return new Map([
    ...present.map((name) => [name, env[name] ?? ""] as const),
    ...unset.map((name) => [name, null] as const),
  ]);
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
