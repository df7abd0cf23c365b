// Turns the `After:` labels of a brief into the ids of the goals that must land first.

import { distance } from "fastest-levenshtein";
import { findCycle, goalIdAt, withDependencies } from "../core/plan/outline.ts";
import { firstLineAsTitle } from "./inline.ts";
import type { Label } from "./labels.ts";
import type { GoalHeading } from "./sections.ts";
import type { Source } from "./source.ts";

export interface WrittenGoal {
  heading: GoalHeading;
  after: Label[];
}

/** Maps each name that `After:` may use to the ids it could mean. A word such as "none" maps to no ids. */
export type OrderTest = (value: string, heading: GoalHeading, answersBefore: boolean) => boolean;

type Names = Map<string, string[]>;

const SEPARATOR = /([,;&]|\band\b|(?<=\bG\d{1,3}) (?=G\d))/i;
/** The most separators that a title may hold and still be found among other names. */
const MOST_SEPARATORS = 8;
const LONGEST_COMPARED = 200;

/** The `after` of each goal. */
export function readOrder(source: Source, goals: WrittenGoal[]): (string[] | null)[] {
  const names = namesOf(goals.map(({ heading }) => heading));
  const order = goals.map(({ after }) => ({
    after: after.length === 0 ? null : [...new Set(after.flatMap((label) => resolve(source, label, names)))],
  }));
  const cycle = findCycle(withDependencies(order));
  if (cycle) {
    const label = goals.find(({ after }, index) => after.length > 0 && cycle.includes(goalIdAt(index)))?.after[0];
    throw source.refusal(
      label?.start ?? 0,
      `these goals wait for each other: ${cycle.join(" after ")}. Change an After line; a goal without one comes ` +
        'after the goal above it, unless it says "After: none".',
    );
  }
  return order.map(({ after }) => after);
}

/**
 * Gives the test of whether the words after an `After:` are meant to name goals, rightly or not. They are prose if
 * they are like no goal's name and, under a `Goal` heading, also read as a sentence. Below a `Before:`, they
 * must be the very names of goals.
 */
export function orderTest(headings: GoalHeading[]): OrderTest {
  const names = namesOf(headings);
  const titles = headings.map(({ title }) => normalize(title).slice(0, LONGEST_COMPARED));
  return (value, { isTask }, answersBefore) => {
    const words = normalize(value.slice(0, LONGEST_COMPARED));
    const parts = splitNames(value, names).map(normalize);
    const isName = (part: string): boolean => names.has(part) || /^(?:g|goal |task )?\d+$/.test(part);
    if (answersBefore) return parts.length > 0 && parts.every((part) => /\p{L}/u.test(part) && names.get(part)?.length);
    if (parts.every(isName) || parts.some((part) => isName(part) && /\p{L}/u.test(part))) return true;
    if (titles.some((title) => distance(title, words) <= title.length / 4)) return true;
    return !isTask && !/^\P{Lu}|[.!`]|(?: \S+){5}/u.test(value.slice(0, LONGEST_COMPARED));
  };
}

function namesOf(goals: GoalHeading[]): Names {
  const names: Names = new Map();
  const numbered = goals.some((heading) => heading.number !== null);
  for (const [index, heading] of goals.entries()) {
    const number = numbered ? heading.number : index + 1;
    const numbers = number === null ? [] : [`${number}`, `goal ${number}`, `task ${number}`];
    const spellings = [heading.title, ...numbers, ...["goal", ...numbers].map((label) => `${label}: ${heading.title}`)];
    for (const name of new Set(spellings.map(normalize)))
      names.set(name, [...(names.get(name) ?? []), goalIdAt(index)]);
  }
  // Ids and "none" mean the same whatever the goals are called.
  for (const index of goals.keys()) names.set(normalize(goalIdAt(index)), [goalIdAt(index)]);
  names.delete("");
  return names.set("none", []);
}

function normalize(name: string): string {
  const words = name
    .normalize()
    .toLowerCase()
    .replace(/[*_`"'“”‘’#\\]/g, "");
  return words.replace(/\s+/g, " ").trim().replace(/\.$/, "");
}

function resolve(source: Source, { value, start }: Label, names: Names): string[] {
  const refuse = (message: string): never => {
    throw source.refusal(start, message);
  };
  const written = splitNames(value, names);
  if (written.length === 0) refuse('"After:" names no goal. Write ids such as G1, titles, or "none" on the same line.');
  return written.flatMap((name) => {
    const ids =
      names.get(normalize(name)) ??
      refuse(
        `"After:" names "${firstLineAsTitle(name)}", which is no goal. Use an id such as G1, a goal's title, or "none".`,
      );
    if (ids.length > 1)
      refuse(`"${firstLineAsTitle(name)}" could be ${ids.join(" or ")}. Use the id of the one you mean.`);
    if (ids.length === 0 && written.length > 1) refuse('"After:" has both "none" and a goal. Keep one of them.');
    return ids;
  });
}

/** Splits at commas and "and", except where they are part of a title. The longest title wins. */
function splitNames(value: string, names: Names): string[] {
  if (names.has(normalize(value))) return [value];
  const pieces = value.split(SEPARATOR); // names and separators by turns
  const found: string[] = [];
  for (let from = 0; from < pieces.length; ) {
    const name = (count: number): string => pieces.slice(from, from + count).join("");
    let count = 2 * MOST_SEPARATORS + 1;
    while (count > 1 && !names.has(normalize(name(count)))) count -= 2;
    if (normalize(name(count))) found.push(name(count));
    from += count + 1;
  }
  return found;
}
