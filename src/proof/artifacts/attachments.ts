// Reads the `attachments` of an owner's report. Each must be in a place that is the owner's own.

import { tmpdir } from "node:os";
import { basename, relative, resolve } from "node:path";
import { Failure } from "../../core/errors.ts";
import { describeNotKept } from "../../core/proof/artifacts.ts";
import { code } from "../../core/words.ts";
import { isWithin, lstatOrNull } from "../../system/files.ts";
import { realPath } from "../../system/real-path.ts";
import type { Masker } from "../../system/secrets/masking.ts";
import { type Candidate, type Gathered, gather } from "./gather.ts";

export interface OwnersPlaces {
  checkout: string;
  /** Other folders that are its alone. */
  own: string[];
  /** Finds a file of its temporary folder, by the full path that the owner sees. Null if that is not one. */
  temporary(path: string): Omit<Candidate, "name"> | null;
}

/** Throws BAD_CALL unless every one can be kept, so that the owner can mend it. */
export async function readAttachments(paths: string[], places: OwnersPlaces, masker: Masker): Promise<Gathered> {
  const gathered = await gather(
    [...new Set(paths)].map((path) => locate(path, places)),
    masker,
  );
  if (gathered.artifacts.leftOutCount > 0) throw badAttachment(describeNotKept(gathered.artifacts));
  return gathered;
}

export function badAttachment(problem: string): Failure {
  return new Failure("BAD_CALL", `Nothing was recorded. Mend \`attachments\` and call again: ${problem}`);
}

function locate(given: string, { checkout, own, temporary }: OwnersPlaces): Candidate {
  const path = resolve(checkout, given);
  const real = realPath(path);
  const within = [checkout, ...own].find((folder) => isWithin(real, folder));
  const found = within ? { path: real, within } : temporary(path);
  if (found && lstatOrNull(found.path)) return { ...found, name: within ? relative(within, real) : basename(path) };
  throw badAttachment(`${code(given)} is no file of your checkout, and none that you wrote in your temporary folder.`);
}

/**
 * For an owner that shares the system's temporary folder with everyone. A file there counts as its own only if it was
 * written `since` the work began, and is in none of the `others` folders, such as a home that happens to lie there.
 */
export function sharedTemporary(since: number, others: string[]): OwnersPlaces["temporary"] {
  return (given) => {
    const path = realPath(given);
    const within = [tmpdir(), "/tmp"].map(realPath).find((folder) => isWithin(path, folder));
    const stats = lstatOrNull(path);
    if (!within || !stats || stats.uid !== process.getuid?.() || stats.mtimeMs < since) return null;
    const isOthers = others.map(realPath).some((folder) => isWithin(path, folder) && !isWithin(within, folder));
    return isOthers ? null : { path, within };
  };
}
