// What is installed, what was before, and which files and entries are ours. Ownership comes from here, never from a name.

import { createHash } from "node:crypto";
import { join } from "node:path";
import * as z from "zod";
import { Failure, messageOf } from "../core/errors.ts";
import { badFields, describeBadFields } from "../system/bad-fields.ts";
import { readBytes } from "./disk.ts";
import { ENTRY, TRACE } from "./formats/format.ts";

const keys = z.array(z.string());
const entry = { path: z.string(), ...ENTRY.shape };

/** `plain` is its text for any harness, which is used where two share the file. */
const wantedFile = z.object({
  path: z.string(),
  text: z.string(),
  plain: z.string().optional(),
  mode: z.int().optional(),
});

const install = z.object({
  harness: z.string(),
  folder: z.string(),
  version: z.string(),
  model: z.string().nullable(),
  files: z.array(wantedFile),
  entries: z.array(z.object(entry)),
});

/** `app` names the copy of steadyhand that the launcher starts. */
const setup = z.object({ app: z.string().nullable(), installs: z.array(install) });

/** `path` is where it was written. `through` is the harness's name for that, which may lead elsewhere by now. */
const owned = { path: z.string(), through: z.string().optional(), hash: z.string() };

const MANIFEST = z.object({
  format: z.literal(1),
  current: setup,
  /** Oldest first. */
  earlier: z.array(setup),
  files: z.array(z.object(owned)),
  entries: z.array(z.object({ ...entry, ...owned, trace: TRACE })),
  /** Settings files and folders that did not exist before an install. They go when they are empty again. */
  made: z.object({ files: keys, folders: keys }),
  apps: keys,
  /** The Node that ran the last `install`, which the launcher tries first. */
  node: z.string().default(process.execPath),
});

export type Manifest = z.infer<typeof MANIFEST>;
export type Setup = Manifest["current"];
export type Install = Setup["installs"][number];
export type Wants = Pick<Install, "files" | "entries">;
export type WantedFile = Install["files"][number];
export type WantedEntry = Install["entries"][number];
export type OwnedFile = Manifest["files"][number];
export type OwnedEntry = Manifest["entries"][number];

export function manifestPath(home: string): string {
  return join(home, "install", "manifest.json");
}

export function hashOf(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}

export function readManifest(home: string): Manifest {
  const path = manifestPath(home);
  const bytes = readBytes(path);
  if (!bytes) {
    return {
      format: 1,
      current: { app: null, installs: [] },
      earlier: [],
      files: [],
      entries: [],
      made: { files: [], folders: [] },
      apps: [],
      node: process.execPath,
    };
  }
  let written: unknown;
  try {
    written = JSON.parse(bytes.toString());
    return MANIFEST.parse(written);
  } catch (error) {
    const why =
      error instanceof z.ZodError ? describeBadFields(badFields(error, written).slice(0, 1), "It") : messageOf(error);
    throw new Failure(
      "INSTALL_FAILED",
      `${path} is damaged or from a newer steadyhand (${why}), so nothing was changed. Update steadyhand, or move the ` +
        "file away: what it listed then counts as yours.",
    );
  }
}

export function manifestBytes(manifest: Manifest): Buffer {
  return Buffer.from(`${JSON.stringify(MANIFEST.parse(manifest), null, 2)}\n`);
}
