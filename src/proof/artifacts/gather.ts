// Reads files as artifacts: within the bounds, masked, and never from outside the folder that they must be in.

import { createHash } from "node:crypto";
import { constants } from "node:fs";
import { type FileHandle, open, readdir, readlink, realpath } from "node:fs/promises";
import { join } from "node:path";
import { MOST } from "../../core/proof/artifact-bounds.ts";
import { leaveOut, noArtifacts } from "../../core/proof/artifacts.ts";
import type { Artifacts, WhyNotKept } from "../../core/proof/state.ts";
import { isWithin, lstatOrNull } from "../../system/files.ts";
import type { Masker } from "../../system/secrets/masking.ts";
import { stripControl } from "../../system/text.ts";
import { typeOf } from "./file-type.ts";

export interface Gathered {
  artifacts: Artifacts;
  /** By id. */
  contents: Map<string, Buffer>;
}

export interface Candidate {
  name: string;
  path: string;
  /** The real path of the folder that it must be in, once links are followed. */
  within: string;
}

const NAMED_AS_PICTURE = /\.(png|jpe?g|gif|webp)$/i;

export function idOf(content: Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

/** `folder` is the real path that it had before the check ran. Null if it is empty. Pictures get the room first. */
export async function gatherFolder(folder: string, masker: Masker): Promise<Gathered | null> {
  const names = await namesBelow(folder, "");
  if (names.length === 0) return null;
  names.sort().sort((a, b) => Number(NAMED_AS_PICTURE.test(b)) - Number(NAMED_AS_PICTURE.test(a)));
  return gather(
    names.map((name) => ({ name, path: join(folder, name), within: folder })),
    masker,
  );
}

/** A link, and a folder that cannot be listed, are named like a file. */
async function namesBelow(root: string, below: string): Promise<string[]> {
  const stats = lstatOrNull(join(root, below));
  if (!stats && below === "") return [];
  const entries = stats?.isDirectory() && (await readdir(join(root, below), { withFileTypes: true }).catch(() => null));
  if (!entries) return [below || "."];
  const names = entries.map((entry) =>
    entry.isDirectory() ? namesBelow(root, join(below, entry.name)) : [join(below, entry.name)],
  );
  return (await Promise.all(names)).flat();
}

export async function gather(candidates: readonly Candidate[], masker: Masker): Promise<Gathered> {
  const artifacts = noArtifacts();
  const contents = new Map<string, Buffer>();
  let room = MOST.together;
  for (const candidate of candidates) {
    const name = masker.clean(candidate.name).replace(/\s/g, " ").slice(-MOST.name);
    const read = artifacts.files.length < MOST.files ? await readWithin(candidate, room) : "too_many";
    const content = typeof read === "string" ? read : masked(read, masker);
    if (typeof content === "string") {
      leaveOut(artifacts, name, content);
      continue;
    }
    const id = idOf(content);
    artifacts.files.push({ id, name, bytes: content.length, type: typeOf(content) });
    contents.set(id, content);
    room -= content.length;
  }
  return { artifacts, contents };
}

async function readWithin({ path, within }: Candidate, room: number): Promise<Buffer | WhyNotKept> {
  let file: FileHandle | undefined;
  try {
    const real = await realpath(path);
    if (!isWithin(real, within) || !lstatOrNull(real)?.isFile()) return "not_a_file";
    file = await open(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    // An agent that still runs could have put a link in a folder's place meanwhile. Linux tells what was opened.
    const opened = await readlink(`/proc/self/fd/${file.fd}`).catch(() => realpath(real));
    const stats = await file.stat();
    // A file with a second name may be one from outside.
    if (!isWithin(opened, within) || !stats.isFile() || stats.nlink > 1) return "not_a_file";
    if (stats.size > MOST.file) return "too_large";
    if (stats.size > room) return "too_many";
    const { buffer, bytesRead } = await file.read(Buffer.alloc(stats.size), 0, stats.size, 0);
    return buffer.subarray(0, bytesRead);
  } catch {
    return "unreadable";
  } finally {
    await file?.close();
  }
}

/** A mask would break a file that is not text, so one that holds a secret is not kept. */
function masked(content: Buffer, masker: Masker): Buffer | WhyNotKept {
  if (typeOf(content) === "text/plain") {
    const text = Buffer.from(masker.clean(content.toString()));
    return text.length > MOST.file ? "too_large" : text;
  }
  // Without its control codes, UTF-16 reads as plain text too, and no escape sequence can hide what follows it.
  const text = stripControl(content.toString().replace(/[^\P{Cc}\n\t]/gu, ""));
  return masker.clean(text) === text ? content : "secret";
}
