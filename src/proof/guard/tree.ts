// What the guard is given and what it answers. Paths are relative to the repository's root, with `/` between names.

import { posix } from "node:path";

/** The files of one commit. */
export interface Tree {
  paths: Iterable<string> & Pick<ReadonlySet<string>, "has">;
  /** The paths that are symbolic links, each with its target. */
  links: ReadonlyMap<string, string>;
  read(path: string): Promise<string | null>;
}

/** A rename is a deletion and an addition. */
export interface Change {
  path: string;
  kind: "added" | "modified" | "deleted";
}

export interface GuardedFile {
  path: string;
  /** Short, for people: "a test was changed". */
  why: string;
  /** The tests that were removed, altered or skipped, where they can be named. At most 20. */
  tests?: string[];
  /**
   * `original`: put the base's file back, or remove the file if it was added.
   * `content`: a manifest with only its guarded parts put back. Its layout and comments may be lost.
   * `impossible`: the tests share their file with the work.
   */
  restore: { kind: "original" } | { kind: "content"; text: string } | { kind: "impossible" };
}

/** As many as Linux follows. */
const MOST_LINKS = 40;

/** Where a path leads once every link on the way is followed. Null if that is outside the tree. */
export function resolveLinks({ links }: Tree, path: string): string | null {
  const reached: string[] = [];
  const ahead = path.split("/");
  for (let followed = 0; ahead.length > 0 && followed <= MOST_LINKS; ) {
    const name = ahead.shift() ?? "";
    if (name === "" || name === ".") continue;
    if (name === "..") {
      if (reached.pop() === undefined) return null;
      continue;
    }
    const target = links.get([...reached, name].join("/"));
    if (target === undefined) {
      reached.push(name);
      continue;
    }
    if (posix.isAbsolute(target)) return null;
    ahead.unshift(...target.split("/"));
    followed++;
  }
  return reached.join("/");
}

export function wholeFile(path: string, why: string): GuardedFile {
  return { path, why, restore: { kind: "original" } };
}

/** The end of a sentence such as "a test was changed". */
export function changePhrase({ kind }: Change): string {
  return kind === "modified" ? "was changed" : `was ${kind}`;
}
