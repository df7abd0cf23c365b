// Briefs of the largest size. A step whose time grew with the square of the input would take an hour on these.

import { expect, test } from "vitest";
import { parseBrief } from "../../src/brief/parse.ts";

const megabyteOf = (unit) => unit.repeat(1_000_000 / unit.length);
const parse = (text) => parseBrief(`## Goal: One\n${text}\n\n## Goal: Two`, "brief.md");

test.each([
  ["a pasted diff", `\`\`\`\n${megabyteOf("+ a,1\n- a,2\n")}\`\`\``],
  ["one-letter lines", `${megabyteOf("a\n")}a`],
  ["blank lines", `a${megabyteOf("\n")}a`],
  ["quotes that run on", `${megabyteOf(`> a\n${"b\n".repeat(990)}\n`)}a`],
  ["spaces", `a${megabyteOf(" ")}a`],
  ["a tag that is never closed", `<a${megabyteOf(" b=c")}`],
  ["comments that are never closed", `a${megabyteOf(" <!--\na")}`],
])("a megabyte of %s is read", (_, objective) => {
  const { goals } = parse(objective);
  expect(goals.map(({ title }) => title)).toEqual(["One", "Two"]);
  expect(goals[0].objective === objective).toBe(true);
});

test("a list of 80,000 items is read, and so are lists 99 deep", () => {
  const { criteria } = parse(`${"- a\n".repeat(80_000)}${`${"- ".repeat(99)}Check: \`true\`\n`.repeat(400)}`).goals[0];
  expect([criteria.length, criteria.at(-1).check]).toEqual([80_400, "true"]);
});

test.each([
  ["one deep line", `${"> - ".repeat(50)}a`, ":2: this line is nested 100"],
  [
    "a deep list",
    Array.from({ length: 100 }, (_, at) => `${"  ".repeat(at)}- a`).join("\n"),
    ":101: this line is nested",
  ],
  ["one long item", `- b\n${"  c\n".repeat(1000)}`, ":2: this list item or quote is over 1000 lines"],
  ["a run of backticks", `a\n${megabyteOf("`")}a\``, ":3: this line has over 1000 backticks in a row"],
  ["a run of spaces in a heading", `### a${megabyteOf(" ")}a`, ":2: this heading has over 1000 spaces in a row"],
])("%s is refused", (_, text, words) => {
  expect(() => parse(text)).toThrow(words);
});
