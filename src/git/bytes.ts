// Not every file's name is UTF-8. A path that passes from git back to git or to the disk is therefore held as "bytes":
// a string with one character for each byte.

import type { Stats } from "node:fs";
import { lstatOrNull, parentsOf } from "../system/files.ts";

export function asText(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString();
}

export function asBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

/** The file below `root` with that path. */
export function fileAt(root: string, bytes: string): Buffer {
  return Buffer.concat([Buffer.from(`${root}/`), Buffer.from(bytes, "latin1")]);
}

/** What is at that path, or null if nothing is, or if the way to it leads through a symbolic link. */
export function lookBelow(root: string, bytes: string): Stats | null {
  const isDirect = parentsOf(bytes).every((parent) => lstatOrNull(fileAt(root, parent))?.isDirectory());
  return isDirect ? lstatOrNull(fileAt(root, bytes)) : null;
}
