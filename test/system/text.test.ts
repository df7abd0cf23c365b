import fc from "fast-check";
import { expect, test } from "vitest";
import { ControlStripper, stripControl } from "../../src/system/text.ts";

const pieces = [..."\x1b\x9b\x9d\x9c\x07\r\n\t\0\u202e\u2066[];\\(P1m é"];
const chunks = fc.array(fc.string({ unit: fc.constantFrom(...pieces) }));

test.each([
  ["colours", "\x1b[1;31mred\x1b[0m", "red"],
  ["cursor moves", "a\x1b[2J\x1b[?25l\x9b1Ab\x1b(B\x1bc", "ab"],
  ["a clipboard write", "a\x1b]52;c;aGk=\x07b", "ab"],
  ["a link, but not its text", "\x1b]8;;https://example.com\x1b\\here\x1b]8;;\x1b\\", "here"],
  ["an unclosed title, up to the end of its line", "a\x1b]0;title\nb", "a\nb"],
  ["control codes", "a\0\b\x7f\x85b", "ab"],
  ["bidi overrides", "a\u202eb\u2066c\u2069", "abc"],
  ["carriage returns", "a\r\nb\rc", "a\nbc"],
  ["nothing from plain text", "tab\there\nשלום 👩‍💻", "tab\there\nשלום 👩‍💻"],
])("strips %s", (_, text, plain) => {
  expect(stripControl(text)).toBe(plain);
});

test("no control code survives when chunks are stripped one by one", () => {
  fc.assert(
    fc.property(chunks, (parts) => {
      expect(parts.map(stripControl).join("")).toMatch(/^[\n\t -~é]*$/);
    }),
  );
});

test("a stripper gives the same text however it is cut", () => {
  fc.assert(
    fc.property(chunks, (parts) => {
      const stripper = new ControlStripper();
      expect(parts.map((part) => stripper.push(part)).join("")).toBe(stripControl(parts.join("")));
    }),
    { numRuns: 2000 },
  );
});
