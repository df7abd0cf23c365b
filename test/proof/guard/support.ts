// Runs the guard on trees that are written out in a test.

import { findGuardedChanges, type GuardInput } from "../../../src/proof/guard/find.ts";
import type { Change, GuardedFile, Tree } from "../../../src/proof/guard/tree.ts";

export type Files = Record<string, string>;
/** New contents, or null to delete a file. */
export type Edits = Record<string, string | null>;

export interface Options {
  checks?: string[];
  guard?: string[];
  onRead?(path: string): void;
}

const LINK = "link to ";
/** The contents that make a file a symbolic link. */
export const link = (target: string): string => LINK + target;

export function inputFor(base: Files, edits: Edits, options: Options = {}): GuardInput {
  const { checks = [], guard = [], onRead } = options;
  const tree = (files: Edits): Tree => ({
    paths: new Set(Object.keys(files).filter((path) => files[path] !== null)),
    links: new Map(
      Object.entries(files).flatMap(([path, text]) =>
        text?.startsWith(LINK) ? [[path, text.slice(LINK.length)]] : [],
      ),
    ),
    async read(path) {
      onRead?.(path);
      return files[path] ?? null;
    },
  });
  const changes = Object.entries(edits).map(
    ([path, text]): Change => ({ path, kind: text === null ? "deleted" : path in base ? "modified" : "added" }),
  );
  return { before: tree(base), after: tree({ ...base, ...edits }), changes, checks, guard };
}

export function guarded(base: Files, edits: Edits, options?: Options): Promise<GuardedFile[]> {
  return findGuardedChanges(inputFor(base, edits, options));
}

export async function guardedPaths(base: Files, edits: Edits, options?: Options): Promise<string[]> {
  return (await guarded(base, edits, options)).map(({ path }) => path);
}

export const filesAt = (paths: string[], text = ""): Files => Object.fromEntries(paths.map((path) => [path, text]));

export const scripts = (scripts: Files, rest: object = {}): string => JSON.stringify({ scripts, ...rest });
