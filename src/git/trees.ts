// Reads, compares and merges trees in the mirror. None of it needs a work tree, so no `.gitattributes` has a say.

import { asText } from "./bytes.ts";
import { CommitCache } from "./commit-cache.ts";
import { fields, type Git, gitFailure, line } from "./git.ts";
import { type Listing, SUBMODULE_MODE, withChanges } from "./listing.ts";
import { listEntryChanges, type TreeEntry } from "./raw-diff.ts";

export interface Tree {
  paths: Iterable<string> & Pick<ReadonlySet<string>, "has">;
  /** Null where there is no file. */
  read(path: string): Promise<string | null>;
}

export interface Change {
  path: string;
  kind: "added" | "modified" | "deleted";
}

export interface DiffOptions {
  stat?: boolean;
  /** Only these files or folders, taken literally. */
  paths?: string[];
  maxBytes?: number;
}

/** A file as the commit `from` has it (removed, if that has none), or with this text. */
export type TreeEdit = { path: string; from: string } | { path: string; text: string };

export interface Merge {
  /** Where there are conflicts, its files have the markers. */
  tree: string;
  conflicts: string[];
}

/** Few, since a large repository's listing takes tens of megabytes. */
const listings = new CommitCache<Listing>(4);
const trees = new CommitCache<string>(64);
const firstParents = new CommitCache<string | undefined>(64);

/** For a commit that was just written, so that git need not be asked for its tree, nor for all of its files. */
export function rememberCommit(git: Git, commit: string, { tree, parents }: { tree: string; parents: string[] }): void {
  void trees.answer(git, [commit], async () => tree);
  void firstParents.answer(git, [commit], async () => parents[0]);
}

export function treeOf(git: Git, commit: string): Promise<string> {
  return trees.answer(git, [commit], async () => line(await git(["rev-parse", "--verify", `${commit}^{tree}`])));
}

export function listTree(git: Git, commit: string): Promise<Listing> {
  return listings.answer(git, [commit], async () => (await listFromParent(git, commit)) ?? readListing(git, commit));
}

async function listFromParent(git: Git, commit: string): Promise<Listing | null> {
  const parent = await firstParents.known(git, [commit]);
  const listing = parent && (await listings.known(git, [parent]));
  if (!listing) return null;
  const changes = await listEntryChanges(git, parent, commit);
  return changes.every(({ path }) => /^\p{ASCII}*$/u.test(path)) ? withChanges(listing, changes) : null;
}

async function readListing(git: Git, commit: string): Promise<Listing> {
  const rows = fields(await git(["ls-tree", "-r", "-z", commit]));
  const listing = new Map<string, TreeEntry>();
  // A row is "mode type id<tab>path", and a large repository has very many for each commit.
  for (const row of rows) {
    const tab = row.indexOf("\t");
    listing.set(row.slice(tab + 1), { mode: row.slice(0, 6), id: row.slice(row.indexOf(" ", 7) + 1, tab) });
  }
  return listing;
}

export async function readTree(git: Git, commit: string): Promise<Tree> {
  const entries = await listTree(git, commit);
  return {
    paths: { has: (path) => entries.has(path), [Symbol.iterator]: () => entries.keys() },
    async read(path: string): Promise<string | null> {
      const entry = entries.get(path);
      return entry && entry.mode !== SUBMODULE_MODE ? (await git(["cat-file", "blob", entry.id])).stdout : null;
    },
  };
}

export async function listChanges(git: Git, from: string, to: string): Promise<Change[]> {
  return (await listEntryChanges(git, from, to)).map(({ path, before, after }) => ({
    path: asText(path),
    kind: before && after ? "modified" : after ? "added" : "deleted",
  }));
}

export interface FileStat {
  path: string;
  /** For a renamed file, the old path too. */
  paths: string[];
  isNew: boolean;
  /** Null for a binary file. */
  lines: { added: number; deleted: number } | null;
}

export async function listFileStats(git: Git, from: string, to: string): Promise<FileStat[]> {
  const [numbers, changes] = await Promise.all([
    git(["diff-tree", "-r", "-z", "--numstat", "--find-renames", from, to, "--"]),
    listChanges(git, from, to),
  ]);
  const added = new Set(changes.filter(({ kind }) => kind === "added").map(({ path }) => path));
  // A row is "added, deleted, path". For a rename the path is empty, and the two paths follow as fields of their own.
  const rows = numbers.stdout.matchAll(/([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g);
  return [...rows].map(([, plus, minus, old, path = ""]) => ({
    path,
    paths: old === undefined ? [path] : [old, path],
    isNew: old === undefined && added.has(path),
    lines: plus === "-" ? null : { added: Number(plus), deleted: Number(minus) },
  }));
}

export async function diffTrees(git: Git, from: string, to: string, options: DiffOptions = {}): Promise<string> {
  const { stat, paths, maxBytes } = options;
  if (paths?.length === 0) return "";
  const format = stat ? ["--stat=200", "--stat-graph-width=20"] : ["--patch"];
  const args = ["diff-tree", "-r", "--find-renames", ...format, from, to, "--", ...(paths ?? [])];
  const { stdout, cut } = await git(args, { env: { GIT_LITERAL_PATHSPECS: "1" }, maxBytes });
  return cut ? `${stdout.slice(0, stdout.lastIndexOf("\n") + 1)}[The diff was cut at ${maxBytes} bytes.]\n` : stdout;
}

export async function mergeTrees(git: Git, gitDir: string, commit: string, onto: string): Promise<Merge> {
  const args = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", onto, commit];
  // A guess at a renamed folder can be a conflict that names no file and leaves no marker.
  const result = await git(args, { allow: [1], config: ["merge.directoryRenames=false"] });
  const [tree, ...conflicts] = fields(result);
  if (!tree || (result.code !== 0 && conflicts.length === 0)) throw gitFailure(args, gitDir, result.stderr);
  return { tree, conflicts };
}
