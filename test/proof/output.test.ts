// A check's output is kept and read in bounded memory.

import { expect, test } from "vitest";
import { BoundedOutput, splitIntoLines } from "../../src/proof/output.ts";

const [HEAD, TAIL] = ["h".repeat(8 * 1024), "t".repeat(24 * 1024)];

function kept(...texts: string[]): string {
  const output = new BoundedOutput();
  for (const text of texts) output.add(text);
  return output.text();
}

function linesOf(...texts: string[]): string[] {
  const lines: string[] = [];
  const splitter = splitIntoLines((line) => lines.push(line));
  for (const text of texts) splitter.push(text);
  splitter.end();
  return lines;
}

test("output is whole up to its bound, and is then cut in the middle and between characters", () => {
  expect([kept("a", "b"), kept(HEAD.slice(1), `h${TAIL}`)]).toEqual(["ab", HEAD + TAIL]);
  expect(kept(HEAD, "cut", TAIL)).toBe(`${HEAD}\n[… 3 characters cut …]\n${TAIL}`);
  expect(kept(HEAD, "cut", `${TAIL.slice(2)}😀`)).toMatch(/t😀$/);
  const [start, end] = [`😀${HEAD.slice(3)}`, `${TAIL.slice(3)}😀`];
  expect(kept(`${start}😀😀${end}`)).toBe(`${start}\n[… 4 characters cut …]\n${end}`);
});

test("lines are joined across chunks, cut if long, and lose a workspace's prefix", () => {
  expect(linesOf("a", "b\nc\n", "d")).toEqual(["ab", "c", "d"]);
  expect(linesOf(`${TAIL}\n`, TAIL, "x").map(({ length }) => length)).toEqual([16 * 1024, 16 * 1024]);
  const prefixes = ["packages/a test: ", "web:test:unit: ", "[web] ", "[@a/b]: ", "[1] "];
  expect(linesOf(prefixes.map((prefix) => `${prefix}x`).join("\n"))).toEqual(["x", "x", "x", "x", "x"]);
  const own = ["a b test: x", "[INFO] x", "[a b] x", "say [web] x"];
  expect(linesOf(own.join("\n"))).toEqual(own);
});
