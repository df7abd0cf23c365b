// Reads a brief into an outline.

import { type GoalOutline, goalIdAt, type Outline, withDependencies } from "../core/plan/outline.ts";
import { bullets, paragraphs } from "../core/words.ts";
import { refuseMisplacedUnchanged } from "./behaviour.ts";
import { readBlocks } from "./blocks.ts";
import { readBody } from "./body.ts";
import { readFrontMatter } from "./front-matter.ts";
import { firstLineAsTitle, joinLines, maskNonWords, titleOf } from "./inline.ts";
import { noticesOfReading } from "./notices.ts";
import { orderTest, readOrder } from "./order.ts";
import { readSections } from "./sections.ts";
import { Source } from "./source.ts";

/**
 * A brief with no goal heading gives no goals. `context` and each `objective` are the Markdown as it was written,
 * less what went elsewhere in the outline: the title, criteria and labels. Throws BAD_BRIEF, naming `name` and a line.
 */
export function parseBrief(text: string, name: string, root: string | null = null): Outline {
  const source = new Source(text.replace(/^\ufeff+/, "").replace(/\r\n?/g, "\n"), name, root);
  const matter = readFrontMatter(source);
  const sections = readSections(source, readBlocks(source, matter.end));

  const heading = sections[0]?.blocks.find((block) => block.kind === "heading");
  const headline = heading ? titleOf(source.slice(heading.words)) : "";
  const titleBlock = !matter.title || matter.title === headline ? heading : undefined;

  const headings = sections.flatMap(({ goal }) => goal ?? []);
  const rules = {
    lenient: headings.length === 0 || headings.some(({ isTask }) => isTask),
    namesGoals: orderTest(headings),
    isWhole: headings.length === 1 && headings[0]?.depth === 1,
    omitted: titleBlock,
  };
  const bodies = sections.map((section) => ({ heading: section.goal, ...readBody(source, section, rules) }));
  const outside = bodies.filter((body) => !body.heading);
  const written = bodies.flatMap(({ heading, ...body }) => (heading ? { heading, ...body } : []));
  if (written.length > 0) refuseMisplacedUnchanged(source, sections);
  const order = readOrder(source, written);
  const context = outside.flatMap(({ markdown }) => markdown || []).join("\n\n");

  const title = matter.title || headline || written[0]?.heading.title || firstLine(context);
  if (!title && !context && written.length === 0) {
    throw source.refusal(0, "the brief does not say what to do. Describe the work, or add a heading: ## Goal: Title");
  }
  const all = written.map(({ heading, markdown, criteria, unchanged, ticked }, index) => ({
    ticked,
    title: heading.title || firstLineAsTitle(joinLines(markdown)) || `Goal ${index + 1}`,
    objective: paragraphs(heading.qualifier && `Its heading says: ${heading.qualifier}.`, markdown),
    criteria,
    after: order[index] ?? null,
    ...(unchanged && { unchanged }),
  }));
  const goals = withoutTicked(all);
  const done = all.filter(({ ticked }) => ticked).map((goal) => goal.title);
  if (goals.length === 0 && done.length > 0) {
    throw source.refusal(0, "every box of every task is ticked, so nothing is left to do. Untick what is not done.");
  }
  // The planner reads a brief without goals, and picks among the commands that it only mentions. A section of commands
  // is its author's whole list.
  const around = outside.flatMap((body) => body.stated);
  const listed = around.filter(({ topic }) => topic === "commands");
  const stated = [
    ...(goals.length === 0 || listed.some(({ isCheck }) => isCheck) ? listed : around),
    ...written.flatMap((body) => body.stated.filter(({ topic }) => rules.isWhole && topic === "commands")),
  ];
  const checks = new Set([
    ...outside.flatMap(({ criteria }) => criteria.flatMap(({ check }) => check ?? [])),
    ...stated.flatMap(({ command, isCheck }) => (isCheck ? command : [])),
  ]);
  const outline = {
    title: title || "Untitled",
    context: paragraphs(context, done.length > 0 && `Done already:\n\n${bullets(done.map((each) => `[x] ${each}`))}`),
    checks: [...checks],
    goals,
  };
  const notices = goals.length > 0 ? noticesOfReading(source, sections, bodies, outline, done) : [];
  return { ...outline, ...(notices.length > 0 && { notices }) };
}

/** The goals that are left get new ids. One that came after a ticked task comes after what that came after. */
function withoutTicked(all: (GoalOutline & { ticked: boolean })[]): GoalOutline[] {
  const links = withDependencies(all);
  const left = links.filter((_, index) => !all[index]?.ticked);
  const standIns = new Map(left.map(({ id }, index) => [id, [goalIdAt(index)]]));
  const renamed = (ids: string[]): string[] => [...new Set(ids.flatMap(standInsOf))];
  function standInsOf(id: string): string[] {
    if (!standIns.has(id)) standIns.set(id, renamed(links.find((link) => link.id === id)?.after ?? []));
    return standIns.get(id) ?? [];
  }
  return all.flatMap(({ ticked, ...goal }, index) => {
    if (ticked) return [];
    const after = renamed(links[index]?.after ?? []);
    const above = left.findIndex(({ id }) => id === goalIdAt(index)) - 1;
    const follows = goal.after === null && after.join() === (above < 0 ? "" : goalIdAt(above));
    return { ...goal, after: follows ? null : after };
  });
}

/** The first line that has words, as a title. */
function firstLine(markdown: string): string {
  const firstWord = maskNonWords(markdown).search(/[\p{L}\p{N}\ue000]/u);
  const [line = ""] = markdown.slice(markdown.lastIndexOf("\n", firstWord) + 1).split("\n", 1);
  return firstLineAsTitle(titleOf(line.replace(/^\s*(?:[-+*>]|\d+[.)])\s+(?:\[[ xX]\]\s+)?/, "")));
}
