// Collects the changes that a snapshot leaves out, and keeps a copy of them where nothing ever deletes it.

import { constants } from "node:fs";
import { copyFile, mkdir, readlink, rename, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { LeftOut, LeftOutReason } from "../../core/plan/state.ts";
import { asText, fileAt } from "../../git/bytes.ts";
import { fileNameFor, folderOf, lstatOrNull, orAbsent, remove } from "../../system/files.ts";
import { stampOf } from "../inventory.ts";

/** Paths are bytes, from the checkout's root. */
export interface Omission {
  reason: LeftOutReason;
  /** The file or folder to name. */
  path: string;
  detail?: string;
  /** The files to keep a copy of. */
  files?: string[];
  /** For work that is in no file. */
  patch?: { name: string; read(): Promise<Buffer> };
}

const PATHS_STORED = 100;
const DETAILS_SHOWN = 10;

/** For a file that is both named and kept. */
export function omit(reason: LeftOutReason, path: string, detail?: string): Omission {
  return { reason, path, detail, files: [path] };
}

/** Changes when what there is to keep does. Empty if there is nothing. */
export function digestOf(root: string, omissions: Omission[]): string {
  const files = filesToKeep(root, omissions);
  const patches = omissions.flatMap(({ patch, path }) => (patch ? [[patch.name, path]] : []));
  return files.length + patches.length > 0 ? fileNameFor(JSON.stringify([files, patches])) : "";
}

function filesToKeep(root: string, omissions: Omission[]): [path: string, stamp: string][] {
  return [...new Set(omissions.flatMap(({ files = [] }) => files))].flatMap((path): [string, string][] => {
    const stats = lstatOrNull(fileAt(root, path));
    return stats?.isFile() || stats?.isSymbolicLink() ? [[path, stampOf(stats)]] : [];
  });
}

/**
 * Makes `kept` hold a copy of what is left out of the files in `root`, and nothing else: what an earlier snapshot left
 * out and this one does not, the owner has mended or deleted. Returns the omissions by reason.
 */
export async function keepOmissions(
  root: string,
  omissions: Omission[],
  source: string,
  kept: string | null,
): Promise<LeftOut[]> {
  const files = new Set(kept ? filesToKeep(root, omissions).map(([path]) => path) : []);
  const isKept = ({ files: own = [], patch }: Omission): boolean =>
    Boolean(patch) || own.some((path) => files.has(path));
  if (kept && omissions.some(isKept)) await writeCopies(root, [...files], omissions, kept);
  else if (kept) await remove(kept);
  return [...new Set(omissions.map(({ reason }) => reason))].map((reason) => {
    const group = omissions.filter((one) => one.reason === reason);
    const paths = [...new Set(group.map(({ path }) => asText(path)))];
    const details = [...new Set(group.flatMap(({ detail }) => detail ?? []))];
    return {
      reason,
      paths: paths.slice(0, PATHS_STORED),
      count: paths.length,
      detail: details.slice(0, DETAILS_SHOWN).join(", ") || null,
      source,
      keptIn: group.some(isKept) ? kept : null,
    };
  });
}

/** A kill leaves the earlier copy or none, while the checkout still has the files and the snapshot is still owed. */
async function writeCopies(root: string, files: string[], omissions: Omission[], kept: string): Promise<void> {
  const draft = `${kept}.draft`;
  await remove(draft);
  await mkdir(draft, { recursive: true, mode: 0o700 });
  for (const path of files) {
    const [from, to] = [fileAt(root, path), fileAt(draft, path)];
    await mkdir(fileAt(draft, folderOf(path)), { recursive: true });
    if (lstatOrNull(from)?.isSymbolicLink()) await symlink(await readlink(from, "buffer"), to);
    else await copyFile(from, to, constants.COPYFILE_FICLONE).catch(orAbsent);
  }
  const patches = new Map(omissions.flatMap(({ patch }) => (patch ? [[patch.name, patch] as const] : [])));
  for (const { name, read } of patches.values()) await writeFile(join(draft, `${name}.patch`), await read());
  await remove(kept);
  await rename(draft, kept);
}
