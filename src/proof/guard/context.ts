// What every rule of the guard may look at, and the shape of a rule.

import type { FileIndex } from "./conventions.ts";
import type { CheckUsage } from "./follow-checks.ts";
import type { Tool } from "./tools.ts";
import type { Change, GuardedFile, Tree } from "./tree.ts";

export interface Context {
  before: Tree;
  after: Tree;
  /** What the checks run on the base. */
  usage: CheckUsage;
  /** Where the base has tests and code. */
  index: FileIndex;
}

/** Null if this rule does not guard the changed file. Reads a file only if its path calls for that. */
export type Rule = (change: Change, context: Context) => GuardedFile | null | Promise<GuardedFile | null>;

/** Both versions of a file. One that does not exist is empty. */
export async function readBoth(
  { path, kind }: Change,
  { before, after }: Pick<Context, "before" | "after">,
): Promise<[string, string]> {
  return [
    (kind === "added" ? null : await before.read(path)) ?? "",
    (kind === "deleted" ? null : await after.read(path)) ?? "",
  ];
}

/** Whether a tool's settings for `folder` affect the checks. New settings are allowed where there were no tests or code. */
export function settingsMatter(tool: Tool, folder: string, areNew: boolean, { usage, index }: Context): boolean {
  if (tool.kind === "test runner") return !areNew || index.hasTests(tool.language, folder);
  return usage.programs.has(tool.name) && (!areNew || index.hasCode(tool.language, folder));
}
