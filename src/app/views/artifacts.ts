// Artifacts in a report: a list with links, and the copies on disk that a terminal's links lead to.

import { mkdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import writeFileAtomic from "write-file-atomic";
import type { Plan } from "../../core/plan/state.ts";
import type { Artifact } from "../../core/proof/state.ts";
import { artifactsOfPlan, describeOrigin } from "../../core/views/artifacts.ts";
import { bullets, code } from "../../core/words.ts";
import type { Store } from "../../store/store.ts";
import { lstatOrNull } from "../../system/files.ts";
import { artifactCopiesOf } from "../../transfer/artifacts.ts";

/** The address of each artifact. Without one it is only named, as for a reader on another machine. */
export type ArtifactLinks = (file: Artifact) => string | undefined;

export function listArtifacts(plan: Plan, links?: ArtifactLinks): string {
  const groups = artifactsOfPlan(plan).filter(({ files }) => files.length > 0);
  const ofGoals = new Set(groups.flatMap(({ goal, files }) => (goal === null ? [] : files.map(({ id }) => id))));
  return bullets(
    groups.flatMap((group) => {
      // The final run mostly writes again what the goals' runs did.
      const files = group.files.filter(({ id }) => group.goal !== null || !ofGoals.has(id));
      const heading = `${group.goal ? `${group.goal}: ` : ""}${describeOrigin(group)}:`;
      return files.length > 0 ? `${heading}\n${bullets(files.map((file) => linkTo(file, links?.(file))))}` : [];
    }),
  );
}

export function linkTo({ name }: Artifact, address: string | undefined): string {
  return address ? `[${code(name)}](${address})` : code(name);
}

/** Writes the plan's artifacts into the home. One that cannot be written, as on a full disk, gets no link. */
export async function linksToCopies(store: Store, home: string, plan: Plan): Promise<ArtifactLinks> {
  const folder = artifactCopiesOf(home, plan.id);
  for (const file of artifactsOfPlan(plan).flatMap(({ files }) => files)) {
    const content = lstatOrNull(pathOfCopy(folder, file)) ? null : await store.artifacts.read(plan.id, file.id);
    if (content) await writeCopy(folder, file, content).catch(() => {});
  }
  return (file) => (lstatOrNull(pathOfCopy(folder, file)) ? addressOf(pathOfCopy(folder, file)) : undefined);
}

/** Returns its path. */
export async function writeCopy(folder: string, file: Artifact, content: Uint8Array): Promise<string> {
  const path = pathOfCopy(folder, file);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFileAtomic(path, Buffer.from(content), { fsync: false, mode: 0o600 });
  return path;
}

/** For a Markdown link, which a parenthesis would end. */
export function addressOf(path: string): string {
  return pathToFileURL(path).href.replaceAll("(", "%28").replaceAll(")", "%29");
}

/** Its name is a check's or an agent's choice, so only plain characters of it are used. */
function pathOfCopy(folder: string, { id, name }: Artifact): string {
  const plain = basename(name)
    .slice(-60)
    .replace(/[^\p{L}\p{N}._-]/gu, "_");
  return join(folder, `${id.slice(0, 12)}-${plain}`);
}
