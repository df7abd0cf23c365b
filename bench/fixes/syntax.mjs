// Reads and edits source text. It shares no code with steadyhand, whose reading of the same files is being measured.

import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";
import { structuredPatch } from "diff";
import { Language, Parser } from "web-tree-sitter";

/** @typedef {import("web-tree-sitter").Node} Node */
/** @typedef {{ start: number, end: number, text: string }} Splice Puts `text` in place of a range. */

setFlagsFromString("--liftoff-only"); // optimizing a grammar takes longer than all the parsing
await Parser.init();

/** @returns {Promise<(text: string) => Node>} */
export async function parserFor(grammar) {
  const file = createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  const parser = new Parser().setLanguage(await Language.load(file));
  const roots = new Map();
  return (text) => roots.get(text) ?? roots.set(text, parser.parse(text).rootNode).get(text);
}

export const field = (node, name) => node.childForFieldName(name);
export const replace = (node, text) => ({ start: node.startIndex, end: node.endIndex, text });
export const insert = (at, text) => ({ start: at, end: at, text });

/** @param {Splice[]} splices They must not overlap. */
export function spliced(text, splices) {
  return splices
    .toSorted((a, b) => b.start - a.start)
    .reduce((all, splice) => all.slice(0, splice.start) + splice.text + all.slice(splice.end), text);
}

export function outermost(nodes) {
  const isWithin = (inner, outer) => inner.startIndex >= outer.startIndex && inner.endIndex <= outer.endIndex;
  return nodes.filter((node) => !nodes.some((other) => other !== node && isWithin(node, other)));
}

/** Its text without comments, Python's docstrings and layout. */
export function codeOf(node) {
  const docstrings = node.descendantsOfType("string").filter(({ parent }) => parent.type === "expression_statement");
  const cuts = outermost([...node.descendantsOfType("comment"), ...docstrings]).map(({ startIndex, endIndex }) => ({
    start: startIndex - node.startIndex,
    end: endIndex - node.startIndex,
    text: "",
  }));
  return spliced(node.text, cuts).replace(/\s+/g, "");
}

/** Each run of changed lines. */
export function hunksOf({ before, after }) {
  return structuredPatch("", "", before ?? "", after ?? "", "", "", { context: 0 }).hunks;
}

/** The lines of the new version that a change touches, from 1. A removal touches the line above it. */
export function changedLines(file) {
  return hunksOf(file).flatMap(({ newStart, newLines }) =>
    newLines === 0 ? [newStart - 1] : Array.from({ length: newLines }, (_, index) => newStart + index),
  );
}

export const linesOf = (node) => ({ from: node.startPosition.row + 1, to: node.endPosition.row + 1 });
export const holdsAny = (node, lines) => lines.some((line) => line >= linesOf(node).from && line <= linesOf(node).to);
