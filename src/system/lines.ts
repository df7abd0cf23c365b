// Reads a stream a line at a time. `node:readline` will not do for JSON: from Node 24 on it also ends a line at U+2028
// and U+2029, which JSON leaves as they are inside a string.

import type { Readable } from "node:stream";

/** A last line that has no line feed is dropped. */
export function onLines(stream: Readable, onLine: (line: string) => void): void {
  let unfinished = "";
  stream.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) onLine(line);
  });
}
