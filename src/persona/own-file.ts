// Files that are wholly ours, though they lie in another program's folder.

import { chmodSync, mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { look, modeOf, readBytes, replaceFile } from "../harness/disk.ts";
import { hashOf } from "../harness/manifest.ts";
import { personaFolder } from "./locks.ts";
import type { Answer } from "./rules/apply.ts";
import { applied, failed, notWritten, type TargetContext } from "./target.ts";

export interface OwnFile {
  path: string;
  text: string;
  mode: number;
  /** Called before its bytes change. */
  owe(): void;
}

type Difference = { kind: "none" | "mode" | "link" | "no file" } | { kind: "bytes"; old: Buffer | null };

function differenceOf({ path, text, mode }: OwnFile): Difference {
  const there = look(path);
  if (there && !there.isFile()) return { kind: there.isSymbolicLink() ? "link" : "no file" };
  const old = readBytes(path);
  if (!old?.equals(Buffer.from(text))) return { kind: "bytes", old };
  return { kind: modeOf(path) === mode ? "none" : "mode" };
}

const FAULTS = {
  link: "is a link, and steadyhand writes through none. Remove the link.",
  "no file": "is not a file. Move it away.",
  mode: "has the wrong mode.",
  bytes: "is not as the persona has it.",
};

export function fileDifferences(file: OwnFile): string[] {
  const { kind } = differenceOf(file);
  return kind === "none" ? [] : [`${file.path} ${FAULTS[kind]}`];
}

/** Null if it is in place. */
export function putFile(given: TargetContext, file: OwnFile): Answer | null {
  const { path, mode } = file;
  try {
    const difference = differenceOf(file);
    if (difference.kind === "none") return null;
    if (difference.kind === "bytes") return applied(replace(given, file, difference.old));
    if (difference.kind !== "mode") return failed(`${path} ${FAULTS[difference.kind]}`);
    chmodSync(path, mode);
    return applied(`Set the mode of ${path}.`);
  } catch (error) {
    return notWritten(path, error);
  }
}

function replace({ context, record }: TargetContext, { path, text, mode, owe }: OwnFile, old: Buffer | null): string {
  const oldHash = old && hashOf(old);
  const ours = oldHash && record.now.written[path]?.includes(oldHash) ? [oldHash] : [];
  const backup = old && ours.length === 0 ? backUp(context.home, path, old) : null;
  mkdirSync(dirname(path), { recursive: true });
  owe();
  // Both are ours, whichever of them a crash leaves there.
  record.keep({ written: { ...record.now.written, [path]: [...ours, hashOf(text)] } });
  replaceFile(path, Buffer.from(text), mode, () => {
    const now = readBytes(path);
    if ((now && hashOf(now)) !== oldHash) throw new Error("another program changed it meanwhile");
  });
  return `Wrote ${path}.${backup ? ` What was there is kept in ${backup}.` : ""}`;
}

/** Named by its contents, so that no backup is ever written over with another. */
function backUp(home: string, path: string, bytes: Buffer): string {
  const backup = join(personaFolder(home), "backups", `${basename(path)}.${hashOf(bytes).slice(0, 12)}`);
  mkdirSync(dirname(backup), { recursive: true, mode: 0o700 });
  replaceFile(backup, bytes, 0o600);
  return backup;
}
