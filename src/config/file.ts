// One file of JSON with comments: reads it, and points refusals at the line of a key.

import { readFileSync } from "node:fs";
import {
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { Failure, messageOf } from "../core/errors.ts";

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
    new Failure("BAD_CONFIG", `${path}:${text.slice(0, offset).split(/\r\n?|\n/).length}: ${message}`);

  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const fault = SYNTAX_FAULTS[printParseErrorCode(errors[0].error)];
    throw refusalAt(errors[0].offset, fault ?? "this is not valid JSON. Correct the value here.");
  }
  const repeated = root && repeatedKey(root);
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

function repeatedKey(node: Node): Node | undefined {
  const seen = new Set<unknown>();
  for (const child of node.children ?? []) {
    const key = child.type === "property" ? child.children?.[0] : undefined;
    const repeated = key && seen.has(key.value) ? key : repeatedKey(child);
    if (repeated) return repeated;
    seen.add(key?.value);
  }
  return undefined;
}
