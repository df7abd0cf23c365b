// One folder of the pool, and the side data that steadyhand keeps next to it, out of the agent's sight.

import { mkdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod";
import { bindGit, type Git } from "../git/git.ts";
import type { Mirror } from "../git/mirror.ts";
import { fileNameFor, readIfThere, remove } from "../system/files.ts";
import { type Lock, tryLock } from "../system/lock.ts";
import { endStrays, mayBeInUse } from "../system/processes.ts";
import { sweep } from "./inventory.ts";

const stateSchema = z.object({
  /** Null once released. A holder named in an unlocked folder died there. */
  holder: z.string().nullable(),
  /** The plan or chat that had it last. Where this is absent, that is the one after which its pool is named. */
  plan: z.string().optional(),
  /** What the folder is reserved for: one goal's work, or a chat. */
  tenant: z.string().nullable(),
  /** Higher for the folder that was acquired later. Not a time, since clocks are changed. */
  order: z.number(),
  /** To be deleted on release. */
  fresh: z.boolean(),
  /** Null until a commit's files have been put in it. */
  placed: z
    .object({
      version: z.string().nullable(),
      /** True from the start of the setup that follows the filling until it has a result. */
      settingUp: z.boolean(),
      /** Tells this filling of the folder from every other. */
      id: z.string().optional(),
      /** The commit whose files were placed. */
      files: z.string().optional(),
      /** The `copy` paths. */
      copied: z.array(z.string()),
      /** The git filters that gave the files their content. */
      filters: z.array(z.string()).default([]),
      /** What the mirror has of these files: the commit that was placed or the last snapshot, and its base. */
      saved: z.object({ files: z.string(), base: z.string() }),
      /** A digest of what the last snapshot left out, of which there is a copy. */
      kept: z.string().default(""),
    })
    .nullable(),
});

export type FolderState = z.infer<typeof stateSchema>;

export type Filled = NonNullable<FolderState["placed"]>;

const UNUSED: FolderState = { holder: null, tenant: null, order: 0, fresh: false, placed: null };

export class Folder {
  readonly path: string;
  readonly #side: string;
  /** Holds what can be made again, such as the private indexes. */
  readonly scratch: string;
  /** Holds the home and temporary folders of the programs that are confined here. They last as long as the checkout. */
  readonly privateFolder: string;
  readonly installedFile: string;
  readonly layoutFile: string;
  readonly #stateFile: string;

  /** With a `scratch` of its own, it can be read while another process holds it. */
  constructor(path: string, scratch: string = join(`${path}.side`, "scratch")) {
    this.path = path;
    this.#side = `${path}.side`;
    this.scratch = scratch;
    this.privateFolder = join(this.#side, "private");
    this.installedFile = join(this.#side, "installed.json");
    this.layoutFile = join(this.#side, "layout.json");
    this.#stateFile = join(this.#side, "state.json");
  }

  tryLock(): Lock | null {
    return tryLock(join(this.#side, "lock"));
  }

  /** Null if the state cannot be read, and so nobody can tell whose files these are. */
  async readState(): Promise<FolderState | null> {
    const text = await readIfThere(this.#stateFile);
    return text === null ? UNUSED : parseRecord(stateSchema, text);
  }

  writeState(state: FolderState): Promise<void> {
    return writeFileAtomic(this.#stateFile, JSON.stringify(state));
  }

  /** Where a copy is kept of what its snapshots leave out: in `kept/<plan>/` of the home, which nothing cleans. */
  keptAs(state: FolderState, name: string): string {
    return join(this.path, "../../../kept", this.planIn(state), name);
  }

  /** Whose it is in that state. */
  planIn(state: FolderState | null): string {
    return state?.plan ?? basename(dirname(this.path));
  }

  /** The private index of the checkout's root, or of a submodule. */
  indexOf(submodule = ""): string {
    return join(this.scratch, `index-${fileNameFor(submodule)}`);
  }

  /** Git on these files, by way of the mirror and a private index. The checkout's own `.git` plays no part. */
  async openGit(mirror: Mirror, submodule = ""): Promise<Git> {
    await mkdir(this.scratch, { recursive: true });
    const cwd = join(this.path, submodule);
    const env = { GIT_DIR: mirror.path, GIT_WORK_TREE: cwd, GIT_INDEX_FILE: this.indexOf(submodule) };
    return bindGit({ cwd, holder: mirror.holder, env });
  }

  /** Clears up after a holder that died here. False, with nothing touched, if its processes are not proven gone. */
  async recoverFrom(holder: string): Promise<boolean> {
    if (!(await endStrays(holder)) || mayBeInUse(this.path)) return false;
    await remove(this.scratch);
    await sweep(this.path, (path, _stamp, stats) => !(stats.isFile() && /(^|\/)\.git\/.*\.lock$/.test(path)));
    return true;
  }

  /** Deletes all but the lock file: with a new one, two processes could each hold a lock on this folder. */
  async erase(): Promise<void> {
    await this.writeState({ ...UNUSED, plan: this.planIn(await this.readState()), fresh: true });
    for (const path of [
      this.installedFile,
      this.layoutFile,
      this.scratch,
      this.privateFolder,
      this.path,
      this.#stateFile,
    ])
      await remove(path);
  }
}

/** Names one filling of a folder. */
export function sourceOf({ path }: Folder, { id }: Filled): string {
  return id ? `${basename(path)}-${id}` : basename(path);
}

/** Null for text that is not such a record. */
export function parseRecord<T>(schema: z.ZodType<T>, text: string): T | null {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return null;
  }
}
