// Reads git's diff. The library reads the hunks; it gets names with spaces or quotes wrong, so those are read here.

import { type FileData, parseDiff } from "react-diff-view";

export interface ChangedFile {
  path: string;
  oldPath: string;
  kind: FileData["type"];
  hunks: FileData["hunks"];
  added: number;
  removed: number;
}

/** The line of a file's header that shows each kind of change. */
const KINDS = [
  ["new file", "add"],
  ["deleted file", "delete"],
  ["copy to", "copy"],
  ["rename to", "rename"],
] as const;

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

function unquote(name: string): string {
  if (!name.startsWith('"')) return name;
  return name.slice(1, -1).replace(/((?:\\[0-7]{3})+)|\\(.)/g, (_, octal: string | undefined, letter: string) => {
    if (!octal) return ESCAPES[letter] ?? letter;
    const bytes = octal.slice(1).split("\\");
    return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => Number.parseInt(byte, 8)));
  });
}

export function changedFiles(diff: string): ChangedFile[] {
  const parts = `\n${diff}`.split("\ndiff --git ").slice(1);
  return parts.map((part) => {
    const start = part.indexOf("\n@@ ");
    const [names = "", ...header] = (start < 0 ? part : part.slice(0, start)).split("\n");
    const field = (name: string): string | undefined =>
      header.find((line) => line.startsWith(name))?.slice(name.length);
    const [from, to] = ["from", "to"].map((end) => field(`rename ${end} `) ?? field(`copy ${end} `));
    // Unless the file moved, the two names are the same but for their prefix.
    const path = to ? unquote(to) : unquote(names.slice(Math.ceil(names.length / 2))).slice(2);
    const body = `diff --git a/f b/f\nindex 1..2 100644\n--- a/f\n+++ b/f${part.slice(start)}\n`;
    const hunks = (start >= 0 && parseDiff(body)[0]?.hunks) || [];
    const count = (type: string): number =>
      hunks.flatMap(({ changes }) => changes).filter((change) => change.type === type).length;
    return {
      path,
      oldPath: from ? unquote(from) : path,
      kind: KINDS.find(([name]) => field(name))?.[1] ?? "modify",
      hunks,
      added: count("insert"),
      removed: count("delete"),
    };
  });
}
