// What can be asked of the mirror: our bare copy of the user's repository, which holds every snapshot and landed commit.

import type { Repository } from "../core/plan/state.ts";
import type { CommitInput } from "./commit.ts";
import type { Git } from "./git.ts";
import type { Origin } from "./origin.ts";
import type { Move, Published } from "./publish.ts";
import type { Author } from "./repository/read.ts";
import type { UserSettings } from "./repository/user-settings.ts";
import type { Change, DiffOptions, Merge, Tree, TreeEdit } from "./trees.ts";

export interface NewCommit {
  tree: string;
  parent: string;
  message: string;
  author: Author;
  ref: string;
}

/** Commits are full ids. A `ref` is a name below `refs/steadyhand/`, and cannot also be the folder of another. */
export interface Mirror {
  readonly path: string;
  readonly repo: Repository;
  readonly holder: string;
  readonly git: Git;
  /** Null unless the repository is shared between machines. */
  readonly origin: Origin | null;
  /** Those of the user's checkout or, with a path, of that submodule in it. They are read once. */
  userSettings(submodule?: string): Promise<UserSettings>;
  /** Brings in whichever of these commits another machine made. */
  obtain(commits: readonly string[]): Promise<void>;
  /** Lets other machines have a commit. Call it before the store names that commit. */
  share(commit: string, ref: string): Promise<void>;
  /** The same for several commits, and for all that lies between them and `base`. */
  shareAll(refs: readonly { commit: string; ref: string }[], base: string | null): Promise<void>;
  /** The branches where the plan's is kept: at the origin, or with none in the user's repository. All, or those named. */
  branches(names?: string[]): Promise<Map<string, string>>;
  /**
   * Makes the mirror if need be, and brings a commit of the user's into it, with their ignore rules and attributes.
   * From a partial clone it comes without its history, unless that is asked for.
   */
  adopt(commit: string, ref: string, options?: { withHistory: boolean }): Promise<void>;
  /** Also true if the two are the same. */
  isAncestor(ancestor: string, commit: string): Promise<boolean>;
  treeOf(commit: string): Promise<string>;
  /** For a commit that only steadyhand uses. */
  commit(input: NewCommit): Promise<string>;
  /** Signed, if the user's git signs. Rejects with SIGNING_FAILED. */
  commitAsUser(input: CommitInput, ref: string): Promise<string>;
  keep(commit: string, ref: string): Promise<void>;
  /** A renamed file is one deleted and one added. */
  changes(from: string, to: string): Promise<Change[]>;
  tree(commit: string): Promise<Tree>;
  diff(from: string, to: string, options?: DiffOptions): Promise<string>;
  /** Returns the edited tree. */
  editTree(commit: string, edits: TreeEdit[]): Promise<string>;
  merge(commit: string, onto: string): Promise<Merge>;
  /** Merges a commit of the user's, which may have some of `onto`'s work as a squashed or rebased copy. */
  mergeUsers(commit: string, onto: string): Promise<Merge>;
  /**
   * Creates or moves one of those branches, never backwards. `ours` is the base and every landed commit,
   * in order, or empty if we have not created the branch yet. A branch at any other commit is "foreign".
   */
  publish(branch: string, commit: string, ours: string[], more?: Pick<Move, "at" | "confirm">): Promise<Published>;
}
