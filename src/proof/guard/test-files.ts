// Guards a file of tests, fixtures or snapshots, unless it only gained tests, assertions or rows.

import { posix } from "node:path";
import { unlessUnparsable } from "../../syntax/parser.ts";
import { sourceReader } from "../../syntax/source.ts";
import { changedSnapshots, onlyGainedRows } from "./additions/data.ts";
import { onlyGrew } from "./additions/growth.ts";
import { NAMED_FOR_CASES } from "./additions/tables.ts";
import { namingTests, TestVersions } from "./changed-tests.ts";
import { type Context, readBoth } from "./context.ts";
import { type Change, changePhrase, type GuardedFile, wholeFile } from "./tree.ts";

/** Code in here is a test's input or output, where even a comment may count. */
const DATA_FOLDER = /(?:^|\/)_*(?:fixtures?|test[-_]?data|snapshots|golden|expected|ui)_*\//;
const MAY_BE_READ = /\.(?:[cm]?[jt]sx?|py|rs|go|snap|snapshot|ambr|jsonl?|ya?ml|[ct]sv)$/;
const MOST_CHARACTERS = 1_000_000;

export async function guardTestFile(change: Change, context: Context): Promise<GuardedFile | null> {
  const { path, kind } = change;
  if (kind === "added") return null;
  const guarded = wholeFile(path, `a test ${changePhrase(change)}`);
  if (!MAY_BE_READ.test(path) || context.before.links.has(path) || context.after.links.has(path)) return guarded;
  const [before, after] = await readBoth(change, context);
  // With the same text, it is the file's mode that changed.
  if (before === after || Math.max(before.length, after.length) > MOST_CHARACTERS) return guarded;

  const snapshots = changedSnapshots(path, before, after);
  if (snapshots) return snapshots.length > 0 ? namingTests(guarded, snapshots) : null;
  const read = await sourceReader(path);
  if (!read) return (await onlyGainedRows(path, before, after)) ? null : guarded;
  return unlessUnparsable(async () => {
    const [old, now] = [read(before), read(after)];
    const isData =
      DATA_FOLDER.test(path) &&
      !NAMED_FOR_CASES.test(posix.basename(path)) &&
      !/[._]test\.|\.spec\.|\/test_/.test(path);
    if (kind === "modified" && !isData && onlyGrew(old, now)) return null;
    return namingTests(guarded, new TestVersions(old, now).changedTests());
  }, guarded);
}
