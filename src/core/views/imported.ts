// What status and the report say about a plan that was imported.

import { paragraphs, shortCommit } from "../words.ts";
import type { PlanView } from "./status.ts";

/** Empty for a plan that was made here. */
export function describeSource({ source, base }: PlanView): string {
  if (!source) return "";
  return paragraphs(
    `Imported from ${source.path} (${source.format}). What is marked as claimed is that source's word, and is not proof.`,
    source.missing &&
      `Its work, up to ${shortCommit(source.missing)}, is not in this repository, so it stands on ${shortCommit(base)} without it. ` +
        "To get the work, fetch the commit that it began on, and import the folder with its bundle and `--again`.",
  );
}

/** Null where the usual next step holds. */
export function stepAfterImport({ id, status, claimed }: PlanView): string | null {
  if (!claimed || status !== "done") return null;
  return `None of its checks has run here. \`steadyhand resume ${id}\` runs them.`;
}
