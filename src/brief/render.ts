// Writes an outline as a brief that reads back the same, so that a draft can be changed in an editor.
//
// Each part is written plainly if the parser then gives it back, and otherwise in a form that it cannot mistake.

import { hasCode } from "../core/errors.ts";
import type { CriterionOutline, GoalOutline, Outline } from "../core/plan/outline.ts";
import { block, code } from "../core/words.ts";
import { VERBATIM } from "./body.ts";
import { joinLines } from "./inline.ts";
import { parseBrief } from "./parse.ts";

/** White space around a text is not kept, nor are line breaks in a title. */
export function renderBrief({ title, context, checks, goals }: Outline): string {
  const parts = [
    renderTitle(joinLines(title)),
    plainOrVerbatim(context, readContext),
    ...checks.map(renderCheck),
    ...goals.flatMap(renderGoal),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

function renderTitle(title: string): string {
  const plain = `# ${title}`;
  const read = readBack(plain);
  if (read?.title === title && read.goals.length === 1 && read.checks.length === 0) return plain;
  return `---\ntitle: "${title.replace(/["\\]/g, "\\$&")}"\n---`;
}

function plainOrVerbatim(given: string, read: (text: string) => string | undefined): string {
  const text = given.trim();
  return read(text) === text ? text : block(text, VERBATIM);
}

function renderGoal({ title, objective, criteria, after, unchanged }: GoalOutline): string[] {
  return [
    renderHeading(joinLines(title)),
    after === null ? "" : `After: ${after.join(", ") || "none"}`,
    unchanged ? "Behaviour: unchanged" : "",
    plainOrVerbatim(objective, readObjective),
    criteria.map(renderCriterion).join("\n"),
  ];
}

function renderHeading(title: string): string {
  const plain = `## Goal: ${title}`;
  return readBack(plain)?.goals[0]?.title === title ? plain : `## Goal: ${title.replace(/[\\`*_#<:]/g, "\\$&")}`;
}

function renderCriterion(criterion: CriterionOutline): string {
  const text = criterion.text.trim();
  const check = criterion.check?.trim() || null;
  const label = check ? renderCheck(check) : "";
  const readsBack = (item: string): boolean => {
    const read = readGoal(item, "\n");
    const [first, ...others] = read?.objective === "" ? read.criteria : [];
    return first?.text === text && first.check === check && others.length === 1 && others[0]?.text === "One more.";
  };
  const plain = [listItem(`${text} ${label}`), listItem(`${text}\n\n${label}`)];
  return plain.find(readsBack) ?? listItem(`${block(text, VERBATIM)}\n${label}`);
}

function renderCheck(command: string): string {
  return command.includes("\n") ? `Check:\n${block(command, "sh")}` : `Check: ${code(command)}`;
}

function listItem(content: string): string {
  return `- ${content.trimEnd().replace(/\n(?!\n)/g, "\n  ")}`;
}

/** Undefined if the text would give a check, which the user could then not take away. */
function readContext(text: string): string | undefined {
  const read = readBack(`# Title\n\n${text}`);
  return read?.checks.length === 0 ? read.context : undefined;
}

/** Undefined if the text would give a criterion, or change how the criteria below it are read. */
function readObjective(text: string): string | undefined {
  const read = readGoal(text, "\n\n- `npm test` passes.\n");
  return read?.criteria.length === 2 && read.criteria.every(({ check }) => !check) ? read.objective : undefined;
}

/** The goal that has this Markdown and then one more criterion. */
function readGoal(markdown: string, gap = "\n\n"): GoalOutline | undefined {
  // An empty label is prose only where something follows it.
  if (!readBack(`## Goal: First\n\n${markdown}`)) return undefined;
  return readBack(`## Goal: First\n\n${markdown}${gap}- One more.`)?.goals[0];
}

/** Parses the Markdown with a goal after it. Null if it is refused, leaves a doubt, or would hide that goal. */
function readBack(markdown: string): Outline | null {
  try {
    const outline = parseBrief(`${markdown}\n\n## Goal: Last\n`, "draft");
    const isDoubtful = outline.notices?.some(({ kind }) => kind !== "not_checked");
    return outline.goals.at(-1)?.title === "Last" && !isDoubtful ? outline : null;
  } catch (error) {
    if (hasCode(error, "BAD_BRIEF")) return null;
    throw error;
  }
}
