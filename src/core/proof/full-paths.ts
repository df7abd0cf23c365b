// A check must test the commit, in the clean checkout where it runs. One that reaches another checkout by its full
// path would test whatever lies there. This finds the full paths in a command, and words the refusal.

import type { Call } from "../goal/tool-schemas.ts";
import type { Command } from "../plan/commands.ts";
import type { Plan } from "../plan/state.ts";
import { code, shellQuoted } from "../words.ts";

export interface Shell {
  home: string;
  user: string;
  exists(path: string): boolean;
}

export interface FullPath {
  /** As the command has it, without quotes. A name after a `cd` to a full path is joined to that. */
  written: string;
  /** With `~`, `$HOME` and `$USER` filled in, and `*` for any other variable. */
  path: string;
}

/** A comment, a word, or a subshell's bracket. A word can go on from a substitution, as in `$(pwd)/src`. */
const TOKEN = /(?<!\S)#.*|(?:[)`](?=\/))?(?:'[^']*'|"(?:\\[\s\S]|[^"\\])*"|\\[\s\S]|[^\s;&|()<>`'"\\])+|[()]/g;
/** What comes before the text that grep searches for. None of these flags takes a file. */
const BEFORE_PATTERN =
  /(?:^|[;&|(!\n]|\bgit) *(?:[ef]?grep|rg)(?: +(?:-[EFHILPRchilnoqrsvwx]+|--include=\S+))*(?: +-[EFinqrvwx]*e| +--)? +$/;
const QUOTING = /'([^']*)'|"((?:\\[\s\S]|[^"\\])*)"|\\([\s\S])/g;
/** At the start of a word, or after `--prefix=`, `-I`, `file://` or the separator of a list. */
const FULL_PATH =
  /(?<=^|^-[A-Za-z]|[=,@[{]|:-|:(?!\/\/)|:\/\/\/?)(?:\/|~[\w.-]*(?=\/|$)|\$HOME\b|\$\{HOME(?::?[-?][^}]*)?\})[^:,]*/g;

/** Also those in a quoted script, as in `sh -c 'cd /a'` or `node -e "require('/a')"`. */
export function fullPathsIn(command: string, shell: Shell): FullPath[] {
  const script = command.replaceAll("\\\n", "");
  const found: FullPath[] = [];
  /** Where `cd` has led, if that is known by its full path, and the same for each shell around this one. */
  let folder: string | undefined;
  const outerFolders: (string | undefined)[] = [];
  let previous = "";
  for (const { 0: token, index } of script.matchAll(TOKEN)) {
    const isPattern = !/\$\(|`/.test(token) && BEFORE_PATTERN.test(script.slice(0, index));
    if (token === "(") outerFolders.push(folder);
    else if (token === ")") folder = outerFolders.pop();
    else if (!token.startsWith("#") && !isPattern) {
      const paths = pathsInWord(token, folder, shell);
      found.push(...paths);
      if (previous === "cd") folder = paths.at(-1)?.path;
    }
    previous = token;
  }
  return found;
}

function pathsInWord(quoted: string, folder: string | undefined, shell: Shell): FullPath[] {
  const word = unquote(quoted);
  const paths = [...word.matchAll(FULL_PATH)].map(([written]) => ({ written, path: expand(written, shell) }));
  if (paths.length === 0 && folder !== undefined && shell.exists(`${folder}/${word.split("/")[0]}`))
    return [{ written: `${folder}/${word}`, path: `${folder}/${word}` }];
  // "/home/me/app copy" is one name, and no script that runs /home/me/app.
  const isName = paths.some(({ path }) => /\s/.test(path) && shell.exists(path.replace(/(\s[^/]*)\/.*/s, "$1")));
  return word === quoted || isName ? paths : [...fullPathsIn(word, shell), ...paths];
}

function unquote(word: string): string {
  return word.replace(
    QUOTING,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? "",
  );
}

function expand(written: string, { home, user }: Shell): string {
  return written
    .replace(/^~([\w.-]*)/, (whole, name: string) => (name === "" || name === user ? "$HOME" : `/${whole}`))
    .replace(/\$(?:(\w+)|\{(\w+)[^}]*\})/g, (_, bare?: string, braced?: string) => {
      const name = bare ?? braced;
      if (name === "HOME") return home;
      return name === "USER" || name === "LOGNAME" ? user : "*";
    });
}

export interface WrongTree {
  command: string;
  written: string;
  /** The same file, from the folder in which commands run. Empty for that folder itself. */
  relative: string;
}

/** `folder` is where commands run, if not at the root. */
export function describeWrongTree({ command, written, relative }: WrongTree, folder: string | undefined): string {
  const path = /^\.\.(\/|$)/.test(relative) ? relative : `./${relative}`.replace(/\/$/, "");
  const canRewrite = command.split(written).length === 2 && !command.includes(`://${written}`) && !/[\s*]/.test(path);
  const fix = canRewrite
    ? code(command.replace(written, () => path).replace(/^cd (["']?)\.\1\s*(&&|;)\s*/, ""))
    : `${code(/\s/.test(path) ? shellQuoted(path) : path)} in its place`;
  return (
    `${code(command)} names ${written} by its full path, so it would use the files there and not the commit's. ` +
    `Commands run ${folder ? `in ${folder}` : "at the root"} of a clean checkout. Use the relative path: ${fix}.`
  );
}

type WithChecks = { criteria?: readonly { check?: string | null }[] };

export function checksOfGoals(goals: readonly WithChecks[]): string[] {
  return goals.flatMap(({ criteria = [] }) => criteria.flatMap(({ check }) => check ?? []));
}

/** The checks that a command would bring into a plan. */
export function checksBroughtBy(command: Command, plan: Plan): string[] {
  if (command.type === "redraft") return [...command.outline.checks, ...checksOfGoals(command.outline.goals)];
  if (command.type !== "steer") return [];
  const { steer } = command;
  switch (steer.kind) {
    case "add":
      return checksOfGoals(steer.goals);
    case "split":
      return checksOfGoals(steer.into);
    case "adopt":
      return checksOfGoals(
        plan.suggestions.flatMap(({ id, goal }) => (id === steer.suggestion.toUpperCase() ? goal : [])),
      );
    case "criterion":
      return steer.check && !steer.remove ? [steer.check] : [];
    case "check":
      return steer.remove ? [] : [steer.command];
    default:
      return [];
  }
}

/** The checks that an agent proposes or suggests. */
export function checksInCall(call: Call): string[] {
  if (call.tool === "propose") return [...(call.checks ?? []), ...checksOfGoals(call.goals)];
  return call.tool === "report" ? checksOfGoals(call.suggestedGoals ?? []) : [];
}
