// Writes one revision of a plan to a folder. Each file is replaced whole, and goals.json last.

import { createWriteStream } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { mirrorWith } from "../checkouts/local-clone.ts";
import { commitsOf } from "../core/capacity/workers.ts";
import { Failure, hasCode, messageOf } from "../core/errors.ts";
import { viewPlan } from "../core/views/status.ts";
import { publicEntry } from "../store/ledger.ts";
import type { PlanReading } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import { flush, lstatOrNull, remove } from "../system/files.ts";
import { withLock } from "../system/lock.ts";
import { exportArtifacts } from "./artifacts.ts";
import { bundledRefs, writeBundle } from "./bundle.ts";
import { documentOf, FILES, markSchema } from "./format.ts";
import { digestOf, parseJson, readBytes } from "./input.ts";
import { exportLfsObjects } from "./lfs-objects.ts";

export interface ExportRequest {
  home: string;
  plan: string;
  folder: string;
  /** Replace files that are not an export of this plan. */
  force: boolean;
}

export interface Exported {
  id: string;
  revision: number;
  path: string;
  files: string[];
}

/** Where the files are made, so that each is whole before it takes its name. */
const DRAFT = ".steadyhand-export";

export function exportPlan(store: Store, { home, plan: id, folder, force }: ExportRequest): Promise<Exported> {
  // One at a time, or an earlier revision's ledger could end up beside a later one's goals.
  return withLock(join(home, "locks", `export-${digestOf(id)}`), undefined, async () => {
    if (!force) await requireOurs(folder, id);
    const reading = await store.plans.read(id);
    const draft = join(folder, `${DRAFT}-${id}`);
    try {
      await remove(draft);
      await mkdir(draft, { recursive: true });
      const files = await writeFiles(store, home, reading, draft);
      for (const name of files) await flush(join(draft, name));
      for (const name of files) await rename(join(draft, name), join(folder, name));
      if (!files.includes(FILES.bundle) && lstatOrNull(join(folder, FILES.bundle))?.isFile()) {
        await remove(join(folder, FILES.bundle));
      }
      await flush(folder);
      return { id, revision: reading.revision, path: folder, files };
    } catch (error) {
      if (error instanceof Failure && !hasCode(error, "GIT_FAILED")) throw error;
      const message = `Could not export ${id} to ${folder}: ${messageOf(error)}. Name a folder that can be written and has room.`;
      throw new Failure("EXPORT_FAILED", message, { cause: error });
    } finally {
      await remove(draft);
    }
  });
}

/** A brief.md there may well be the user's own. */
async function requireOurs(folder: string, id: string): Promise<void> {
  const there = Object.values(FILES).filter((name) => lstatOrNull(join(folder, name)));
  if (there.length === 0) return;
  const goals = await readBytes(join(folder, FILES.goals)).catch(() => null);
  const mark = goals && parseJson(goals, markSchema);
  if (mark && "value" in mark && mark.value.id === id) return;
  throw new Failure(
    "FILE_EXISTS",
    `${folder} has ${there.join(", ")}, and is not an export of ${id}. Name another folder, or replace them with --force.`,
  );
}

/** Returns their names. The ledger and the evidence only grow, so what `reading` names is there however long this takes. */
async function writeFiles(store: Store, home: string, reading: PlanReading, draft: string): Promise<string[]> {
  const { plan, revision, driven } = reading;
  await writeFile(join(draft, FILES.brief), plan.brief.text);
  // A change may log nothing, and an import checks that the ledger reaches the revision in goals.json.
  let logged = revision;
  await writeLines(join(draft, FILES.ledger), store.ledger.entries(plan.id, 0, revision), (entry) => {
    logged = entry.revision;
    return publicEntry(entry);
  });
  await writeLines(join(draft, FILES.evidence), store.evidence.all(plan.id), (record) => ({
    ...record,
    at: new Date(record.at).toISOString(),
  }));
  await exportArtifacts(store, plan.id, dirname(draft));
  const hasWork = bundledRefs(plan).length > 0;
  if (hasWork) {
    const mirror = await mirrorWith(home, plan.repo, commitsOf(plan, plan.goals));
    await writeBundle(mirror, plan, join(draft, FILES.bundle));
    await exportLfsObjects(mirror, plan, dirname(draft));
  }
  const document = documentOf(plan, viewPlan({ plan, revision: logged, driven }));
  await writeFile(join(draft, FILES.goals), `${JSON.stringify(document, null, 2)}\n`);
  return Object.values(FILES).filter((name) => hasWork || name !== FILES.bundle);
}

function writeLines<T>(path: string, items: AsyncIterable<T>, show: (item: T) => unknown): Promise<void> {
  return pipeline(async function* () {
    for await (const item of items) yield `${JSON.stringify(show(item))}\n`;
  }, createWriteStream(path));
}
