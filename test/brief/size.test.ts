// Long briefs that people write are read, and none makes the Markdown parser take a long list at once.

import { expect, test } from "vitest";
import { parseBrief } from "../../src/brief/parse.ts";

test("a pasted list of 26,000 lines is read, whatever is nested after it", () => {
  const objective = `\`\`\`yaml\n${"- name\n".repeat(26_000)}\`\`\``;
  const { goals } = parseBrief(`## Goal: One\n${objective}\n${"- ".repeat(20)}It loads.\n## Goal: Two`, "brief.md");
  expect(goals.map(({ title }) => title)).toEqual(["One", "Two"]);
  expect(goals[0].objective).toBe(objective);
});

test.each([
  ["a paragraph that begins like a fence", `\`\`\`${"x".repeat(300)}\`\n${"a\n".repeat(300)}`],
  ["a fence that ends in spaces", `\`\`\`\na\n\`\`\`${" ".repeat(300)}${"\n".repeat(300)}`],
  ["a comment that ends within a long line", `<!--\n-->${"x".repeat(300)}${"\n".repeat(300)}`],
  ["HTML that ends with its window", `<div>\n${"a\n".repeat(198)}\n`],
])("the list after %s is parsed a window at a time", (_, before) => {
  // In one window with its deep last item, this list would be too much work.
  const list = `${"- a\n".repeat(5400)}${"- ".repeat(98)}a`;
  expect(parseBrief(`${before}${list}\n## Goal: One`, "brief.md").goals).toMatchObject([{ title: "One" }]);
});
