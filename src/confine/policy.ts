// What a confined program may write, read and not see, as plain data. Each system has a file that enforces it.

import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { fileNameFor, isWithin } from "../system/files.ts";
import type { Environment } from "../system/processes.ts";
import { realPath } from "../system/real-path.ts";
import { CACHE_LOCKS, CACHES, ENVIRONMENTS_IN_CACHES } from "./caches.ts";
import { CREDENTIALS, type Credentials } from "./credentials.ts";
import { linkedPrograms } from "./linked-programs.ts";

/**
 * - temporary: a folder of the program's own stands in for it.
 * - home: what is there is read-only. What the program adds is kept from the user, where the system can do that.
 */
export type Access = "write" | "read" | "hidden" | "temporary" | "home";

export interface Policy {
  /** By real path, outermost first. The innermost rule above a path decides, and what has none is read-only. */
  rules: Map<string, Access>;
  /** Folders in the home folder to which a program may add, as it may to the home folder itself. */
  extendable: string[];
  /** Writable folders to make if they are missing. */
  toMake: string[];
  /** Paths that must not be lost from view where a folder is replaced. They open nothing that is hidden. */
  needed: string[];
  /** Variables that it does not get. */
  withheld: string[];
  /** Holds what stands in for its home and temporary folders. */
  privateFolder: string;
}

/** Paths are full, or start with `~`. */
export interface Widening {
  writable: string[];
  visible: string[];
}

export interface AgentNeeds {
  /** Its state and login. */
  writable: string[];
  /** Its settings, where they lie among those. */
  readOnly: string[];
  /** Folders in the home folder to which it must be able to add. */
  addsTo?: string[];
  /** Its variables, model and settings as one text, which tells what it signs in with. */
  description: string;
  /** The variables that the user gave to this agent in particular. */
  variables: string[];
}

export interface PolicyRequest extends Widening {
  program: "setup" | "check" | AgentNeeds;
  /** Its command and arguments, with steadyhand's own. */
  words: string[];
  env: Environment;
  /** The user's, which an agent with a `HOME` of its own does not name. */
  usersHome: string;
  checkout: string;
  privateFolder: string;
  /** The user's repository: each work tree, and the git folder. */
  repository: string[];
  steadyhand: { homes: string[]; readable: string[] };
}

/** Where these point while they are unset, from the home folder. */
const USUAL: Environment = {
  XDG_CONFIG_HOME: ".config",
  XDG_CACHE_HOME: ".cache",
  XDG_DATA_HOME: ".local/share",
  XDG_STATE_HOME: ".local/state",
  XDG_RUNTIME_DIR: `/run/user/${process.getuid?.()}`,
  CARGO_HOME: ".cargo",
  GOPATH: "go",
  GRADLE_USER_HOME: ".gradle",
};
const TEMPORARY = ["/tmp", "/var/tmp", "$TMPDIR", "$XDG_RUNTIME_DIR"];
const EXTENDABLE = ["$XDG_CONFIG_HOME", "$XDG_DATA_HOME", "$XDG_STATE_HOME"];
const CONTAINER_SOCKETS = ["$XDG_RUNTIME_DIR/docker.sock", "$XDG_RUNTIME_DIR/podman"];
/** Through these a command reaches the user's terminal or editor. */
const OF_THE_DESKTOP = /^(TMUX|STY|NVIM|KITTY_LISTEN_ON|SWAYSOCK|I3SOCK|VSCODE_IPC_HOOK\w*)$/;

