// What setup depends on, and what it may change, outside its checkout.

import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { join } from "node:path";
import which from "which";
import type { Environment } from "../system/processes.ts";
import { realPath } from "../system/real-path.ts";
import { stampAt } from "./inventory.ts";

/** After one of these is upgraded, an install may no longer work: a native module is built for one version. */
const PROGRAMS = ["node", "npm", "pnpm", "yarn", "bun", "python3", "uv", "cargo", "go", "ruby"];
/** In the home folder: package managers' settings, and which version a version manager's shims start. */
const SETTINGS = [
  ...[".npmrc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml", ".bundle/config"],
  ...[".tool-versions", ".pyenv/version", ".rbenv/version", ".nodenv/version", ".volta/tools/user/platform.json"],
];
/** The same, in `$XDG_CONFIG_HOME`. */
const XDG_SETTINGS = ["pnpm/rc", "pnpm/config.yaml", "pip/pip.conf", "uv/uv.toml", "mise/config.toml"];
/** These change what an install gives: under `NODE_ENV=production`, npm leaves out what tests need. */
const INSTALL_VARIABLES = /^(NODE_ENV$|(npm_config|pnpm|yarn|bun|uv|pip|poetry|bundle|composer)_)/i;
const ONE_INSTALL = /^(npm|pnpm|yarn|bun|uv|pip3?|poetry|bundle|composer) (ci|i|install|sync)( [\w=./:@-]+)*$/;

/** Changes when another file is found for one of the programs that install packages or run them. */
export function stampOfPrograms({ PATH: path }: Environment): string {
  const found = PROGRAMS.map((name) => which.sync(name, { path, nothrow: true }));
  return found.map((file) => file && stampAt(realPath(file))).join();
}

/** Changes when one of the user's files of settings for those programs is written. */
export function stampOfSettings({ HOME, XDG_CONFIG_HOME }: Environment): string {
  const home = HOME || homedir();
  const files = [
    ...SETTINGS.map((name) => join(home, name)),
    ...XDG_SETTINGS.map((name) => join(XDG_CONFIG_HOME || join(home, ".config"), name)),
  ];
  return files.map((file) => stampAt(realPath(file))).join();
}

/** Changes with any variable that package managers read. A digest, since one may hold a token. */
export function stampOfVariables(env: Environment): string {
  const entries = Object.entries(env).filter(([name]) => INSTALL_VARIABLES.test(name));
  return createHash("sha256").update(JSON.stringify(entries.sort())).digest("hex");
}

/**
 * The two steps of a setup such as `npm ci && npm run build`. Null unless it opens with a plain install, and running
 * the steps one after the other is the same as running the whole.
 */
export function stepsOf(command: string): { install: string; rest: string } | null {
  const [install = "", ...later] = command.trim().split(/ *&& */);
  const isChain = later.length > 0 && !later.some((step) => /^$|[;\n]|\|\||(?<![<>])&/.test(step));
  if (!isChain || !ONE_INSTALL.test(install)) return null;
  return { install, rest: command.slice(command.indexOf("&&") + 2).trim() };
}

/** Any other setup may start or fill a database, say. A null `setting` is the setup that steadyhand detects. */
export function onlyInstallsPackages(setting: string | null): boolean {
  return !setting || ONE_INSTALL.test(setting.trim());
}
