// Records what setup made in a checkout, and decides for which other commits that is still good.

import { createHash } from "node:crypto";
import { basename, posix } from "node:path";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod";
import { INSTALL_DIRECTORIES, LOCK_FILES, MANIFEST_FILES } from "../config/toolchains.ts";
import { foldersOf } from "../git/listing.ts";
import type { Contents } from "../git/submodules.ts";
import { parentsOf, readIfThere } from "../system/files.ts";
import { RecentMap } from "../system/recent-map.ts";
import { CompactInventory, compactInventorySchema, type Stamped } from "./compact-inventory.ts";
import type { Copies } from "./copy.ts";
import { type Folder, parseRecord } from "./folder.ts";
import { type Inventory, stampAt } from "./inventory.ts";
import { holdsCopyOfSource } from "./source-copies.ts";

const reuseSchema = z.object({ scope: z.enum(["tree", "dependencies"]), digest: z.string() });

const installedSchema = z.object({
  /** As configured: null stands for whatever is detected. */
  setting: z.string().nullable(),
  /** Stands for all outside the checkout that the result depends on. */
  conditions: z.string().optional(),
  /** The same for what it does beyond installing packages. */
  occasion: z.string().optional(),
  command: z.string(),
  passed: z.boolean(),
  /** What the result depends on, and a digest of that. Null if it cannot be reused at all. */
  reuse: reuseSchema.nullable(),
  /**
   * Of a setup in two steps, the install alone, if that can serve other commits. It only saves time, so the rest of the
   * record counts even if this cannot be read.
   */
  packages: z
    .object({ command: z.string(), reuse: reuseSchema, created: compactInventorySchema })
    .optional()
    .catch(undefined),
  /** Only the install is there, and the second step is still to be run. */
  isPartial: z.boolean().optional(),
  /** New paths, with their stamps. */
  created: compactInventorySchema,
  /** Placed files that setup changed, or deleted (no stamp), each with the entry that the commit has for it. */
  replaced: z.array(
    z.object({
      path: z.string(),
      stamp: z.string().nullable(),
      original: z.object({ mode: z.string(), id: z.string() }).nullable(),
    }),
  ),
});

export type Installed = z.infer<typeof installedSchema>;
type Made = { created: Stamped[]; replaced: Installed["replaced"] };
type Recorded = Pick<Installed, "created" | "replaced">;
type Reuse = NonNullable<Installed["reuse"]>;

/** What setup starts from. */
export interface Sources extends Contents {
  copies: Copies;
}

const INSTALLS = new Set<string>(INSTALL_DIRECTORIES);
const LOCKS = new Set<string>(LOCK_FILES);
const MANIFESTS = new Set<string>(MANIFEST_FILES);
/** Made by an install, next to its folder. */
const BY_PRODUCTS =
  /(^|\/)([^/]+\.egg-info|__pycache__|\.husky\/_|\.pnp\.[^/]+|\.yarn\/(cache|unplugged|install-state\.gz))$/;
/** Read by an install, though no command names them. */
const SILENT_INPUTS =
  /(^|\/)(GNUmakefile|[Mm]akefile|requirements[^/]*\.txt|requirements\/[^/]+|\.tool-versions|\.?mise\.toml)$|\.(patch|prisma)$/;
