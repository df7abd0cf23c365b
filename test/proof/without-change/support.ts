// Lays a goal's tests over its base, for trees that are written out in a test.

import { testsOnly } from "../../../src/proof/without-change/tests-only.ts";
import { type Edits, type Files, inputFor } from "../guard/support.ts";

/** The new contents of each edited file, or null where it is deleted. */
export async function laidOver(base: Files, edits: Edits, ...checks: string[]): Promise<Edits> {
  const found = await testsOnly(inputFor(base, edits, { checks }));
  return Object.fromEntries(found.map((edit) => [edit.path, "text" in edit ? edit.text : edits[edit.path]]));
}

export async function takenPaths(base: Files, edits: Edits, ...checks: string[]): Promise<string[]> {
  return Object.keys(await laidOver(base, edits, ...checks)).sort();
}
