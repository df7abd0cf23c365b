// The parts of the page that only read text: how chunks become blocks.

import fc from "fast-check";
import { expect, test } from "vitest";
import { parseBrief } from "../../src/brief/parse.ts";
import { extend, looseStart, prepend } from "../../web/transcript/blocks.ts";
import { en } from "../../web/words/en/index.ts";
import { zh } from "../../web/words/zh/index.ts";

const chunks = (...parts) =>
  parts.map(([kind, text, ref], index) => ({
    position: index + 1,
    session: "s",
    role: "owner",
    turn: null,
    at: "",
    kind,
    text,
    ref,
  }));

test("neighbours of one kind join up, and each tool call keeps its own output", () => {
  const said = chunks(["text", "a"], ["text", "b"], ["tool", "ls"], ["output", "1"], ["output", "2"], ["tool", "pwd"]);
  expect(extend([], said).map(({ text, output }) => [text, output])).toEqual([
    ["ab", ""],
    ["ls", "12"],
    ["pwd", ""],
  ]);
  expect(looseStart(said.slice(3))).toBe(2);
  expect(looseStart(said.slice(2))).toBe(0);
});

test("output goes under the call that it names, wherever a page ends and however long it is", () => {
  const long = "x".repeat(16_000);
  const said = chunks(
    ["tool", "a", "1"],
    ["tool", "b", "2"],
    ["output", long, "1"],
    ["output", "two", "2"],
    ["text", "Meanwhile."],
    ["output", long, "1"],
    ["output", "end", "1"],
    ["failed", "a", "1"],
    ["tool", "c", "1"],
    ["output", "three", "1"],
  );
  for (let cut = 0; cut <= said.length; cut++) {
    const blocks = prepend(extend([], said.slice(0, cut)), extend([], said.slice(cut)));
    expect(blocks.map(({ text, output, failed }) => text + (failed ? "!" : "") + output).join("")).toBe(
      `a!${long}${long}endbtwoMeanwhile.cthree`,
    );
  }
});

test("long prose is cut between paragraphs, and never inside a code fence", () => {
  const fence = `\`\`\`\n${"code\n\n".repeat(500)}\`\`\`\n\n`;
  expect(extend([], chunks(["text", `${fence}After.`])).map(({ text }) => text)).toEqual([fence, "After."]);
});

test("however text arrives, its blocks are bounded, have keys of their own, and add up to it", () => {
  const piece = fc.tuple(fc.constantFrom("word ", "\n", "\n\nNext", "😀"), fc.integer({ min: 1, max: 2500 }));
  fc.assert(
    fc.property(
      fc.constantFrom("text", "thought", "output"),
      fc.array(piece, { maxLength: 30, size: "max" }),
      (kind, pieces) => {
        const said = chunks(...pieces.map(([text, times]) => [kind, text.repeat(times)]));
        const blocks = said.reduce((sofar, chunk) => extend(sofar, [chunk]), []);
        const texts = blocks.map(({ text, output }) => text + output);
        expect(texts.join("")).toBe(said.map(({ text }) => text).join(""));
        expect(texts.every((text) => text.length < 41_000 && text.isWellFormed())).toBe(true);
        expect(new Set(blocks.map(({ key }) => key)).size).toBe(blocks.length);
      },
    ),
    { numRuns: 30 },
  );
});

test.each([en, zh])("the example brief in $locale has the check that it shows", ({ brief }) => {
  expect(parseBrief(brief.example, "example").goals).toMatchObject([
    { criteria: [{ check: "npm test" }, { check: null }] },
  ]);
});
