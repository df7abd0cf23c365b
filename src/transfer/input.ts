// Reads files that anyone may have written. Whatever they hold, the result is a value or a problem in words.

import { createHash } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import * as z from "zod";
import { messageOf } from "../core/errors.ts";
import { badImport, notRegular } from "./source.ts";

export type Parsed<T> = { value: T } | { problem: string };

const MB = 1024 * 1024;
const LARGEST_FILE = 1024 * MB;
const LARGEST_VALUE = 128 * MB;
/** JSON.parse takes any depth, but JSON.stringify runs out of stack. */
const DEEPEST = 200;
const NEWLINE = 0x0a;

/** Neither a database nor a command line can hold a NUL. */
export const text = z.string().transform((value) => value.replaceAll("\0", ""));

/** A time that every door can print. */
export const time = z
  .string()
  .transform(Date.parse)
  .pipe(z.number().min(0).max(Date.UTC(9999, 0)));

/** Null if there is none. A pipe or a device is refused, since reading it might never end. */
export async function readBytes(path: string): Promise<Buffer | null> {
  const stats = await orMissing(path, stat(path));
  if (!stats) return null;
  if (!stats.isFile()) throw notRegular(path);
  if (stats.size > LARGEST_FILE) throw badImport(path, "is over 1 GB", "Import a copy with a shorter one.");
  return orMissing(path, readFile(path));
}

/** Null if nothing is at `path`. */
export function orMissing<T>(path: string, reading: Promise<T>): Promise<T | null> {
  return reading.catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT" || error.code === "ENOTDIR") return null;
    throw badImport(path, `cannot be read (${error.code ?? error.message})`, "Check the path and its permissions.");
  });
}

/** Drops a byte order mark, which some editors add. */
export function decode(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes).replaceAll("\0", "");
}

export function parseJson<T>(bytes: Uint8Array, schema: z.ZodType<T>): Parsed<T> {
  if (bytes.length > LARGEST_VALUE) return { problem: "is over 128 MB" };
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    return { problem: `is not JSON (${messageOf(error)})` };
  }
  if (isTooDeep(json, DEEPEST)) return { problem: `is nested more than ${DEEPEST} deep` };
  const result = schema.safeParse(json);
  if (result.success) return { value: result.data };
  const [issue] = result.error.issues;
  const where = issue?.path.length ? ` at ${z.core.toDotPath(issue.path)}` : "";
  return { problem: `is not valid${where} (${issue?.message})` };
}

function isTooDeep(json: unknown, levels: number): boolean {
  if (typeof json !== "object" || json === null) return false;
  return levels === 0 || Object.values(json).some((inner) => isTooDeep(inner, levels - 1));
}

/** Each line that is not blank, with its number. */
export function* parseLines<T>(bytes: Buffer, schema: z.ZodType<T>): Generator<Parsed<T> & { line: number }> {
  for (let start = 0, line = 1; start < bytes.length; line++) {
    const found = bytes.indexOf(NEWLINE, start);
    const content = bytes.subarray(start, found < 0 ? bytes.length : found);
    if (content.some((byte) => !" \t\r".includes(String.fromCharCode(byte)))) {
      yield { ...parseJson(content, schema), line };
    }
    start += content.length + 1;
  }
}

export function digestOf(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 32);
}
