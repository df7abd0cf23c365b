// A table at the end of a TOML file.

import { parse, stringify, TomlError } from "smol-toml";
import { parseTOML } from "toml-eslint-parser";
import { append, cut, type Format, sameValue, valueAt } from "./format.ts";

function dataOf(text: string): unknown {
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    throw error instanceof TomlError ? new Error(`${error.message.split("\n")[0]} on line ${error.line}`) : error;
  }
}

/** Removes the lines from the table's header to its last value. Comments after that stay. */
function withoutTable(text: string, at: string[]): string {
  const [{ body }] = parseTOML(text, { tomlVersion: "1.1" }).body;
  const table = body.find((node) => node.type === "TOMLTable" && sameValue(node.resolvedKey, at));
  if (!table) return text;
  const { start, end } = table.loc;
  const lines = text.split(/(?<=\n)/);
  return [...lines.slice(0, start.line - 1), ...lines.slice(end.line)].join("");
}

export const toml: Format = {
  seed: "",
  read: (text, at) => valueAt(dataOf(text), at),
  insert: (text, { at, value }) => append(text, `[${at.join(".")}]\n${stringify(value).trimEnd()}\n`),
  remove: (text, { at }, trace) => cut(text, trace) ?? withoutTable(text, at),
};
