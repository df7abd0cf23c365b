// What every rule of the guard may look at, and the shape of a rule.

import type { Census } from "./conventions.ts";
import type { Reach } from "./reach.ts";
import type { Tool } from "./tools.ts";
import type { Change, GuardedFile, Tree } from "./tree.ts";

export interface Context {
  before: Tree;
  after: Tree;
  /** What the checks run on the base. */
  reach: Reach;
  /** Where the base has tests and code. */
  census: Census;
}

/** Null when this rule has nothing against the change. Reads a file only if its path calls for that. */
export type Rule = (change: Change, context: Context) => GuardedFile | null | Promise<GuardedFile | null>;

/** Both versions of a file. One that does not exist is empty. */
export async function readBoth({ path, kind }: Change, { before, after }: Context): Promise<[string, string]> {
  return [
    (kind === "added" ? null : await before.read(path)) ?? "",
    (kind === "deleted" ? null : await after.read(path)) ?? "",
  ];
}

/** Whether a tool's settings for `folder` bear on what the base is checked for. A first test may bring its own. */
export function settingsMatter(tool: Tool, folder: string, areNew: boolean, { reach, census }: Context): boolean {
  if (tool.kind === "test runner") return !areNew || census.hasTests(tool.language, folder);
  return reach.programs.has(tool.name) && (!areNew || census.hasCode(tool.language, folder));
}
