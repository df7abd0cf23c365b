// A table at the end of a TOML file.

import { parse, stringify } from "smol-toml";
import { append, cut, type Format, valueAt } from "./format.ts";

export const toml: Format = {
  seed: "",
  read: (text, at) => valueAt(parse(text, { integersAsBigInt: "asNeeded" }), at),
  insert: (text, { at, value }) => append(text, `[${at.join(".")}]\n${stringify(value).trimEnd()}\n`),
  remove(text, { at }, trace) {
    // Where the file was written afresh, the table ends at the comments that lead up to the next one.
    const table = new RegExp(
      String.raw`^[ \t]*\[${at.join("\\.")}\].*\n?(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\s[#].*\n?)*`,
      "m",
    );
    return cut(text, trace) ?? text.replace(table, "");
  },
};