export function policyFor(request: PolicyRequest): Policy {
  const { program, env, steadyhand } = request;
  const agent = typeof program === "object" ? program : null;
  const [home, usersHome] = [realPath(env.HOME || homedir()), realPath(request.usersHome)];
  const own = (paths: string[] = []): string[] => expand(paths, home, env).map(realPath);
  const inBothHomes = (paths: string[]): string[] => [...own(paths), ...expand(paths, usersHome, env).map(realPath)];
  const named = (paths: string[]): string[] => paths.map((path) => realPath(path.replace(/^~(?=\/|$)/, usersHome)));
  const [writable, visible] = [named(request.writable), named(request.visible)];
  const guarded = [home, usersHome, ...[...request.repository, ...steadyhand.homes].map(realPath)];
  /** A path that takes in one of the guarded folders opens nothing inside that folder. */
  const isOpenedBy = (opened: string[], path: string): boolean =>
    opened.some((one) => isWithin(path, one) && !guarded.some((kept) => isWithin(kept, one) && isWithin(path, kept)));

  const isKept = ({ paths, login }: Credentials): boolean =>
    program === "setup" || Boolean(agent && login?.test(agent.description)) || inBothHomes(paths).some(isShown);
  const isShown = (path: string): boolean => isOpenedBy(visible, path) || writable.includes(path);
  const kept = Object.values(CREDENTIALS).filter(isKept);
  const hidden = Object.values(CREDENTIALS).filter((one) => !kept.includes(one));
  const isWithheld = (name: string): boolean =>
    !agent?.variables.includes(name) &&
    (OF_THE_DESKTOP.test(name) || hidden.some(({ variables }) => variables.test(name)));
  const given = Object.entries(env).flatMap(([name, value]) => (isWithheld(name) ? [] : value.split(":")));
  const givenToAgent = Object.entries(env)
    .filter(([name, value]) => agent?.variables.includes(name) && isAbsolute(value))
    .map(([, path]) => realPath(path));
  const secret = inBothHomes(hidden.flatMap(({ paths }) => paths)).filter((path) => !givenToAgent.includes(path));

  const caches = own(CACHES).filter((path) => !guarded.some((kept) => isWithin(kept, path)));
  const state = own(agent?.writable);
  const extendable = [...own(EXTENDABLE), ...own(agent?.addsTo), ...caches.map(dirname)].flatMap((path) =>
    foldersBetween(home, path),
  );
  const unlessOpened = (paths: string[]): string[] => paths.filter((path) => !isOpenedBy(writable, path));
  // Of two rules for one path, the later counts.
  const rules: [Access, string[]][] = [
    ["temporary", unlessOpened(own(TEMPORARY)).filter((path) => !visible.includes(path) && path !== "/")],
    ["read", unlessOpened(visible)],
    ["write", [...caches, ...own(CACHE_LOCKS), ...state, ...own(agent ? kept.flatMap(refreshedIn) : [])]],
    ["temporary", unlessOpened(own(ENVIRONMENTS_IN_CACHES))],
    ["read", unlessOpened(own(agent?.readOnly))],
    ["hidden", secret],
    ["write", writable],
    ["read", [usersHome, ...[...request.repository, ...steadyhand.readable].map(realPath)]],
    ["home", home === "/" ? [] : [home]],
    ["hidden", steadyhand.homes.map(realPath)],
    ["write", [realPath(request.checkout)]],
  ];
  return {
    rules: outermostFirst(rules.flatMap(([access, paths]) => paths.map((path) => [path, access] as const))),
    extendable: [...new Set(extendable)],
    toMake: [...state, ...writable, ...caches.filter((path) => !isWithin(path, home))].filter(
      (path) => !isDevice(path),
    ),
    needed: [
      ...[...request.words, ...given].filter(isAbsolute).flatMap((path) => [resolve(path), realPath(path)]),
      ...linkedPrograms(env.PATH),
      ...own(CONTAINER_SOCKETS),
      ...inBothHomes(kept.flatMap(({ paths }) => paths)),
    ],
    withheld: Object.keys(env).filter(isWithheld),
    privateFolder: request.privateFolder,
  };
}

/** The rule that decides for a real path. */
export function ruleAt(rules: Policy["rules"], path: string): { path: string; access: Access } {
  const access = rules.get(path);
  return access || path === "/" ? { path, access: access ?? "read" } : ruleAt(rules, dirname(path));
}

/** The folder that stands in for one whose access is "home" or "temporary". */
export function standInFor({ privateFolder }: Policy, folder: string): string {
  return join(privateFolder, fileNameFor(folder));
}

/** The home folder, if a folder stands in for it. */
export function homeIn(rules: Policy["rules"]): string | undefined {
  return [...rules].find(([, access]) => access === "home")?.[0];
}

export function withRules(policy: Policy, access: Access, paths: string[]): Policy {
  const added = paths.map((path) => [realPath(path), access] as const);
  return { ...policy, rules: outermostFirst([...policy.rules, ...added]) };
}

export function outermostFirst<T>(entries: Iterable<readonly [string, T]>): Map<string, T> {
  return new Map([...new Map(entries)].sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Makes full paths of those that start in the home folder, or with a variable. */
function expand(paths: string[], home: string, env: Environment): string[] {
  return paths.flatMap((path) => {
    const [, name, rest = ""] = /^\$(\w+)(.*)/s.exec(path) ?? [];
    if (!name) return resolve(home, path.replace(/^~(?=\/|$)/, "."));
    const starts = env[name]?.split(":").filter(isAbsolute) ?? [];
    return (starts.length > 0 ? starts : [USUAL[name] ?? []].flat()).map((start) => resolve(home, join(start, rest)));
  });
}

function isDevice(path: string): boolean {
  return dirname(path) === "/dev";
}

function refreshedIn({ refreshed = [] }: Credentials): string[] {
  return refreshed;
}

/** From `inner` up to, and without, `outer`. Empty if it is not in there. */
function foldersBetween(outer: string, inner: string): string[] {
  return inner !== outer && isWithin(inner, outer) ? [inner, ...foldersBetween(outer, dirname(inner))] : [];
}
