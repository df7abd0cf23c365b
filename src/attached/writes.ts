// Tells which files a harness's tool call would write. For a shell command, it knows only the common ways to write.

import { basename, resolve } from "node:path";
import { listAt, textAt } from "../agents/json.ts";
import type { Script } from "../syntax/shell.ts";
import { expandHome } from "../system/home.ts";

const EDIT_TOOLS = /^(write|edit|multiedit|notebookedit|write_file|replace)$/i;
const PATH_KEYS = ["file_path", "filePath", "notebook_path", "path"];
const SCRIPT_KEYS = ["command", "cmd", "patchText"];
const PATCH_PATH = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$/gm;

const WRAPPERS = /^(sudo|env|command|time|nohup|nice|exec|then|do|else|if|while|!|\{|\w+=.*)$/;
const WRITES_ALL = new Set(["rm", "rmdir", "touch", "mkdir", "mv", "tee", "truncate", "unlink"]);
const WRITES_LAST = new Set(["cp", "ln", "install", "rsync", "chmod"]);
const GIT_WRITES = /^(am|apply|checkout|cherry-pick|clean|merge|mv|pull|rebase|reset|restore|revert|rm|stash|switch)$/;

/** Absolute paths. A command that rewrites a whole work tree gives its folder. */
export async function pathsWritten(tool: string, input: unknown, cwd: string): Promise<string[]> {
  if (EDIT_TOOLS.test(tool))
    return PATH_KEYS.flatMap((key) => textAt(input, key) ?? []).map((path) => resolve(cwd, path));
  const argv = listAt(input, "command").map(String);
  const script = SCRIPT_KEYS.flatMap((key) => textAt(input, key) ?? [])[0] ?? textAt(input) ?? argv.at(-1) ?? "";
  const folder = resolve(cwd, textAt(input, "workdir") ?? textAt(input, "dir_path") ?? ".");
  const patches = /patch/i.test(tool) || script.includes("apply_patch");
  const patched = patches ? [...script.matchAll(PATCH_PATH)].map(([, path = ""]) => resolve(folder, path)) : [];
  const shell = /^(bash|shell|exec_command|run_shell_command|local_shell)$/i.test(tool);
  if (!shell || !mayWrite(script)) return patched;
  return [...new Set([...patched, ...(await writtenByShell(script, folder))])];
}

/** Most commands only read, and the hook need not wait for the shell grammar to load to see that. */
function mayWrite(script: string): boolean {
  const writes = (word: string): boolean =>
    WRITES_ALL.has(word) || WRITES_LAST.has(word) || /^(sed|perl|dd|patch)$/.test(word) || GIT_WRITES.test(word);
  return />(?!&\d| ?\/dev\/null)/.test(script) || script.split(/[^\w-]+/).some(writes);
}

async function writtenByShell(source: string | Script, start: string): Promise<string[]> {
  // Imported here, so that the hook for an edit does not load it.
  const script = typeof source === "string" ? await (await import("../syntax/shell.ts")).parseShell(source) : source;
  const written: string[] = [];
  let cwd = start;
  const absolute = (path: string): string[] => (path.includes("$") ? [] : [resolve(cwd, expandHome(path))]);
  for (const command of script) {
    if (Array.isArray(command)) {
      written.push(...(await writtenByShell(command, cwd)));
      continue;
    }
    const { words, output } = command;
    const afterWrappers = words.findIndex((word) => !WRAPPERS.test(word));
    const [program = "", ...args] = words.slice(Math.max(0, afterWrappers));
    const name = basename(program);
    const operands = args.filter((arg) => !arg.startsWith("-"));
    if (name === "cd") cwd = absolute(operands[0] ?? "~")[0] ?? "/";
    else if (/^(ba|z|da)?sh$/.test(name) && args.some((arg) => /^-\w*c$/.test(arg)))
      written.push(...(await writtenByShell(operands[0] ?? "", cwd)));
    written.push(...[...output, ...targetsOf(name, args, operands)].flatMap(absolute));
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
