// What the guard is given and what it answers. Paths are relative to the repository's root, with `/` between names.

/** The files of one commit. */
export interface Tree {
  paths: ReadonlySet<string>;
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
  /**
   * `original`: put the base's file back, or remove the file if it was added.
   * `content`: a manifest with only its guarded parts put back. Its layout and comments may be lost.
   * `impossible`: the tests share their file with the work.
   */
  restore: { kind: "original" } | { kind: "content"; text: string } | { kind: "impossible" };
}

export function wholeFile(path: string, why: string): GuardedFile {
  return { path, why, restore: { kind: "original" } };
}

/** The end of a sentence such as "a test was changed". */
export function changePhrase({ kind }: Change): string {
  return kind === "modified" ? "was changed" : `was ${kind}`;
}
