// What the author of a brief is told about how it was read.

import { goalIdAt, LONGEST_PROMPTED, type Outline, type OutlineNotice } from "../core/plan/outline.ts";
import { code, count, listOf, thousands } from "../core/words.ts";
import type { Body } from "./body.ts";
import { firstLineAsTitle } from "./inline.ts";
import type { Section } from "./sections.ts";
import { purposeOf } from "./shell.ts";
import type { Source } from "./source.ts";
import { firstLineOf } from "./topics.ts";

const MOST_NAMED = 10;
const NAMES_TASK = /\b(?:sub-?)?tasks?\s?#?\d|^\W*(?:T-?|任务\s?|úkol )\d/i;
const BOLD_TASK = /^(?:\*\*|__)task (\d+(?:\.\d+)*)\b.*(?:\*\*|__)\s*$/i;
const FENCED_TASK = /^#{2,6} (task (\d[\d.]{0,9}):.{0,80})/gim;

/** `bodies` are those of `sections`, and `ticked` the titles of the tasks that are left out. */
export function noticesOfReading(
  source: Source,
  sections: Section[],
  bodies: Body[],
  outline: Outline,
  ticked: string[],
): OutlineNotice[] {
  const live = bodies.filter((body, index) => !(body.ticked && sections[index]?.goal));
  const numbers = new Set(sections.map(({ goal }) => goal?.number));
  const strayHeadings = sections
    .flatMap(({ goal, blocks }) =>
      blocks.flatMap((block) => {
        const words = firstLineOf(source, block);
        if (block.kind === "heading") return !goal && NAMES_TASK.test(words) ? words : [];
        const number = block.kind === "paragraph" ? BOLD_TASK.exec(words)?.[1] : undefined;
        return number && !numbers.has(number) ? words : [];
      }),
    )
    .filter((words) => words !== outline.title);
  const fenced = sections
    .flatMap(({ blocks }) => blocks)
    .flatMap((block) => (block.kind === "fence" && !block.language ? [...block.code.matchAll(FENCED_TASK)] : []))
    .filter(([, , number]) => !numbers.has(number));
  const doubts = [
    ...fenced
      .slice(0, MOST_NAMED)
      .map(([, words = ""]) => `${code(words)} is inside a fenced block, so it is no task.`),
    ...strayHeadings
      .slice(0, MOST_NAMED)
      .map((words) => `The heading ${code(words)} is read as context, not as a task.`),
    ...live
      .flatMap(({ doubtful }) => doubtful)
      .slice(0, MOST_NAMED)
      .map(({ value }) => `${code(`After: ${firstLineAsTitle(value)}`)} names no goal, so it is read as prose.`),
    ...(bodies.some(({ hasAcceptance }, index) => hasAcceptance && !sections[index]?.goal)
      ? ["The acceptance criteria of the whole plan are context: agents see them, but they are no goal's criteria."]
      : []),
    ...describeLong("The text outside the goals", outline.context),
    ...outline.goals.flatMap(({ objective }, index) => describeLong(`The objective of ${goalIdAt(index)}`, objective)),
  ];
  return [
    ...describeTicked(ticked).map((text) => ({ kind: "ticked", text }) as const),
    ...describeUntaken(live, outline).map((text) => ({ kind: "not_checked", text }) as const),
    ...doubts.map((text) => ({ kind: "reading", text }) as const),
  ];
}

function describeLong(what: string, text: string): string[] {
  if (text.length <= LONGEST_PROMPTED) return [];
  return [`${what} is over ${thousands(LONGEST_PROMPTED)} characters, so agents get only its start and its end.`];
}

function describeTicked(titles: string[]): string[] {
  if (titles.length === 0) return [];
  const [verb, whose] = titles.length === 1 ? ["is", "its"] : ["are", "their"];
  const named = titles.map((title) => `"${title}"`).join(", ");
  return [`${count(titles.length, "task")} ${verb} not handed out, since all ${whose} boxes are ticked: ${named}.`];
}

/** Those that could have been checks come first. */
function describeUntaken(bodies: Body[], { checks, goals }: Outline): string[] {
  const taken = new Set([...checks, ...goals.flatMap(({ criteria }) => criteria.map(({ check }) => check))]);
  const untaken = [...new Set(bodies.flatMap(({ stated }) => stated.map(({ command }) => command)))].filter(
    (command) => !taken.has(command),
  );
  if (untaken.length === 0) return [];
  const inOrder = ["tests", "asserts", "unknown", "unfit"].flatMap((purpose) =>
    untaken.filter((command) => purposeOf(command) === purpose),
  );
  return [`Commands in the brief that were not taken as checks: ${listOf(inOrder.map(firstLineAsTitle))}.`];
}
