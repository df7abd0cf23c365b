// Where the checkouts that `open` makes for the user lie, and which of them a path is in.

import { join, relative, resolve, sep } from "node:path";
import { realPath } from "../system/real-path.ts";

/** What a checkout of the plan as a whole is of, in place of a goal's id. */
export const RESULT = "result";

export function openedFolder(home: string, plan: string): string {
  return resolve(home, "opened", plan);
}

export function openedName(subject: string, commit: string): string {
  return `${subject}-${commit.slice(0, 12)}`;
}

/** Null for a name that is no checkout's. */
export function subjectOf(name: string): string | null {
  return /^(\w+)-[0-9a-f]{12}$/.exec(name)?.[1] ?? null;
}

/** The opened checkout that `path` is in, if any. */
export function openedAt(home: string, path: string): { plan: string; path: string } | null {
  const [plan = "", name = ""] = relative(realPath(resolve(home, "opened")), realPath(path)).split(sep);
  return plan !== ".." && subjectOf(name) ? { plan, path: join(openedFolder(home, plan), name) } : null;
}
