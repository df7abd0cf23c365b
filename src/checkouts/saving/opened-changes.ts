// Reads what the user has changed in the checkouts that `open` made for them. Nothing in those folders is written to.

import { join } from "node:path";
import type { LeftOut } from "../../core/plan/state.ts";
import { line } from "../../git/git.ts";
import { writeRef } from "../../git/git-dir.ts";
import type { Mirror } from "../../git/mirror.ts";
import { listIfThere } from "../../system/files.ts";
import { withScratchFolder } from "../../system/scratch-folder.ts";
import { Folder, sourceOf } from "../folder.ts";
import { openedFolder, subjectOf } from "../opened-paths.ts";
import { keepOmissions } from "./omissions.ts";
import { takeSnapshot } from "./snapshot.ts";
import { withoutSecrets } from "./without-secrets.ts";

export interface OpenedFolder {
  plan: string;
  /** A goal's id, or `RESULT`. */
  subject: string;
  path: string;
}

export interface OpenedChanges extends OpenedFolder {
  /** Tells it from a folder that was opened at the same path before, and deleted. */
  source: string;
  /** The commit that was opened, or the one that was last handed in from there. */
  from: string;
  tree: string;
  /** Those that differ between the two. */
  paths: string[];
  leftOut: LeftOut[];
}

export async function listOpened(home: string, plan: string): Promise<OpenedFolder[]> {
  const parent = openedFolder(home, plan);
  return (await listIfThere(parent)).flatMap((name) => {
    const subject = subjectOf(name);
    return subject ? { plan, subject, path: join(parent, name) } : [];
  });
}

/** Null for a folder that is still being made. The files are taken by the same rules as an owner's. */
export function readOpenedChanges(
  mirror: Mirror,
  opened: OpenedFolder,
  secrets: readonly string[],
): Promise<OpenedChanges | null> {
  return withScratchFolder(async (scratch) => {
    const folder = new Folder(opened.path, scratch);
    const state = await folder.readState();
    if (!state?.placed || state.holder) return null;
    const { base } = state.placed.saved;
    const taken = await takeSnapshot(mirror, folder, base, state.placed);
    const { tree, omissions } = await withoutSecrets(mirror, base, taken.tree, secrets);
    const source = sourceOf(folder, state.placed);
    const leftOut = await keepOmissions(opened.path, [...omissions, ...taken.omissions], source, null);
    const from = line(await mirror.git(["rev-parse", "--quiet", "--verify", refOf(source)], { allow: [1] })) || base;
    const paths = (await mirror.changes(from, tree)).map(({ path }) => path);
    return { ...opened, source, from, tree, paths, leftOut };
  });
}

/** Later changes in that folder are measured from this commit. */
export function markHandedIn(mirror: Mirror, { source }: OpenedChanges, commit: string): Promise<void> {
  return writeRef(mirror.path, refOf(source), commit);
}

function refOf(source: string): string {
  return `refs/handed-in/${source}`;
}
