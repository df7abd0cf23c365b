// A change as a reviewer gets it, within a size. Source comes first, and bulk is counted by folder.

import { block, count, paragraphs, thousands } from "../../core/words.ts";
import type { Mirror } from "../../git/mirror.ts";
import { type FileStat, listFileStats } from "../../git/trees.ts";
import { groupBy } from "../../system/group-by.ts";

export interface ChangeSummary {
  files: string;
  diff: string;
}

const FILES_LISTED = 100;
const FOLDERS_LISTED = 30;
/** More files than this, of one type and in one corner of the repository, were hardly written one by one. */
const LARGEST_GROUP = 30;
/** In bytes of diff. */
const SHARE = { leastOfSource: 4000, ofBulk: 1500 };
const GENERATED =
  /(^|\/)(node_modules|vendor|third_party|dist|build|coverage|generated|__generated__|__snapshots__)\/|(\.(lock|lockb|snap|map|csv|tsv|jsonl|ndjson|log|svg|sum)|\.min\.\w+|[-.]lock\.(json|yaml)|npm-shrinkwrap\.json|\.(pb|generated|gen)\.\w+)$/;

interface Wanted {
  from: string;
  to: string;
  maxBytes: number;
  /** Narrows it to these paths. */
  only?: string[];
  /** Paths whose diff the reader has already. They are only listed. */
  shownAlready?: string[];
}

export async function summarizeChange(
  mirror: Mirror,
  { from, to, maxBytes, only, shownAlready = [] }: Wanted,
): Promise<ChangeSummary> {
  const all = await listFileStats(mirror.git, from, to);
  const wanted = only && new Set(only);
  const stats = all.filter(({ paths }) => !wanted || paths.some((path) => wanted.has(path)));
  if (stats.length === 0) return { files: "", diff: "No file changed." };
  const { source, bulk } = sortOut(stats);
  const ranked = [...source, ...bulk];
  const listed = (stats.length <= FILES_LISTED || source.length === 0 ? ranked : source).slice(0, FILES_LISTED);
  const named = new Set(listed);
  const files = [...listed.map(describeFile), ...countByFolder(stats.filter((stat) => !named.has(stat)))];

  const known = new Set(shownAlready);
  const isOwed = ({ paths }: FileStat): boolean => !paths.some((path) => known.has(path));
  const owed = ranked.filter(isOwed);
  if (owed.length === 0) return { files: block(files.join("\n")), diff: "" };
  const shown = owed.slice(0, FILES_LISTED);
  const sourceOwed = source.filter(isOwed).length;
  const diffOf = (some: FileStat[], most: number): Promise<string> =>
    mirror.diff(from, to, { paths: some.flatMap(({ paths }) => paths), maxBytes: most });
  // Most changes fit whole, which one git process can tell.
  const whole = shown.length === owed.length && sourceOwed === owed.length ? await diffOf(shown, maxBytes + 1) : null;
  if (whole !== null && Buffer.byteLength(whole) <= maxBytes && !whole.endsWith(" bytes.]\n")) {
    return { files: block(files.join("\n")), diff: block(whole, "diff") };
  }
  const parts: string[] = [];
  let left = maxBytes;
  for (const [index, stat] of shown.entries()) {
    if (left <= 0) break;
    const sourceLeft = sourceOwed - index;
    // A large group may be source all the same, as after a rename, so it gets the bytes that remain.
    const ofBulk = GENERATED.test(stat.path) ? SHARE.ofBulk : Math.max(left / (shown.length - index), SHARE.ofBulk);
    const share = sourceLeft > 0 ? Math.max(left / sourceLeft, SHARE.leastOfSource) : ofBulk;
    parts.push(await diffOf([stat], Math.floor(Math.min(share, left))));
    left -= Buffer.byteLength(parts.at(-1) ?? "");
  }
  const unshown = owed.length - parts.length;
  return {
    files: block(files.join("\n")),
    diff: paragraphs(
      block(parts.join(""), "diff"),
      unshown > 0 && `The diff of ${count(unshown, "more file")} is not shown.`,
    ),
  };
}

/** In each part, changes to files that were there come before new files, and small changes before large ones. */
function sortOut(stats: FileStat[]): { source: FileStat[]; bulk: FileStat[] } {
  const groupOf = ({ path, isNew }: FileStat): string => `${isNew} ${folderOf(path)} ${/\.[^./]*$/.exec(path)?.[0]}`;
  const groups = groupBy(stats, groupOf);
  const isBulk = (stat: FileStat): boolean =>
    stat.lines === null || GENERATED.test(stat.path) || (groups.get(groupOf(stat))?.length ?? 0) > LARGEST_GROUP;
  const sorted = stats.toSorted((a, b) => Number(a.isNew) - Number(b.isNew) || linesOf(a) - linesOf(b));
  return { source: sorted.filter((stat) => !isBulk(stat)), bulk: sorted.filter(isBulk) };
}

function linesOf({ lines }: FileStat): number {
  return lines ? lines.added + lines.deleted : 0;
}

/** At most two deep. */
function folderOf(path: string): string {
  return `${path.split("/").slice(0, -1).slice(0, 2).join("/") || "."}/`;
}

function describeFile({ paths, lines }: FileStat): string {
  return `${paths.join(" => ")} | ${lines ? `+${lines.added} -${lines.deleted}` : "binary"}`;
}

function countByFolder(stats: FileStat[]): string[] {
  const deep = groupBy(stats, ({ path }) => folderOf(path));
  const grouped =
    deep.size <= FOLDERS_LISTED ? deep : groupBy(stats, ({ path }) => folderOf(path).replace(/\/.+/, "/"));
  const folders = [...grouped].sort(([, a], [, b]) => b.length - a.length);
  const rest = folders.slice(FOLDERS_LISTED).flatMap(([, group]) => group);
  const row = (name: string, group: FileStat[]): string =>
    `${name} | ${thousands(group.length)} more ${group.length === 1 ? "file" : "files"}, ${thousands(group.reduce((sum, stat) => sum + linesOf(stat), 0))} lines`;
  return [
    ...folders.slice(0, FOLDERS_LISTED).map(([name, group]) => row(name, group)),
    ...(rest.length > 0 ? [row("other folders", rest)] : []),
  ];
}
