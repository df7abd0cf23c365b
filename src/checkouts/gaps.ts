// Finds what checkouts of a commit lack, so that the user can be told.

import type { Notice } from "../core/plan/state.ts";
import { code, listOf } from "../core/words.ts";
import { asText } from "../git/bytes.ts";
import { blobSizes, readSmallBlobs } from "../git/contents.ts";
import { filtersFor, pathsByFilter } from "../git/filters/filters.ts";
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
  const notices = absent.map(emptySubmoduleNotice);
  const add = (kind: Notice["kind"], paths: string[], text: string): void => {
    notices.push({ kind, goal: null, paths: paths.slice(0, PATHS_NAMED), text });
  };
  const byFilter = await pathsByFilter(mirror, commit);
  for (const { name, why } of filters.failures) {
    const paths = (byFilter.get(name) ?? []).map(asText);
    const under = paths.length > 0 ? ` (${listOf(paths)})` : "";
    const text = `The git filter ${code(name)} could not run when the plan began: ${why.replace(/\.$/, "")}. In a checkout that was made without it, the paths under it${under} are as git stores them, and cannot be changed.`;
    add("filter", paths, text);
  }
  const inLfs = filters.usable.includes(LFS) ? (byFilter.get(LFS) ?? []).map(asText) : [];
  const missing = await withoutLfsObject(mirror, new Map(inLfs.map((path) => [path, entries.get(path)?.id ?? ""])));
  if (missing.length > 0) {
    const text = `Git LFS could not get the content of ${listOf(missing)}, so checkouts hold pointers there, which cannot be changed. \`git lfs pull\` fetches it.`;
    add("filter", missing, text);
  }
  return notices;
}

export async function findEmptySubmodules(mirror: Mirror, commit: string): Promise<Notice[]> {
  return (await gatherContents(mirror, commit)).absent.map(emptySubmoduleNotice);
}

function emptySubmoduleNotice(path: string): Notice {
  const text = `The submodule ${code(path)} is not initialised in your checkout, and could not be fetched. Its folder is empty in ours. If the work needs it, run \`git submodule update --init\`.`;
  return { kind: "submodule", goal: null, paths: [path], text };
}

/** `blobs` has each path's id. */
async function withoutLfsObject(mirror: Mirror, blobs: Map<string, string>): Promise<string[]> {
  const sizes = await blobSizes(mirror, [...blobs.values()]);
  const missing = new Set<string>();
  const small = new Map([...sizes].filter(([, size]) => size < LONGEST_POINTER));
  for (const [id, content] of await readSmallBlobs(mirror, small)) {
    const [pointer] = pointersIn(content);
    if (pointer && !(await findObject(mirror, pointer))) missing.add(id);
  }
  return [...blobs].filter(([, id]) => missing.has(id)).map(([path]) => path);
}
