// Decides what is in force on this machine, and gives each program that a worker starts its policy.

import { readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { type Denial, findDenial } from "../confine/denials.ts";
import { type Policy, type PolicyRequest, policyFor, withRules } from "../confine/policy.ts";
import { confine, findSystem, type NoSystem, type System } from "../confine/system.ts";
import { Failure } from "../core/errors.ts";
import type { Confinement } from "../core/plan/commands.ts";
import type { Mirror } from "../git/mirror.ts";
import { CONFINED_FROM, homeFolder } from "../system/home.ts";
import type { Environment, Launch } from "../system/processes.ts";
import type { Host } from "./host.ts";

export type ConfineContext = Pick<Host, "home" | "env" | "confine" | "self" | "clones"> & { mirror?: Mirror };

/** A checkout, or another folder that a program is to work in. */
export interface Workplace {
  path: string;
  privateFolder: string;
  env: Environment;
}

export interface Confined {
  policy: Policy;
  apply(launch: Launch): Launch;
  denialIn(output: string): Denial | null;
}

/** Null unless confinement is required, and does not work here. */
export function whyRefused({ env, confine }: Pick<Host, "env" | "confine">): string | null {
  const system = confine.mode === "required" ? findSystem(env) : null;
  return system?.name === "none" ? `"confine.mode" is "required", but ${system.why} ${system.fix}` : null;
}

/** Null if confinement is off. Throws CANNOT_CONFINE if it is required, and does not work here. */
export function systemInForce(host: Pick<Host, "env" | "confine">): System | NoSystem | null {
  const why = whyRefused(host);
  if (why) throw new Failure("CANNOT_CONFINE", why);
  return host.confine.mode === "off" ? null : findSystem(host.env);
}

/** What a plan records of it. */
export function confinementOf(host: Pick<Host, "env" | "confine">): Confinement {
  const system = systemInForce(host);
  return system?.name === "none"
    ? { name: "none", problem: `${system.why} ${system.fix}` }
    : { name: system?.name ?? "none" };
}

/** One line, for the start of a command. */
export function describeConfinement({ env, confine }: Pick<Host, "env" | "confine">): string {
  const { mode, writable, visible } = confine;
  if (mode === "off") return 'Not confined: "confine.mode" is "off".';
  const system = findSystem(env);
  if (system.name === "none") return `Not confined: ${system.why} ${system.fix}`;
  const places = ["their checkout", "a temporary folder", "caches", ...writable].join(", ");
  const seen = visible.length > 0 ? ` They also see ${visible.join(", ")}.` : "";
  return `Confined by ${system.name}: agents and checks write only to ${places}.${seen}`;
}

/** Null if the program is to run unconfined. `words` are its command and arguments. */
export function confinementFor(
  context: ConfineContext,
  { path, privateFolder, env }: Workplace,
  program: PolicyRequest["program"],
  words: string[] = [],
): Confined | null {
  const system = systemInForce(context);
  if (!system || system.name === "none") return null;
  const { home, mirror, self, confine: settings } = context;
  const usersHome = context.env.HOME || homedir();
  // `prove` and the demo work in a home of their own, and the user's is hidden from them too.
  const homes = [...new Set([home, homeFolder(context.env.STEADYHAND_HOME, usersHome)])];
  // A harness runs its hooks from `bin` and `app`, and a checkout borrows the mirror's objects.
  const programs = homes.flatMap((one) => ["adapters", "bin", "app"].map((name) => join(one, name)));
  const whole = policyFor({
    ...settings,
    program,
    words: [...words, self.command, ...self.args],
    env,
    usersHome,
    checkout: path,
    privateFolder,
    repository: usersFolders(context),
    steadyhand: { homes, readable: mirror ? [...programs, mirror.path] : programs },
  });
  const policy = withRules(whole, "temporary", settings.replaced ?? []);
  return {
    policy,
    apply: (launch) => confine(system, policy, { ...launch, env: { ...launch.env, [CONFINED_FROM]: home } }),
    denialIn: (output) => findDenial(policy, output),
  };
}

/** The user's work trees of the repository, and the git folder that they share. */
export function usersFolders({ mirror, clones = [] }: Pick<ConfineContext, "mirror" | "clones">): string[] {
  return [...new Set([mirror?.repo.path ?? [], clones].flat().flatMap(foldersOfRepository))];
}

/** Read from git's own files, since this is asked at each start of a program. */
function foldersOfRepository(root: string): string[] {
  const pathIn = (folder: string, file: string): string | null =>
    orNull(() => resolve(folder, readFileSync(join(folder, file), "utf8").replace(/^gitdir: |\n$/g, "")));
  const own = pathIn(root, ".git") ?? join(root, ".git");
  const shared = pathIn(own, "commondir") ?? own;
  const linked = (orNull(() => readdirSync(join(shared, "worktrees"))) ?? []).flatMap(
    (name) => pathIn(join(shared, "worktrees", name), "gitdir") ?? [],
  );
  return [root, ...[shared, ...linked].map((path) => (basename(path) === ".git" ? dirname(path) : path))];
}

function orNull<T>(read: () => T): T | null {
  try {
    return read();
  } catch {
    return null;
  }
}
