// A few lines between markers in an instructions file.

import { append, cut, type Format, lineEndOf } from "./format.ts";

const BEGIN = "<!-- steadyhand:begin -->";
const END = "<!-- steadyhand:end -->";
const BLOCK = new RegExp(`^${BEGIN}\\r?\\n([\\s\\S]*?)^${END}(?:\\r?\\n|$)`, "m");

export const markdown: Format = {
  seed: "",
  read(text) {
    const inside = BLOCK.exec(text)?.[1];
    const markers = text.split(/\r?\n/).filter((line) => line === BEGIN || line === END);
    if (markers.length !== (inside === undefined ? 0 : 2))
      throw new Error(`Its markers ${BEGIN} and ${END} are not one pair`);
    // A formatter puts blank lines beside the markers, which is no edit.
    return inside === undefined ? undefined : `${inside.replaceAll("\r\n", "\n").trim()}\n`;
  },
  insert: (text, { value }) => append(text, `${BEGIN}\n${value}${END}\n`),
  remove: (text, _entry, trace) => cut(text, trace) ?? text.replace(BLOCK, ""),
  replace(text, _entry, value, trace) {
    const renewed = (source: string): string =>
      source.replace(BLOCK, () => `${BEGIN}\n${value}${END}\n`.replaceAll("\n", lineEndOf(source)));
    return { text: renewed(text), trace: { text: trace.text && renewed(trace.text) } };
  },
};
