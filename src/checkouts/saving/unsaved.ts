// Rescues the last files of a holder that was replaced while it still had its checkout. They were written by an agent
// that nobody was supervising, so they are kept for its successor to look at, and do not land by themselves.

import type { LeftOut } from "../../core/plan/state.ts";
import type { Mirror } from "../../git/mirror.ts";
import { listEntryChanges } from "../../git/raw-diff.ts";
import { lstatOrNull } from "../../system/files.ts";
import { withScratchFolder } from "../../system/scratch-folder.ts";
import { type Filled, Folder, sourceOf } from "../folder.ts";
import { foldersOfPlan } from "../pools.ts";
import { digestOf, keepOmissions, type Omission, omit } from "./omissions.ts";
import { takeSnapshot } from "./snapshot.ts";

interface Search {
  home: string;
  mirror: Mirror;
  plan: string;
  reservedFor: string;
  /** The successor's own checkout. */
  except: string;
}

export async function keepUnsaved({ home, mirror, plan, reservedFor, except }: Search): Promise<LeftOut[]> {
  const leftOut: LeftOut[] = [];
  for (const folder of await foldersOfPlan(home, plan)) {
    const state = folder.path === except ? null : await folder.readState();
    if (state?.tenant !== reservedFor || !state.placed || state.placed.settingUp || !lstatOrNull(folder.path)) continue;
    const source = `${sourceOf(folder, state.placed)}-unsaved`;
    const omissions = await unsavedIn(mirror, folder, state.placed);
    leftOut.push(...(await keepOmissions(folder.path, omissions, source, folder.keptAs(state, source))));
  }
  return leftOut;
}

function unsavedIn(mirror: Mirror, { path }: Folder, placed: Filled): Promise<Omission[]> {
  return withScratchFolder(async (scratch) => {
    const { tree, omissions } = await takeSnapshot(mirror, new Folder(path, scratch), placed.saved.base, placed);
    const changes = await listEntryChanges(mirror.git, placed.saved.files, tree);
    const unkept = digestOf(path, omissions) === placed.kept ? [] : omissions;
    const changed = changes.map((change) => omit("unsaved", change.path));
    return [...changed, ...unkept.map((one): Omission => ({ ...one, reason: "unsaved" }))];
  });
}
