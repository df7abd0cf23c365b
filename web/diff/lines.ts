// One file's patch as the lines that are drawn.

import { parsePatch } from "diff";

export interface Line {
  /** Its place among the file's lines. */
  index: number;
  /** "gap" stands before each run of lines, and has git's heading of it. */
  kind: "add" | "remove" | "same" | "gap";
  /** Its numbers before and after the change. */
  old: number | null;
  now: number | null;
  text: string;
  /** The line that it replaces, or that replaces it. */
  other?: string;
  /** The file ends here, with no line break. */
  unended?: true;
}

const KINDS: Record<string, Line["kind"]> = { "+": "add", "-": "remove" };

export function linesOf(patch: string): Line[] {
  const lines: Line[] = [];
  const add = (kind: Line["kind"], old: number | null, now: number | null, text: string): void => {
    lines.push({ index: lines.length, kind, old, now, text });
  };
  for (const hunk of parsePatch(patch).flatMap(({ hunks }) => hunks)) {
    let [old, now] = [hunk.oldStart, hunk.newStart];
    if (old > 1 || now > 1) add("gap", null, null, `@@ -${old},${hunk.oldLines} +${now},${hunk.newLines} @@`);
    for (const row of hunk.lines) {
      const kind = KINDS[row.charAt(0)] ?? "same";
      const last = lines.at(-1);
      if (row.startsWith("\\") && last) last.unended = true;
      else add(kind, kind === "add" ? null : old++, kind === "remove" ? null : now++, row.slice(1));
    }
  }
  pairEdits(lines);
  return lines;
}

/** Where some lines are replaced by as many, each is taken as an edit of the one in its place. */
function pairEdits(lines: Line[]): void {
  const endOfRun = (start: number, kind: Line["kind"]): number => {
    let end = start;
    while (lines[end]?.kind === kind) end++;
    return end;
  };
  for (let start = 0; start < lines.length; ) {
    const middle = endOfRun(start, "remove");
    const end = endOfRun(middle, "add");
    for (let offset = 0; middle - start === end - middle && start + offset < middle; offset++) {
      const [removed, added] = [lines[start + offset], lines[middle + offset]];
      if (removed && added) [removed.other, added.other] = [added.text, removed.text];
    }
    start = Math.max(end, start + 1);
  }
}

export function numberOf({ old, now }: Line): number {
  return now ?? old ?? 0;
}
