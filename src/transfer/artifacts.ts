// A plan's artifacts outside the store: in an export, and as the copies that `report` links. Also what `clean` removes.

import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { isFinished } from "../core/plan/find-goals.ts";
import { MOST } from "../core/proof/artifact-bounds.ts";
import { artifactsOfPlan } from "../core/views/artifacts.ts";
import { idOf } from "../proof/artifacts/gather.ts";
import type { Store } from "../store/store.ts";
import { listIfThere, lstatOrNull, remove, sizeOf } from "../system/files.ts";
import { readBytes } from "./input.ts";
import { badImport, EXPORT_AGAIN, notRegular } from "./source.ts";

const FOLDER = "artifacts";

export interface CleanedArtifacts {
  plan: string;
  /** The files of earlier runs, and the copies that `report` made. */
  count: number;
  bytes: number;
}

export function artifactCopiesOf(home: string, plan: string): string {
  return join(home, FOLDER, plan);
}

/** Each is named by its id, which follows from its content. So those of an earlier export can stay. */
export async function exportArtifacts(store: Store, plan: string, folder: string): Promise<void> {
  for (const id of (await store.artifacts.sizes(plan)).keys()) {
    const content = await store.artifacts.read(plan, id);
    if (!content) continue; // `clean` has just removed it
    await mkdir(join(folder, FOLDER), { recursive: true });
    await writeFileAtomic(join(folder, FOLDER, id), content);
  }
}

/** Those of `ids` that the export has. One that it lacks may have been cleaned away before. */
export async function readExportedArtifacts(folder: string, ids: Iterable<string>): Promise<Map<string, Buffer>> {
  const contents = new Map<string, Buffer>();
  let total = 0;
  for (const id of new Set(ids)) {
    const path = join(folder, FOLDER, id);
    const stats = lstatOrNull(path);
    if (!stats) continue;
    if (!stats.isFile()) throw notRegular(path);
    total += stats.size;
    if (stats.size > MOST.file || total > MOST.plan)
      throw badImport(path, "is past the bounds on artifacts", EXPORT_AGAIN);
    const content = await readBytes(path);
    if (!content || idOf(content) !== id) throw badImport(path, "is damaged", EXPORT_AGAIN);
    contents.set(id, content);
  }
  return contents;
}

/** Of a finished plan, only what its report shows stays. Null if there is nothing to remove. */
export async function cleanArtifacts(
  store: Store,
  home: string,
  id: string,
  dryRun: boolean,
): Promise<CleanedArtifacts | null> {
  const [sizes, folder] = [await store.artifacts.sizes(id), artifactCopiesOf(home, id)];
  if (sizes.size === 0) return null;
  const { plan, revision, driven } = await store.plans.read(id);
  if (!isFinished(plan) || driven) return null;
  for (const file of artifactsOfPlan(plan).flatMap(({ files }) => files)) sizes.delete(file.id);
  const count = sizes.size + (await listIfThere(folder)).length;
  const bytes = [...sizes.values()].reduce((sum, size) => sum + size, await sizeOf(folder));
  if (count === 0) return null;
  if (!dryRun) {
    if (!(await store.artifacts.remove(id, revision, [...sizes.keys()]))) return null;
    await remove(folder);
  }
  return { plan: id, count, bytes };
}
