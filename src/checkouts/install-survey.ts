// Remembers the last look at an install's files, also for other processes, so that the next can skip most of them.
//
// No program can set a file's change time. So the system's `find`, which is about three times quicker than a look from
// Node, can name the files that were touched since. Only their folders are read again, and those that have gained
// or lost an entry.

import { execFile } from "node:child_process";
import { utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import * as z from "zod";
import { folderOf, readIfThere } from "../system/files.ts";
import { FolderFiles } from "./compact-inventory.ts";
import { type Folder, parseRecord } from "./folder.ts";
import type { Installed } from "./installed.ts";
import { type Survey, type SurveyedFolder, TICK_MS } from "./inventory.ts";

const savedFolderSchema = z.object({
  path: z.string(),
  mode: z.string(),
  stamp: z.object({ ino: z.number(), mtimeMs: z.number(), ctimeMs: z.number() }),
  files: z.string(),
  folders: z.array(z.string()),
});

const savedSchema = z.object({
  /** A time of the checkout's file system, from before the look. */
  begun: z.number(),
  /** Shows whether the clock has been set since. If it was set back, a later change can have an earlier time. */
  offset: z.number(),
  folders: z.array(savedFolderSchema),
});

type SavedFolder = z.infer<typeof savedFolderSchema>;

/** Of `find`'s output. Where more files were touched, as by a package manager that links them, all are looked at. */
const MOST_LISTED_BYTES = 2 ** 20;

/** The part of a survey whose folders setup made, and which have just the files that it put there. */
export function onlyAsInstalled({ created }: Installed, surveyed: Survey): Survey {
  const isAsInstalled = ([path, { mode, files }]: [string, SurveyedFolder]): boolean =>
    created.folders.get(path) === mode && files.text === (created.files.get(path)?.text ?? "");
  return new Map([...surveyed].filter(isAsInstalled));
}

/** The saved folders in which no file has been touched since. Their own stamps are left for `survey` to compare. */
export async function findUntouched(folder: Folder, { created }: Installed): Promise<Survey> {
  const file = savedFileOf(folder);
  const saved = parseRecord(savedSchema, (await readIfThere(file)) ?? "");
  if (!saved || Math.abs(saved.offset - clockOffset()) > TICK_MS || created.folders.size === 0) return new Map();
  // `find` takes the time to compare with from a file, and this one serves.
  const since = (saved.begun - TICK_MS) / 1000;
  await utimes(file, since, since);
  const tops = [...created.folders.keys()].filter((path) => !created.folders.has(folderOf(path)));
  const touched = await foldersTouchedAfter(file, folder.path, tops);
  const untouched = touched ? saved.folders.filter(({ path }) => created.folders.has(path) && !touched.has(path)) : [];
  return new Map(untouched.map((each) => [each.path, surveyedFrom(folder.path, each)]));
}

/** `surveyed` is from a look that started after `begun`, and that built on `untouched` alone. */
export async function saveInstallSurvey(
  folder: Folder,
  surveyed: Survey,
  untouched: Survey,
  begun: number,
): Promise<void> {
  const folders = [...surveyed].flatMap(([path, { mode, stamp, files, folders }]): SavedFolder[] => {
    const names = folders.map(({ name }) => name);
    // A name that is not UTF-8 cannot be found again from its text.
    const canBeSaved = stamp && ![path, ...names].some((name) => name.includes("\ufffd"));
    return canBeSaved ? [{ path, mode, stamp, files: files.text, folders: names }] : [];
  });
  const isAnyNew = folders.some(({ path }) => surveyed.get(path) !== untouched.get(path));
  if (isAnyNew) await writeFile(savedFileOf(folder), JSON.stringify({ begun, offset: clockOffset(), folders }));
}

/** How far the clock is from one that nobody can set. It shifts when the clock is set, and when the machine restarts. */
function clockOffset(): number {
  return Date.now() - Number(process.hrtime.bigint()) / 1e6;
}

function savedFileOf({ scratch }: Folder): string {
  return join(scratch, "install-survey.json");
}

function surveyedFrom(root: string, { path, mode, stamp, files, folders }: SavedFolder): SurveyedFolder {
  return {
    mode,
    stamp,
    files: new FolderFiles(path, files),
    folders: folders.map((name) => ({ name, path: `${path}/${name}`, file: `${root}/${path}/${name}` })),
  };
}

/**
 * The folders at or below `tops` that hold a file whose change time is later than the modification time of `marker`.
 * Null if that is not known, as when one of `tops` is gone.
 */
async function foldersTouchedAfter(marker: string, root: string, tops: string[]): Promise<Set<string> | null> {
  const args = [...tops.map((top) => `./${top}`), "!", "-type", "d", "-cnewer", marker, "-print0"];
  try {
    const { stdout } = await promisify(execFile)("/usr/bin/find", args, {
      cwd: root,
      env: {},
      maxBuffer: MOST_LISTED_BYTES,
    });
    return new Set(stdout.split("\0").map((path) => folderOf(path.slice("./".length))));
  } catch {
    return null;
  }
}
