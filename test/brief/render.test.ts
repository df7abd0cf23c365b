import fc from "fast-check";
import { expect, test } from "vitest";
import { parseBrief } from "../../src/brief/parse.ts";
import { renderBrief } from "../../src/brief/render.ts";
import type { Outline } from "../../src/core/plan/outline.ts";

test("writes a brief as a person would", () => {
  const brief = `# Loader

Some context.

Check: \`npm test\`

## Goal: Parse

Read the *file*.

- It loads. Check: \`node a.js\`
- Errors are clear.

## Goal: Guide

After: none

- It exists. Check: \`\` test -s \`ls\` \`\`
`;
  expect(renderBrief(parseBrief(brief, "brief.md"))).toBe(brief);
});

const WORDS = [
  "a",
  "Go on",
  " ",
  "*",
  "**",
  "_",
  "`",
  "```",
  "\\",
  "#",
  ":",
  '"',
  "<!--",
  "-->",
  "&amp;",
  "Check: ",
  "é",
];
const LINES = [
  "\n",
  "\n\n",
  "\n- ",
  "\n    ",
  "\n\t",
  "\n> ",
  "\n---\n",
  "\n## Goal: ",
  "\nAfter: ",
  "\n```\n",
  "[x] ",
];

const textOf = (pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((chosen) => chosen.join("").trim());
const title = textOf([...WORDS, "Goal: "]).filter(Boolean);
const markdown = textOf([...WORDS, ...LINES]);
const words = markdown.filter(Boolean);

const goal = fc.record({
  title,
  objective: markdown,
  criteria: fc.array(fc.record({ text: words, check: fc.option(words) }), { maxLength: 3 }),
  after: fc.option(fc.subarray(["G1", "G2", "G3"])),
});
const outline: fc.Arbitrary<Outline> = fc.record({
  title,
  context: markdown,
  checks: fc.uniqueArray(words, { maxLength: 2 }),
  goals: fc
    .array(goal, { maxLength: 4 })
    .map((goals) => goals.map((each, n) => ({ ...each, after: each.after?.filter((id) => id < `G${n + 1}`) ?? null }))),
});

test("any outline reads back the same, whatever Markdown its texts hold", () => {
  fc.assert(
    fc.property(outline, (written) => {
      expect(parseBrief(renderBrief(written), "draft.md")).toEqual(written);
    }),
    { numRuns: Number(process.env.RUNS ?? 300), seed: Number(process.env.SEED ?? 1) },
  );
});

test("a title that looks like a check does not become one", () => {
  const written = { title: "Check: `true`", context: "", checks: [], goals: [] };
  expect(parseBrief(renderBrief(written), "draft.md")).toEqual(written);
});
