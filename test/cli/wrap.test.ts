import fc from "fast-check";
import { expect, test } from "vitest";
import { shorten, widthOf, wrap } from "../../src/cli/wrap.ts";

test("a line breaks between words, and a command moves whole under its text", () => {
  expect(wrap("12:00:00 G1  The check `node --test a.js` passed on it.", 36).split("\n")).toEqual([
    "12:00:00 G1  The check",
    "             `node --test a.js`",
    "             passed on it.",
  ]);
  expect(wrap("> one two three", 10)).toBe("> one two\n> three");
  expect(wrap("- Run `one two three four`", 12)).toBe("- Run `one\n  two three\n  four`");
});

test("colours take no room, and Chinese takes two columns", () => {
  expect(wrap("\x1b[32mone two\x1b[39m three", 7)).toBe("\x1b[32mone two\x1b[39m\nthree");
  expect(wrap("一二三四五六", 8)).toBe("一二三四\n五六");
});

test("a fenced block and a table stay as they are", () => {
  const text = "```sh\none two three\n```\n| one | two | three |";
  expect(wrap(`${text}\none two three`, 8)).toBe(`${text}\none two\nthree`);
});

test("no word is lost or split, and no line is too wide", () => {
  const words = fc.array(fc.constantFrom("a", "longer-word", "`npm run lint`", "`", "✓"), { minLength: 1 });
  fc.assert(
    fc.property(words, fc.integer({ min: 20, max: 60 }), (parts, width) => {
      const wrapped = wrap(parts.join(" "), width);
      expect(wrapped.split(/\s+/)).toEqual(parts.join(" ").split(" "));
      expect(Math.max(...wrapped.split("\n").map((line) => widthOf(line)))).toBeLessThanOrEqual(width);
    }),
    { seed: 1 },
  );
});

test("a row is cut after a word", () => {
  expect([shorten("Read quoted fields", 15), shorten("Read", 4)]).toEqual(["Read quoted…", "Read"]);
});
