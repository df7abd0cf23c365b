// Where a line of one commit is in another, so that what was said about it stays with its code.

import { diffArrays } from "diff";
import { distance } from "fastest-levenshtein";
import { listChangedFiles } from "./file-diffs.ts";
import type { Git } from "./git.ts";

export interface Followed {
  /** Null if the line is gone. */
  line: number | null;
  /** It no longer reads as it did. */
  changed: boolean;
}

export interface Place extends Followed {
  path: string;
  /** The line as it was. Null if there was no such line. */
  code: string | null;
}

const LARGEST_FILE = 2_000_000;
const LONGEST_LINE = 300;
/** Files that differ in more lines than this are not lined up, which could take seconds. */
const MOST_EDITS = 2000;
/** An edited line differs from what it was in no more than this part of its characters. */
const MOST_DIFFERENT = 0.6;

/** `line` counts from 1, and must be in `before`. */
export function followLine(before: string[], after: string[], line: number): Followed {
  const text = before[line - 1] ?? "";
  const parts = diffArrays(before, after, { maxEditLength: MOST_EDITS });
  let [old, now] = [1, 1];
  let replacement: { line: number; text: string }[] = [];
  for (const [index, { added, removed, count }] of (parts ?? []).entries()) {
    if (!added && line < old + count) {
      if (!removed) return { line: now + line - old, changed: false };
      const next = parts?.[index + 1];
      if (next?.added) replacement = next.value.map((one, offset) => ({ line: now + offset, text: one }));
      break;
    }
    if (!added) old += count;
    if (!removed) now += count;
  }

  // It may have moved. That is sure only of a line that neither file has twice.
  const isOnlyOne = (lines: string[]): boolean => lines.filter((one) => one.trim() === text.trim()).length === 1;
  if (isOnlyOne(before) && isOnlyOne(after))
    return { line: after.findIndex((one) => one.trim() === text.trim()) + 1, changed: false };
  const [nearest] = replacement
    .map((one) => ({ line: one.line, part: difference(text, one.text) }))
    .sort((one, other) => one.part - other.part);
  const isEdited = nearest && (replacement.length === 1 || nearest.part <= MOST_DIFFERENT);
  return { line: isEdited ? nearest.line : null, changed: true };
}

function difference(one: string, other: string): number {
  const [a = "", b = ""] = [one, other].map((text) => text.trim().slice(0, LONGEST_LINE));
  return distance(a, b) / Math.max(a.length, b.length, 1);
}

export type Follow = (from: string, to: string, path: string, line: number | undefined) => Promise<Place>;

/** It reads each file once. Renamed files are followed too. A path is an agent's word, and may name nothing. */
export function lineFollower(git: Git): Follow {
  const changesBetween = once((from, to) => listChangedFiles(git, from, to));
  const linesOf = once(async (commit, path) => {
    if (path.includes("\0")) return null;
    const options = { allow: [128], maxBytes: LARGEST_FILE };
    const { code, cut, stdout } = await git(["cat-file", "blob", `${commit}:${path}`], options);
    return code === 0 && !cut ? stdout.replace(/\r?\n$/, "").split(/\r?\n/) : null;
  });
  return async (from, to, given, line) => {
    const oldPath = given.replace(/^(\.\/)+/, "");
    const change = from === to ? undefined : (await changesBetween(from, to)).find((one) => one.oldPath === oldPath);
    const path = change?.path ?? oldPath;
    if (line === undefined) return { path, line: null, changed: false, code: null };
    const before = await linesOf(from, oldPath);
    const code = before?.[line - 1]?.slice(0, LONGEST_LINE) ?? null;
    if (!change) return { path, line, changed: false, code };
    if (!before || code === null) return { path, line: null, changed: false, code };
    return { path, code, ...followLine(before, (await linesOf(to, path)) ?? [], line) };
  };
}

function once<T>(read: (a: string, b: string) => Promise<T>): (a: string, b: string) => Promise<T> {
  const known = new Map<string, Promise<T>>();
  return (a, b) => {
    const value = known.get(`${a} ${b}`) ?? read(a, b);
    known.set(`${a} ${b}`, value);
    return value;
  };
}
