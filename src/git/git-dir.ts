// Writes git directories and their refs by hand. That takes no process, no template of the user's and no lock file,
// so there is nothing that a killed or frozen holder could leave in the way of the next.

import { randomUUID } from "node:crypto";
import type { Stats } from "node:fs";
import { appendFile, mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Failure } from "../core/errors.ts";
import { flush, foldersAbove } from "../system/files.ts";
import { probeFileSystem } from "./file-system.ts";
import { FULL_ID } from "./git.ts";

export type ConfigSections = Record<string, Record<string, string>>;

const INNERMOST_FOLDERS = ["objects/info", "objects/pack", "refs/heads", "refs/tags", "info", "hooks"];
const FOLDER_MODE = 0o700;
const FOLDERS_IN_CHECKOUT = foldersAbove(INNERMOST_FOLDERS.map((folder) => `.git/${folder}/`));

/** True for a folder that `writeGitDir` would make just so, as a checkout's `.git`. Emptied, it can serve again. */
export function isGitDirFolder(path: string, stats: Stats): boolean {
  return FOLDERS_IN_CHECKOUT.has(path) && stats.isDirectory() && (stats.mode & 0o7777) === FOLDER_MODE;
}

/** Makes an empty repository at `path`, for objects with ids like `commit`, with `branch` as its HEAD. */
export async function writeGitDir(
  path: string,
  commit: string,
  branch: string,
  config: ConfigSections,
  options = { flush: true },
): Promise<void> {
  for (const folder of INNERMOST_FOLDERS) await mkdir(join(path, folder), { recursive: true, mode: FOLDER_MODE });
  const sha256 = commit.length === 64;
  const sections: ConfigSections = {
    ...config,
    core: { repositoryFormatVersion: sha256 ? "1" : "0", ...probeFileSystem(path), ...config.core },
    ...(sha256 ? { extensions: { objectFormat: "sha256" } } : {}),
  };
  await writeFile(join(path, "config"), configText(sections), options);
  await writeFile(join(path, "HEAD"), `ref: refs/heads/${branch}\n`, options);
}

/** For a repository that version 0.1.0 wrote, whose config says nothing of its file system. */
export async function addProbedSettings(path: string): Promise<void> {
  if (/^\signoreCase /m.test(await readFile(join(path, "config"), "utf8"))) return;
  await appendFile(join(path, "config"), configText({ core: probeFileSystem(path) }), { flush: true });
}

function configText(sections: ConfigSections): string {
  const lines = Object.entries(sections).flatMap(([section, values]) => [
    `[${section}]\n`,
    ...Object.entries(values).map(
      ([key, value]) => `\t${key} = "${value.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"\n`,
    ),
  ]);
  return lines.join("");
}

const REF_PART = /^(?!\.)(?!.*(\.\.|@\{|\.lock$|\.$))[^\p{Cc} ~^:?*[\\]+$/u;

/** Points `ref` at an object id, atomically and durably. The last writer wins. */
export async function writeRef(gitDir: string, ref: string, id: string): Promise<void> {
  if (!ref.split("/").every((part) => REF_PART.test(part)) || !FULL_ID.test(id)) {
    throw new Failure("GIT_FAILED", `Cannot point ${ref} at ${id}: git allows no such name or id.`);
  }
  const path = join(gitDir, ref);
  const draft = join(gitDir, `draft-${randomUUID()}`);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(draft, `${id}\n`, { flush: true });
  await rename(draft, path);
  await flush(dirname(path));
}
