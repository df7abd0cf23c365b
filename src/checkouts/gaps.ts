// Finds what checkouts of a commit lack, so that the user is told before any agent works there.

import type { Notice } from "../core/plan/state.ts";
import { code, listOf } from "../core/words.ts";
import { asText } from "../git/bytes.ts";
import { blobSizes, readSmallBlobs } from "../git/contents.ts";
import { filteredPaths, filtersFor } from "../git/filters/filters.ts";
import { findObject, LFS, LONGEST_POINTER, pointersIn } from "../git/filters/lfs.ts";
import type { Mirror } from "../git/mirror.ts";
import { gatherContents } from "../git/submodules.ts";

const PATHS_NAMED = 100;

/** Call it once the commit has been placed, which fetches what can be had. */
export async function findGaps(mirror: Mirror, commit: string): Promise<Notice[]> {
  const [{ absent, entries }, filters] = await Promise.all([
    gatherContents(mirror, commit),
    filtersFor(mirror, commit),
  ]);
  const notice = (kind: Notice["kind"], paths: string[], text: string): Notice => ({
    kind,
    goal: null,
    paths: paths.slice(0, PATHS_NAMED),
    text,
  });
  const notices = absent.map((path) =>
    notice(
      "submodule",
      [path],
      `The submodule ${code(path)} is not initialised in your checkout, and could not be fetched. Its folder is empty in ours. If the work needs it, run \`git submodule update --init\`.`,
    ),
  );
  if (!filters.inUse) return notices;

  const byFilter = await filteredPaths(mirror, commit, filters.attributes);
  for (const { name, why } of filters.failures) {
    const paths = (byFilter.get(name) ?? []).map(asText);
    const under = paths.length > 0 ? ` (${listOf(paths)})` : "";
    notices.push(
      notice(
        "filter",
        paths,
        `The git filter ${code(name)} could not run when the plan began: ${why.replace(/\.$/, "")}. In a checkout that was made without it, the paths under it${under} are as git stores them, and cannot be changed.`,
      ),
    );
  }
  const inLfs = filters.usable.includes(LFS) ? (byFilter.get(LFS) ?? []).map(asText) : [];
  const missing = await withoutLfsObject(mirror, new Map(inLfs.map((path) => [path, entries.get(path)?.id ?? ""])));
  if (missing.length > 0) {
    notices.push(
      notice(
        "filter",
        missing,
        `Git LFS could not get the content of ${listOf(missing)}, so checkouts hold pointers there, which cannot be changed. \`git lfs pull\` fetches it.`,
      ),
    );
  }
  return notices;
}

/** `blobs` has each path's id. */
async function withoutLfsObject(mirror: Mirror, blobs: Map<string, string>): Promise<string[]> {
  const sizes = await blobSizes(mirror, [...blobs.values()]);
  const missing = new Set<string>();
  for (const [id, content] of await readSmallBlobs(
    mirror,
    new Map([...sizes].filter(([, size]) => size < LONGEST_POINTER)),
  )) {
    const [pointer] = pointersIn(content);
    if (pointer && !(await findObject(mirror, pointer))) missing.add(id);
  }
  return [...blobs].filter(([, id]) => missing.has(id)).map(([path]) => path);
}
