// A table at the end of a TOML file.

import { parse, stringify, TomlError } from "smol-toml";
import { append, cut, type Format, valueAt } from "./format.ts";

function dataOf(text: string): unknown {
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    throw error instanceof TomlError ? new Error(`${error.message.split("\n")[0]} on line ${error.line}`) : error;
  }
}

export const toml: Format = {
  seed: "",
  read: (text, at) => valueAt(dataOf(text), at),
  insert: (text, { at, value }) => append(text, `[${at.join(".")}]\n${stringify(value).trimEnd()}\n`),
  remove(text, { at }, trace) {
    // Where the file was written afresh, the table ends at the comments that lead up to the next one.
    const name = at.map((key) => String.raw`[ \t]*["']?${key}["']?[ \t]*`).join("\\.");
    const table = new RegExp(
      String.raw`^[ \t]*\[${name}\][^\n]*\n?(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\s[#][^\n]*\n?)*`,
      "m",
    );
    return cut(text, trace) ?? text.replace(table, "");
  },
};
