import fc from "fast-check";
import { expect, test } from "vitest";
import { fitMessage, splitMessage, splitText } from "../../src/discord/rules/split.ts";

const SEED = Number(process.env.SEED ?? 20_000);
const FAMILY = "👨‍👩‍👧‍👦";
const parts = [
  "```",
  "```ts\n",
  "\n```\n",
  "````md\n",
  "`",
  "``",
  "\n",
  "\r\n",
  "\n\n",
  " ",
  "> ",
  "word",
  "é",
  "e\u0301",
  "漢",
  "😀",
  FAMILY,
  "🇨🇿",
];
const part = fc.constantFrom(...parts);
const texts = fc
  .array(
    fc.oneof(
      { weight: 8, arbitrary: part },
      { weight: 2, arbitrary: fc.string({ unit: "grapheme" }) },
      {
        weight: 1,
        arbitrary: fc.tuple(part, fc.integer({ min: 1, max: 700 })).map(([text, times]) => text.repeat(times)),
      },
    ),
    { maxLength: 80, size: "max" },
  )
  .map((all) => all.join(""));
const fences = (text: string) => text.split("```").length - 1;

test("every chunk fits, its fences balance, no character is cut, and the text can be put together again", () => {
  let split = 0;
  fc.assert(
    fc.property(texts, fc.constantFrom(100, 333, 2000), (text, limit) => {
      const pieces = splitText(text, limit);
      if (pieces.length > 1) split++;
      expect(pieces.map((piece) => piece.text).join("")).toBe(text);
      const characters = new Intl.Segmenter().segment(text);
      let at = 0;
      for (const { reopen, text: own, close } of pieces) {
        const chunk = reopen + own + close;
        expect(chunk.length).toBeLessThanOrEqual(limit);
        expect(fences(chunk) % 2).toBe(0);
        expect(chunk.isWellFormed()).toBe(true);
        // Nothing is added but the fences of a block that is open there.
        expect(reopen).toMatch(fences(text.slice(0, at)) % 2 ? /^```\S*\n$/ : /^$/);
        const character = characters.containing(at);
        if (character.segment.length < 40) expect(character.index).toBe(at);
        at += own.length;
        expect(close).toMatch(fences(text.slice(0, at)) % 2 ? /^\n?```$/ : /^$/);
      }
    }),
    { seed: SEED, numRuns: 500 },
  );
  expect(split).toBeGreaterThan(250);
});

test("lines that fit are never cut, and each chunk of a block has its language", () => {
  const lines = fc.array(fc.stringMatching(/^[a-z][a-z ]{0,120}$/, { size: "max" }), {
    minLength: 1,
    maxLength: 150,
    size: "max",
  });
  fc.assert(
    fc.property(lines, fc.constantFrom("ts", "c++", "objective-c", ""), (body, language) => {
      const chunks = splitMessage(`\`\`\`${language}\n${body.join("\n")}\n\`\`\``).map((chunk) => chunk.split("\n"));
      for (const chunk of chunks) expect([chunk[0], chunk.at(-1)]).toEqual([`\`\`\`${language}`, "```"]);
      expect(chunks.flatMap((chunk) => chunk.slice(1, -1))).toEqual(body);
    }),
    { seed: SEED, numRuns: 300 },
  );
});

test("2,000 characters are one message, and one more makes two", () => {
  expect(splitMessage("x".repeat(2000))).toEqual(["x".repeat(2000)]);
  expect(splitMessage("x".repeat(2001))).toEqual(["x".repeat(2000), "x"]);
  expect(splitMessage(`${"x".repeat(1995)}${FAMILY}`)).toEqual(["x".repeat(1995), FAMILY]);
  expect(splitMessage(`a${"\n".repeat(5000)}b`).map((chunk) => chunk.trim())).toEqual(["a", "b"]);
});

test("a text that is cut to one message says so, outside its block", () => {
  expect(fitMessage("short")).toBe("short");
  expect(fitMessage(`Title\n${"word ".repeat(1000)}`)).toMatch(/^Title\n(word ){390,}word\n…$/);
  expect(fitMessage(`\`\`\`sh\n${"line\n".repeat(1000)}\`\`\``)).toMatch(/^```sh\n(line\n){390,397}```\n…$/);
});
