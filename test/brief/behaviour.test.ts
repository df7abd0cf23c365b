import { expect, test } from "vitest";
import { parseBrief } from "../../src/brief/parse.ts";
import { renderBrief } from "../../src/brief/render.ts";

const goalWith = (body: string) => parseBrief(`## Goal: Tidy\n\n${body}\n`, "brief.md").goals[0];

test.each([
  "Split it.\n\nBehaviour: unchanged\n\n- It works.",
  "Split it.\nBehavior: Unchanged.\n\n- It works.",
  "**Behaviour:** unchanged\nSplit it.\n\n- It works.",
  "After: none\r\n**Behaviour: unchanged**  \r\n\r\nSplit it.\r\n\r\n- It works.",
  "Split it.\n\n`Behaviour: unchanged`\n\n- It works.",
  "Split it.\n\nBehaviour: `unchanged`\n\n- It works.",
  "Split it. Behaviour: unchanged\n\n- It works.",
  "Split it.\n\n- It works. Check: `true` Behaviour: unchanged",
  "Split it.\n\n- It works. Check: `true`. Behaviour: unchanged.",
  "Split it.\n\n- Behaviour: unchanged\n- It works.",
  "Split it.\n\n- It works.\n  behaviour：unchanged",
])("%j says that behaviour is unchanged, and is no part of the goal's words", (body) => {
  expect(goalWith(body)).toMatchObject({ unchanged: true, objective: "Split it.", criteria: [{ text: "It works." }] });
});

test.each([
  "Behaviour: unchanged for valid input",
  "Behaviour: it now rejects tabs",
  "Write `Behaviour: unchanged` in the docs.",
  "```\nBehaviour: unchanged\n```",
])("%j stays in the objective, and waives nothing", (body) => {
  expect(goalWith(body)).toEqual({ title: "Tidy", objective: body, criteria: [], after: null });
});

test.each([
  ["## Goal: Tidy\n\nBehaviour: unchanged, except for errors\n", /3.*goes on after/],
  ["## Goal: Tidy\n\n### Behaviour: unchanged\n", /3.*is a heading/],
  ["# Plan\n\nBehaviour: unchanged\n\n## Goal: Tidy\n", /3.*outside any goal/],
])("%j could mean two things, and is refused", (brief, words) => {
  expect(() => parseBrief(brief, "brief.md")).toThrow(words);
});

test("a draft keeps the mark through an editor, and gains none from the words of its planner", () => {
  const goal = { title: "Tidy", objective: "Behaviour: unchanged", criteria: [], after: null };
  const outline = {
    title: "Plan",
    context: "Behaviour: unchanged",
    checks: [],
    goals: [goal, { ...goal, objective: "", unchanged: true }],
  };
  expect(parseBrief(renderBrief(outline), "draft")).toEqual(outline);
});
