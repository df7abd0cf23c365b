// Reads a brief into an outline.

import type { Outline } from "../core/plan/outline.ts";
import { refuseMisplacedUnchanged } from "./behaviour.ts";
import { readBlocks } from "./blocks.ts";
import { readBody } from "./body.ts";
import { readFrontMatter } from "./front-matter.ts";
import { firstLineAsTitle, joinLines, maskNonWords, titleOf } from "./inline.ts";
import { readOrder } from "./order.ts";
import { readSections } from "./sections.ts";
import { Source } from "./source.ts";

/**
 * A brief with no goal heading gives no goals. `context` and each `objective` are the Markdown as it was written,
 * less what went elsewhere in the outline: the title, criteria and labels. Throws BAD_BRIEF, naming `name` and a line.
 */
export function parseBrief(text: string, name: string): Outline {
  const source = new Source(text.replace(/^\ufeff+/, "").replace(/\r\n?/g, "\n"), name);
  const matter = readFrontMatter(source);
  const sections = readSections(source, readBlocks(source, matter.end));

  const heading = sections[0]?.blocks.find((block) => block.kind === "heading");
  const headline = heading ? titleOf(source.slice(heading.words)) : "";
  const titleBlock = !matter.title || matter.title === headline ? heading : undefined;

  const bodies = sections.map((section) => ({ heading: section.goal, ...readBody(source, section, titleBlock) }));
  const outside = bodies.filter((body) => !body.heading);
  const goals = bodies.flatMap(({ heading, ...body }) => (heading ? { heading, ...body } : []));
  if (goals.length > 0) refuseMisplacedUnchanged(source, sections);
  const order = readOrder(source, goals);
  const context = outside.flatMap(({ markdown }) => markdown || []).join("\n\n");
  const checks = new Set(outside.flatMap(({ criteria }) => criteria.flatMap(({ check }) => check ?? [])));

  const title = matter.title || headline || goals[0]?.heading.title || firstLine(context);
  if (!title && !context && goals.length === 0) {
    throw source.refusal(0, "the brief does not say what to do. Describe the work, or add a heading: ## Goal: Title");
  }
  return {
    title: title || "Untitled",
    context,
    checks: [...checks],
    goals: goals.map(({ heading, markdown, criteria, unchanged }, index) => ({
      title: heading.title || firstLineAsTitle(joinLines(markdown)) || `Goal ${index + 1}`,
      objective: markdown,
      criteria,
      after: order[index] ?? null,
      ...(unchanged && { unchanged }),
    })),
  };
}

/** The first line that has words, as a title. */
function firstLine(markdown: string): string {
  const firstWord = maskNonWords(markdown).search(/[\p{L}\p{N}\ue000]/u);
  const [line = ""] = markdown.slice(markdown.lastIndexOf("\n", firstWord) + 1).split("\n", 1);
  return firstLineAsTitle(titleOf(line.replace(/^\s*(?:[-+*>]|\d+[.)])\s+(?:\[[ xX]\]\s+)?/, "")));
}
