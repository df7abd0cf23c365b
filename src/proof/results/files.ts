// Finds and reads a checkout's files. A check may have left anything there, so nothing here throws.

import { type Dirent, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";

const LARGEST_SOURCE = 2_000_000;

/** Null for what is missing, too large, or no regular file. */
export function readText(path: string, mostBytes: number = LARGEST_SOURCE): string | null {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= mostBytes ? readFileSync(path, "utf8") : null;
  } catch {
    return null;
  }
}

/** The absolute paths that a glob names. Its wildcards follow no link, and enter no installed or `skipped` folder. */
export function findFiles(folder: string, pattern: string, skipped: string[] = []): string[] {
  const { isGlob, base, glob } = picomatch.scan(pattern, { unescape: true });
  if (!isGlob) return [join(folder, base)];
  const matches = picomatch(glob, { dot: true });
  const start = join(folder, base);
  const closed = new Set([".git", "node_modules", ".venv", ...skipped]);
  const search = (inner: string, depth: number): string[] =>
    entriesOf(join(start, inner)).flatMap((entry) => {
      const path = join(inner, entry.name);
      if (entry.isDirectory()) return depth > 1 && !closed.has(entry.name) ? search(path, depth - 1) : [];
      return entry.isFile() && matches(path) ? [join(start, path)] : [];
    });
  return search("", glob.includes("**") ? Number.POSITIVE_INFINITY : glob.split("/").length);
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The file's code without its comments. Null if it cannot be read. */
export function readCode(path: string): string | null {
  return readText(path)?.replace(/^[ \t]*(?:\/\/.*|\/\*[\s\S]*?\*\/)/gm, "") ?? null;
}

/** `node --test` reports a file in which it ran no test as one test. That is right only for a script of assertions. */
export function isScriptOfAssertions(code: string): boolean {
  return code.trim() !== "" && !/["']node:test["']/.test(code);
}

/** The command, with the text of the shell scripts that it names, and of the Makefile if it runs `make`. */
export function withScripts(command: string, cwd: string): string {
  const words = [...new Set(command.split(/[\s;&|()"']+/))].slice(0, 100);
  const scripts = words.flatMap((word) => {
    const text = readText(join(cwd, word === "make" ? "Makefile" : word)) ?? "";
    return word === "make" || word.endsWith(".sh") || /^#!.*sh\b/.test(text) ? [text] : [];
  });
  return [command, ...scripts].join("\n");
}
