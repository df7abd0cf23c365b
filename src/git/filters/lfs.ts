// Git LFS keeps a file's content outside git, and commits a pointer to it. The mirror has an LFS store of its own, so
// that nothing reaches the user's before it has landed.

import { createHash, randomUUID } from "node:crypto";
import { constants, createReadStream } from "node:fs";
import { copyFile, mkdir, rename, symlink } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { createWhole, fileNameFor, flush, lstatOrNull, remove } from "../../system/files.ts";
import type { Environment } from "../../system/processes.ts";
import { AS_BYTES, type Setting } from "../git.ts";
import type { Mirror } from "../mirror.ts";
import { userGit } from "../repository/read.ts";
import { settingOf, type UserSettings } from "../repository/user-settings.ts";

export const LFS = "lfs";
/** In bytes. Git LFS takes nothing longer for a pointer. */
export const LONGEST_POINTER = 1024;

const POINTER =
  /^version https:\/\/git-lfs\.github\.com\/spec\/v1\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\nsize \d+$/gm;
const HOW_TO_DOWNLOAD =
  /^lfs\.(?!storage$)|^(credential|http|url|ssh)\.|^core\.(sshcommand|askpass)$|^remote\..*\.(url|lfsurl)$/;
const SKIP = / --skip\b/;

/** The ids of the objects that the pointers in `text` name. */
export function pointersIn(text: string): string[] {
  return [...text.matchAll(POINTER)].map(([, id = ""]) => id);
}

/** `git lfs install --skip-smudge` leaves pointers even where the content is at hand. */
export function withoutSkip(command: string): string {
  return command.replace(SKIP, "");
}

export function mirrorsStore({ path }: Mirror): string {
  return join(path, "lfs");
}

function usersStore(settings: UserSettings): string {
  return resolve(settings.gitDir, settingOf(settings, "lfs.storage") || "lfs");
}

function objectIn(store: string, id: string): string {
  return join(store, "objects", id.slice(0, 2), id.slice(2, 4), id);
}

/** Lets git-lfs take what the user's store has, and download the rest as theirs would. It writes only to the mirror's. */
export async function lfsAccess(
  mirror: Mirror,
  user: UserSettings,
): Promise<{ settings: Setting[]; env: Environment }> {
  const store = usersStore(user);
  // git-lfs reads the store that lies beside each of git's alternate object folders.
  const beside = join(mirror.path, `lfs-of-${fileNameFor(store)}`);
  if (lstatOrNull(store) && !lstatOrNull(beside)) {
    await createWhole(beside, async (draft) => {
      await mkdir(join(draft, "objects"), { recursive: true });
      await symlink(store, join(draft, "lfs"));
    });
  }
  const downloads = !SKIP.test(settingOf(user, "filter.lfs.process") ?? "");
  return {
    settings: [
      ...(downloads ? user.all.filter(([key]) => HOW_TO_DOWNLOAD.test(key)) : []),
      ["lfs.skipdownloaderrors", "true"],
    ],
    env: lstatOrNull(beside) ? { GIT_ALTERNATE_OBJECT_DIRECTORIES: join(beside, "objects") } : {},
  };
}

/** Where this machine has an object, or null. An attached session's are only in the user's store. */
export async function findObject(mirror: Mirror, id: string): Promise<string | null> {
  const ours = objectIn(mirrorsStore(mirror), id);
  if (lstatOrNull(ours)) return ours;
  const users = objectIn(usersStore(await mirror.userSettings()), id);
  return lstatOrNull(users) ? users : null;
}

/** The objects that came with `commits` since `bases`, or since any commit that a plan began on, and that are here. */
export async function objectsAdded(mirror: Mirror, commits: string[], bases?: string[]): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  if (!(await hasStore(mirror))) return found;
  const filters = ["--filter=object:type=blob", `--filter=blob:limit=${LONGEST_POINTER}`, "--filter-provided-objects"];
  const range = [...commits, "--not", ...(bases ?? ["--glob=refs/steadyhand/bases/*"])];
  const args = ["rev-list", "--objects", "--no-object-names", ...filters, ...range, "--"];
  const { stdout: input } = await mirror.git(args);
  const small = input && (await mirror.git(["cat-file", "--batch"], { ...AS_BYTES, input })).stdout;
  for (const id of pointersIn(small)) {
    const path = await findObject(mirror, id);
    if (path) found.set(id, path);
  }
  return found;
}

/** Call it before the user's repository gets `commit`, so that no pointer there ever lacks its content. It has `since`. */
export async function giveObjectsToUser(mirror: Mirror, commit: string, since: string | null): Promise<void> {
  if (!lstatOrNull(mirrorsStore(mirror))) return;
  const objects = await objectsAdded(mirror, [commit], since ? [since] : undefined);
  await copyObjects(objects, usersStore(await mirror.userSettings()));
}

/**
 * Brings into the mirror's store the objects of `commits` that the origin may lack, and returns their ids. With no
 * `base`, each commit is one step from a commit that the origin has, unless it is the user's own.
 */
export async function gatherForOrigin(mirror: Mirror, commits: string[], base: string | null): Promise<string[]> {
  if (!(await hasStore(mirror))) return [];
  const args = ["rev-list", "--boundary", ...(base ? [base] : commits), "--not", "--remotes=origin", "--"];
  const unpushed = (await userGit(mirror.repo.path)(args, { allow: [128] })).stdout;
  const starts = base ? [base] : commits.map((commit) => `${commit}^@`);
  const pushed = unpushed ? (unpushed.match(/(?<=^-)\w+/gm) ?? []) : starts;
  const objects = await objectsAdded(mirror, commits, pushed);
  await copyObjects(objects, mirrorsStore(mirror));
  return [...objects.keys()];
}

async function hasStore(mirror: Mirror): Promise<boolean> {
  const stores = [mirrorsStore(mirror), usersStore(await mirror.userSettings())];
  return stores.some((store) => lstatOrNull(join(store, "objects")));
}

/** `objects` has the file of each id. Each appears in `store` whole or not at all. */
export async function copyObjects(objects: Map<string, string>, store: string): Promise<void> {
  for (const [id, source] of objects) {
    const target = objectIn(store, id);
    if (lstatOrNull(target)) continue;
    const draft = join(store, "tmp", randomUUID());
    for (const path of [draft, target]) await mkdir(dirname(path), { recursive: true });
    try {
      await copyFile(source, draft, constants.COPYFILE_FICLONE);
      await flush(draft);
      await rename(draft, target);
    } finally {
      await remove(draft);
    }
  }
}

/** The id that a file has as an object. */
export async function objectIdOf(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}
