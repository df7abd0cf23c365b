// A bundle holds only the pointers of files in Git LFS. Their content travels beside it, in a folder of LFS's own form.

import { basename, dirname, join } from "node:path";
import { takeInventory } from "../checkouts/inventory.ts";
import type { Plan } from "../core/plan/state.ts";
import { copyObjects, mirrorsStore, objectIdOf, objectsAdded } from "../git/filters/lfs.ts";
import type { Mirror } from "../git/mirror.ts";
import { lstatOrNull } from "../system/files.ts";
import { bundledRefs } from "./bundle.ts";
import { badImport, EXPORT_AGAIN } from "./source.ts";

const LFS_FOLDER = "lfs";

/** Objects are named by their content, so those of an earlier export can stay. */
export async function exportLfsObjects(mirror: Mirror, plan: Plan, folder: string): Promise<void> {
  const commits = bundledRefs(plan).map(([, commit]) => commit);
  const objects = await objectsAdded(mirror, commits, [plan.base]);
  await copyObjects(objects, join(folder, LFS_FOLDER));
}

export async function importLfsObjects(mirror: Mirror, bundle: string): Promise<void> {
  const folder = join(dirname(bundle), LFS_FOLDER, "objects");
  const files = [...(await takeInventory(folder)).keys()]
    .map((path) => join(folder, path))
    .filter((file) => lstatOrNull(file)?.isFile() && /^[0-9a-f]{64}$/.test(basename(file)));
  for (const file of files) {
    if ((await objectIdOf(file)) !== basename(file)) throw badImport(file, "is damaged", EXPORT_AGAIN);
  }
  await copyObjects(new Map(files.map((file) => [basename(file), file])), mirrorsStore(mirror));
}
