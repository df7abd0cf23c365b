// One config file: reads it, and points refusals at the line of a key.

import { readFileSync } from "node:fs";
import { findNodeAtLocation, getNodeValue, type JSONPath, printParseErrorCode } from "jsonc-parser";
import { Failure, messageOf } from "../core/errors.ts";
import { lineAt, parseJsonc } from "./jsonc.ts";

export interface ConfigFile {
  /** `{}` for a file that is missing or holds only comments. */
  value: unknown;
  /** Points at the key, or at the nearest one around it that is there. */
  refusal(keys: JSONPath, message: string): Failure;
}

const SYNTAX_FAULTS: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: "this is not JSON. Put keys and strings in straight double quotes, and start comments with //.",
  CommaExpected: "a comma is missing. Add it before this entry.",
  ColonExpected: "a colon is missing. Add it after the key.",
  PropertyNameExpected: "a key is missing. Add it in double quotes, or remove the extra comma.",
  ValueExpected: "a value is missing. Add it, or remove the extra comma.",
  CloseBraceExpected: "an object is not closed. Add the }.",
  CloseBracketExpected: "a list is not closed. Add the ].",
  EndOfFileExpected: "there is more after the closing brace. Move it inside, or remove it.",
  UnexpectedEndOfString: "a string is not closed on its line. Add the double quote.",
  UnexpectedEndOfComment: "a comment is not closed. Add the */.",
  InvalidEscapeCharacter: "a string has an unknown escape. Write a backslash as \\\\.",
  InvalidCharacter: "a string holds a tab or another control character. Write it as an escape, such as \\t.",
};

export function readConfigFile(path: string): ConfigFile {
  const text = readText(path);
  const refusalAt = (offset: number, message: string): Failure =>
    new Failure("BAD_CONFIG", `${path}:${lineAt(text, offset)}: ${message}`);

  const { root, error, repeated } = parseJsonc(text);
  if (error) {
    const fault = SYNTAX_FAULTS[printParseErrorCode(error.error)];
    throw refusalAt(error.offset, fault ?? "this is not valid JSON. Correct the value here.");
  }
  if (repeated) throw refusalAt(repeated.offset, `"${repeated.value}" is set twice. Keep one of them.`);

  const offsetOf = (keys: JSONPath): number => {
    if (!root || keys.length === 0) return root?.offset ?? 0;
    const node = findNodeAtLocation(root, [...keys]);
    if (!node) return offsetOf(keys.slice(0, -1));
    return node.parent?.type === "property" ? node.parent.offset : node.offset;
  };
  return { value: root ? getNodeValue(root) : {}, refusal: (keys, message) => refusalAt(offsetOf(keys), message) };
}

function readText(path: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return "";
    throw new Failure("BAD_CONFIG", `${path}: ${messageOf(error)}. Make it a readable file, saved as UTF-8.`);
  }
}
