// Tells which files a harness's tool call would write. For a shell command that is a best guess, which errs towards none.

import { homedir } from "node:os";
import { basename, resolve } from "node:path";
import { listAt, textAt } from "../agents/json.ts";
import { tokenize, wordIn } from "../proof/guard/shell.ts";

const EDIT_TOOLS = /^(write|edit|multiedit|notebookedit|write_file|replace)$/i;
const PATH_KEYS = ["file_path", "filePath", "notebook_path", "path"];
const PATCH_PATH = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$/gm;

const WRAPPERS = /^(sudo|env|command|time|nohup|nice|exec|then|do|else|if|while|!|\{|\w+=.*)$/;
const WRITES_ALL = new Set(["rm", "rmdir", "touch", "mkdir", "mv", "tee", "truncate", "unlink"]);
const WRITES_LAST = new Set(["cp", "ln", "install", "rsync", "chmod"]);
const GIT_WRITES = /^(am|apply|checkout|cherry-pick|clean|merge|mv|pull|rebase|reset|restore|revert|rm|stash|switch)$/;

const SUBSTITUTION = /`[^`()]*`|\$\([^()]*\)/g;
/** Put after a substitution, since tokens show neither where its word ends nor that the command around it goes on. */
const REST_OF_WORD = "\0";

interface Command {
  words: string[];
  redirects: string[];
}

/** Absolute paths. A command that rewrites a whole work tree gives its folder. */
export function pathsWritten(tool: string, input: unknown, cwd: string): string[] {
  if (EDIT_TOOLS.test(tool))
    return PATH_KEYS.flatMap((key) => textAt(input, key) ?? []).map((path) => resolve(cwd, path));
  const argv = listAt(input, "command").map(String);
  const script =
    textAt(input, "command") ??
    textAt(input, "cmd") ??
    textAt(input, "patchText") ??
    textAt(input) ??
    argv.at(-1) ??
    "";
  const folder = resolve(cwd, textAt(input, "workdir") ?? textAt(input, "dir_path") ?? ".");
  const patches = /patch/i.test(tool) || script.includes("apply_patch");
  const patched = patches ? [...script.matchAll(PATCH_PATH)].map(([, path = ""]) => resolve(folder, path)) : [];
  const shell = /^(bash|shell|exec_command|run_shell_command|local_shell)$/i.test(tool);
  return [...patched, ...(shell ? writtenByShell(script, folder) : [])];
}

function writtenByShell(script: string, start: string): string[] {
  const written: string[] = [];
  let cwd = start;
  const place = (path: string): string[] =>
    path.includes("$") || path.includes(REST_OF_WORD) ? [] : [resolve(cwd, path.replace(/^~(?=\/|$)/, homedir()))];
  for (const { words, redirects } of commandsIn(script)) {
    const afterWrappers = words.findIndex((word) => !WRAPPERS.test(word));
    const [program = "", ...args] = words.slice(Math.max(0, afterWrappers));
    const name = basename(program);
    const operands = args.filter((arg) => !arg.startsWith("-"));
    if (name === "cd") cwd = place(operands[0] ?? "~")[0] ?? "/";
    else if (/^(ba|z|da)?sh$/.test(name) && args.some((arg) => /^-\w*c$/.test(arg)))
      written.push(...writtenByShell(operands[0] ?? "", cwd));
    written.push(...[...redirects, ...targetsOf(name, args, operands)].flatMap(place));
  }
  return written;
}

function targetsOf(name: string, args: string[], operands: string[]): string[] {
  if (WRITES_ALL.has(name)) return operands;
  if (WRITES_LAST.has(name)) return operands.slice(-1);
  if (name === "sed" || name === "perl")
    return args.some((arg) => /^(-[a-z]*i|--in-place)/.test(arg)) ? operands.slice(1).filter(Boolean).slice(-1) : [];
  if (name === "dd") return args.flatMap((arg) => /^of=(.*)/.exec(arg)?.[1] ?? []);
  if (name === "patch") return ["."];
  if (name !== "git") return [];
  const folder = args[0] === "-C" ? (args[1] ?? ".") : ".";
  const [verb = "", object = ""] = operands.slice(args[0] === "-C" ? 1 : 0);
  return GIT_WRITES.test(verb) && !(verb === "stash" && /^(list|show)$/.test(object)) ? [folder] : [];
}

/** Unlike the guard, it does not look for commands inside quotes, where they are as often only text. */
function commandsIn(script: string): Command[] {
  let command: Command = { words: [], redirects: [] };
  let outer = command;
  const commands = [command];
  let pending = "";
  for (const token of tokenize(script.replace(SUBSTITUTION, (whole) => whole + REST_OF_WORD))) {
    const word = wordIn(token);
    const op = typeof token === "object" && "op" in token && word === null ? token.op : "";
    if (word?.startsWith(REST_OF_WORD)) command = outer;
    else if (word !== null && pending === "") command.words.push(word);
    else if (word !== null && /^>>?$/.test(pending)) command.redirects.push(word);
    pending = /^[<>]/.test(op) ? op : "";
    if (op === "(") outer = command;
    if (word !== null || pending !== "") continue;
    command = { words: [], redirects: [] };
    commands.push(command);
  }
  return commands;
}