/** `pip install .` and `pip install ".[test]"` copy the source into the install. With `-e` they only point to it. */
const INSTALLS_SOURCE = /\binstall\b[^;&|]*(?<!\s|-e|--editable)\s+["']?\.\/?(?![\w./-])/;

/** A large install's record takes long to parse, and is read several times for each goal. */
const lastRead = new RecentMap<string, { stamp: string | null; installed: Installed | null }>(4);

export async function readInstalled(folder: Folder): Promise<Installed | null> {
  const [stamp, last] = [stampAt(folder.installedFile), lastRead.get(folder.path)];
  if (last?.stamp === stamp) return last.installed;
  const installed = parseRecord(installedSchema, (await readIfThere(folder.installedFile)) ?? "");
  lastRead.set(folder.path, { stamp, installed });
  return installed;
}

export function writeInstalled(folder: Folder, installed: Installed): Promise<void> {
  lastRead.delete(folder.path);
  return writeFileAtomic(folder.installedFile, JSON.stringify(installed));
}

/** The record as it stood between the two steps of its setup. Null if it had only one. */
export function onlyPackages(installed: Installed): Installed | null {
  if (!installed.packages) return null;
  const { command, reuse, created } = installed.packages;
  return { ...installed, command, reuse, created, replaced: [], passed: true, isPartial: true };
}

/** What setup did between two inventories, other than to a `.git` of ours. */
export function whatWasMade(before: Inventory, after: Inventory, contents: Contents | null): Made {
  const gitDirs = [".git/", ...(contents?.submodules ?? []).map(({ path }) => `${path}/.git/`)];
  const counts = (path: string): boolean => !gitDirs.some((gitDir) => path.startsWith(gitDir));
  return {
    created: [...after].filter(([path]) => !before.has(path) && counts(path)),
    replaced: [...before]
      .filter(([path, stamp]) => after.get(path) !== stamp && counts(path))
      .map(([path]) => ({ path, stamp: after.get(path) ?? null, original: contents?.entries.get(path) ?? null })),
  };
}

/** The same for a setup that ran again among an agent's work. What only setup had written still counts as setup's. */
export function madeOnTopOf(earlier: Recorded | null, before: Inventory, after: Inventory): Recorded {
  const stampNow = <Stamp>(path: string, stamp: Stamp): Stamp | string =>
    before.get(path) === stamp ? (after.get(path) ?? stamp) : stamp;
  const created = [...(earlier?.created ?? [])].map(([path, stamp]): Stamped => [path, stampNow(path, stamp)]);
  return {
    created: CompactInventory.of([...new Map([...created, ...whatWasMade(before, after, null).created])]),
    replaced: earlier?.replaced.map((file) => ({ ...file, stamp: stampNow(file.path, file.stamp) })) ?? [],
  };
}

/** Such as `node_modules`. */
export function isPackagesFolder(path: string): boolean {
  return INSTALLS.has(basename(path));
}

export function isInstall(path: string): boolean {
  return isPackagesFolder(path) || BY_PRODUCTS.test(path);
}

function isWithinInstall(path: string): boolean {
  return isInstall(path) || parentsOf(path).some(isInstall);
}

export async function reuseOf(root: string, command: string, made: Made, sources: Sources): Promise<Reuse> {
  const onlyInstalls =
    made.replaced.length === 0 &&
    made.created.every(([path]) => isWithinInstall(path)) &&
    [...sources.entries.keys()].some((path) => LOCKS.has(basename(path))) &&
    !INSTALLS_SOURCE.test(command) &&
    !(await holdsCopyOfSource(root, made.created, sources.entries));
  return reuseWithin(onlyInstalls ? "dependencies" : "tree", command, sources);
}

export function reuseWithin(scope: Reuse["scope"], command: string, sources: Sources): Reuse {
  return { scope, digest: digestOf(scope, command, sources) };
}

export function isGoodFor({ passed, reuse, command, created }: Installed, sources: Sources): boolean {
  if (!passed || !reuse || isInTheWay(created, sources)) return false;
  return reuse.digest === digestOf(reuse.scope, command, sources);
}

/** Whether setup made something where the commit has a file, or a file where the commit has a folder. */
function isInTheWay({ folders, files }: CompactInventory, { entries }: Sources): boolean {
  const tracked = foldersOf(entries);
  const isWanted = ([path]: Stamped): boolean => entries.has(path) || tracked.has(path);
  // Most files are in a folder that the commit does not have, and need no look.
  const amongTracked = [...files].filter(([folder]) => folder === "" || tracked.has(folder));
  return (
    [...folders.keys()].some((path) => entries.has(path)) || amongTracked.some(([, made]) => [...made].some(isWanted))
  );
}

function digestOf(scope: Reuse["scope"], command: string, { entries, copies }: Sources): string {
  // The command may change folder first, so a word names any file whose path ends with it.
  const named = (command.match(/[^\s"'`;&|<>()=]+/g) ?? []).map((word) => `/${posix.normalize(word)}`);
  const matters = (path: string): boolean =>
    scope === "tree" ||
    LOCKS.has(basename(path)) ||
    MANIFESTS.has(basename(path)) ||
    SILENT_INPUTS.test(path) ||
    named.some((word) => `/${path}`.endsWith(word) || word.endsWith(`/${path}`));
  const inputs = [...entries, ...copies.files].filter(([path]) => matters(path));
  return createHash("sha256").update(JSON.stringify(inputs)).digest("hex");
}
