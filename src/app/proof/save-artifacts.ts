// `prove` has no store that lasts, so what its checks wrote is put in a temporary folder, which is then the user's.

import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Artifact, CheckRun } from "../../core/proof/state.ts";
import { writeCopy } from "../views/artifacts.ts";

export interface SavedArtifact extends Artifact {
  command: string;
  path: string;
}

/** Makes no folder if there is nothing to put in it. */
export async function saveArtifacts(
  run: CheckRun,
  contents: ReadonlyMap<string, Uint8Array>,
): Promise<SavedArtifact[]> {
  const saved: SavedArtifact[] = [];
  let folder: string | undefined;
  for (const { command, artifacts } of run.evidence) {
    for (const file of artifacts?.files ?? []) {
      const content = contents.get(file.id);
      if (!content) continue;
      folder ??= await mkdtemp(join(tmpdir(), "steadyhand-artifacts-"));
      saved.push({ ...file, command, path: await writeCopy(folder, file, content) });
    }
  }
  return saved;
}
