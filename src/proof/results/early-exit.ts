// Tells whether a process that exited with 0 was a test that the code under test ended.

import { basename, isAbsolute, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { realPath } from "../../system/real-path.ts";
import { readText } from "./files.ts";

export interface Exit {
  /** The file that the process was started with, or else the `code` that it was given by `-e` or `-c`. */
  script?: string;
  code?: string;
  /** It is a runner, or a file that `node --test` runs. */
  isTest: boolean;
  /** The scripts of the processes that led to it. */
  startedBy: string[];
  /** The files on the stack, innermost first. Absent after Python's `raise SystemExit`. */
  stack?: string[];
  /** Where a Python script stopped. */
  line?: number;
}

const TEST_PATH = /(?:^|[/._-])(?:tests?|specs?|conftest)(?:[/._-]|$)/i;
const TEST_SUPPORT = /(?:harness|runner|reporter|teardown|testing|test-?(?:util|helper|lib))/i;
const CHECK_NAME = /check|verify|smoke/i;
const INSTALLED = /(?:^|\/)(?:node_modules|site-packages|dist-packages|\.venv|\.yarn)\//;
const ASSERTION = /\bassert\b/;
const TOP_LEVEL_ASSERTION = /^(?:await |console\.)?assert\b/m;
const PYTHON_EXIT = /\b(?:exit|quit)\(|raise SystemExit/;

/** "other": the process is no test, or a library or runner ended it. */
export function whoEnded(exit: Exit, root: string): "test" | "code under test" | "other" {
  const script = ownFile(exit.script, root);
  const source = exit.code ?? (script && readText(`${root}/${script}`)) ?? "";
  const inTest = exit.isTest || (script ? isTestScript(script, source) : ASSERTION.test(source));
  if (!exit.stack) return inTest && !mayRaiseItself(source, exit.line) ? blame(exit, root) : "other";
  const caller = exit.stack.map((file) => (isInline(file) ? "" : ownFile(file, root))).find((file) => file !== null);
  if (caller === undefined) return "other";
  if (caller === "" || caller === script || TEST_PATH.test(caller) || TEST_SUPPORT.test(caller)) return "test";
  return inTest ? blame(exit, root) : "other";
}

/** A process that a test script started may be meant to exit. */
function blame({ startedBy, isTest }: Exit, root: string): "code under test" | "other" {
  const isStartedByTest = startedBy.some((path) => {
    const script = ownFile(path, root);
    return script ? isTestScript(script, readText(path) ?? "") : /^-[ec]$/.test(path);
  });
  return isStartedByTest && !isTest ? "other" : "code under test";
}

function isTestScript(path: string, source: string): boolean {
  return TEST_PATH.test(path) || (CHECK_NAME.test(basename(path)) ? ASSERTION : TOP_LEVEL_ASSERTION).test(source);
}

function mayRaiseItself(source: string, line: number = 0): boolean {
  const stoppedAtImport = /^\s*(?:import|from) [^;]*$/.test(source.split("\n")[line - 1] ?? "");
  return !stoppedAtImport && PYTHON_EXIT.test(source);
}

function isInline(file: string): boolean {
  return /\[eval\d*\]$/.test(file);
}

/** Its path from the root, if the file is the repository's own. */
function ownFile(file: string | undefined, root: string): string | null {
  const path = file?.startsWith("file:///") ? fileURLToPath(file) : file;
  if (!path || !isAbsolute(path)) return null;
  const inner = relative(root, realPath(path));
  return inner.startsWith("../") || INSTALLED.test(inner) ? null : inner;
}
