// Which blocks of a goal are its criteria. The others are its objective.

import type { Block } from "./blocks.ts";
import type { Source } from "./source.ts";
import { firstLineOf, isStep, labelOf, type Topic, topicOf } from "./topics.ts";

/** A "group" holds criteria behind or below a label. A "title" is the heading or label above a list of them. */
export type Role = "criterion" | "group" | "title";

const FIELD =
  /^(?:what|why|how|where|implement|action|pattern|mirror|imports|gotcha|validate|verify|run|commands?|commit|expected|size|labels|complexity|estimate|effort|priority|status|owner|assignee|phase|type|blocked by|blocks)$/i;
const FILE_ACTION = /^(?:create|modify|update|edit|delete|remove|move|rename|read|inspect|test|tests)$/i;

/** Where a task's author has marked acceptance criteria, no other list holds any. An item with a `Check:` is always one. */
export function findCriteria(
  source: Source,
  blocks: Block[],
  topics: Map<Block, Topic>,
  isTask: boolean,
  hasCheck: (block: Block) => boolean,
): Map<Block, Role> {
  const roles = findAcceptance(source, blocks, topics);
  const isMarked = isTask && roles.size > 0;
  let amongSteps = false;
  for (const block of blocks) {
    // In a goal's list, a step does not make steps of the items below it.
    const followsStep: boolean = amongSteps && !isTask && !isStep(source, block);
    amongSteps = block.kind === "item" && (amongSteps || isStep(source, block));
    if (block.kind !== "item" || roles.has(block)) continue;
    const topic = followsStep ? undefined : topics.get(block);
    if (hasCheck(block) || (!isMarked && !isObjective(source, block, topic, isTask))) roles.set(block, "criterion");
  }
  return roles;
}

function findAcceptance(source: Source, blocks: Block[], topics: Map<Block, Topic>): Map<Block, Role> {
  const roles = new Map<Block, Role>();
  const hasList = blocks.some((block) => block.kind === "item" && topics.get(block) === "acceptance");
  for (const block of blocks) {
    const line = firstLineOf(source, block);
    const label = block.kind === "item" || block.kind === "paragraph" ? labelOf(line) : null;
    const isLabelled = label !== null && topicOf(label.name) === "acceptance";
    const isBare = isLabelled && block.kind === "paragraph" && source.slice(block).trim().length <= label.length;
    if (isBare || (block.kind === "heading" && topicOf(line) === "acceptance")) roles.set(block, "title");
    else if (isLabelled) roles.set(block, "group");
    else if (topics.get(block) !== "acceptance") continue;
    else if (block.kind === "item") roles.set(block, "criterion");
    else if (block.kind === "paragraph" && !hasList) roles.set(block, "group");
  }
  // A title stays above criteria that are no list, such as a table of examples in a fence.
  return [...roles.values()].some((role) => role !== "title") ? roles : new Map();
}

function isObjective(source: Source, item: Block, topic: Topic | undefined, isTask: boolean): boolean {
  if (topic === "steps" || topic === "files" || topic === "details" || topic === "commands") return true;
  if (!isTask) return false;
  const line = firstLineOf(source, item);
  const label = labelOf(line);
  if (topic === "background" || !label) return topic === "background";
  const isFileList = FILE_ACTION.test(label.name) && /^(?:`|\S*[./]\w)/.test(line.slice(label.length));
  return (
    isFileList ||
    FIELD.test(label.name) ||
    /^\*\*[A-Z]{4}[A-Z ]*\*\*:/.test(line) ||
    ["steps", "files", "details", "background"].includes(topicOf(label.name) ?? "")
  );
}
