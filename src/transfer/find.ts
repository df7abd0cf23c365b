// Finds the plans in the folder that the user named: an export, or ulw-loop's state at any of its three levels.

import { readdir, realpath, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { orMissing } from "./input.ts";
import { readExport } from "./read-export.ts";
import { readUlw } from "./read-ulw.ts";
import { badImport, type Source } from "./source.ts";

export const ULW_FOLDER = join(".omo", "ulw-loop");

const WHAT_TO_NAME = `Name a folder that \`steadyhand export\` wrote, a repository with ${ULW_FOLDER}, or a folder in that.`;
const NOT_SESSIONS = ["revisions", "tmp"];

/** Reads every plan there, oldest first, and changes nothing. Throws BAD_IMPORT if there is none, or one is broken. */
export async function findSources(named: string): Promise<Source[]> {
  const folder = await orMissing(named, realpath(named));
  if (!folder) throw badImport(named, "does not exist", WHAT_TO_NAME);
  if (!(await isFolder(folder))) throw badImport(named, "is not a folder", WHAT_TO_NAME);
  const exported = await readExport(folder);
  if (exported) return [exported];

  const inner = join(folder, basename(folder) === ".omo" ? "ulw-loop" : ULW_FOLDER);
  const root = (await isFolder(inner)) ? await realpath(inner) : folder;
  const sources: Source[] = [];
  for (const session of [root, ...(await foldersIn(root))]) {
    const source = (session !== root && (await readExport(session))) || (await readUlw(session));
    if (source) sources.push(source);
  }
  if (sources.length === 0) throw badImport(named, "holds no plan", WHAT_TO_NAME);
  const began = ({ history }: Source): number => history[0]?.[0]?.at ?? 0;
  return sources.sort((a, b) => began(a) - began(b));
}

async function foldersIn(root: string): Promise<string[]> {
  const entries = (await orMissing(root, readdir(root, { withFileTypes: true }))) ?? [];
  const folders = entries.filter((entry) => entry.isDirectory() && !NOT_SESSIONS.includes(entry.name));
  return folders.map(({ name }) => join(root, name)).sort();
}

async function isFolder(path: string): Promise<boolean> {
  return (await orMissing(path, stat(path)))?.isDirectory() ?? false;
}
