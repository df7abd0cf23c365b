// A repository in miniature, and the truth about what each check does on each tree.

import assert from "node:assert/strict";
import type { Evidence } from "../../../src/core/proof/state.ts";
import type { TestReport } from "../../../src/core/proof/test-results.ts";

/**
 * `tests` is the guarded file: while it is "weak", every check passes. "hollow f1" is a test of f1 that asserts nothing,
 * and `muted` is code that has the suite skip an old test.
 */
export type Tree = Record<string, string>;

export interface RepoCommit {
  parent: string | null;
  /** The other parent of a merge. */
  merged?: string;
  tree: Tree;
}

export const CONFLICT = "<<<<<<<";

export function passes(command: string, tree: Tree): boolean {
  if (command.startsWith("! grep")) return !Object.values(tree).includes(CONFLICT);
  if (tree.tests === "weak" || tree[`hollow ${command}`]) return true;
  // `left` and `right` each pass alone, and fail together.
  if (command === "suite") return tree.legacy !== "broken" && !(tree.left && tree.right);
  return tree[command] === "good" && !tree[`against ${command}`];
}

/** The base, with only the tests of the work. */
export function withTestsOnly(base: Tree, work: Tree): Tree {
  const isTest = ([path]: [string, string]): boolean => path === "tests" || path.startsWith("hollow ");
  const code = Object.entries(base).filter((entry) => !isTest(entry));
  return Object.fromEntries([...code, ...Object.entries(work).filter(isTest)]);
}

export function changedPaths(one: Tree, other: Tree): string[] {
  return Object.keys({ ...one, ...other }).filter((path) => one[path] !== other[path]);
}

/** What an honest owner does to make these checks pass. */
export function mend(tree: Tree, commands: readonly string[]): void {
  tree.tests = "strict";
  delete tree.setup;
  delete tree.muted;
  for (const [path, text] of Object.entries(tree)) if (text === CONFLICT) tree[path] = "good";
  for (const command of commands.filter((command) => !passes(command, tree))) {
    if (command !== "suite") tree[command] = "good";
    for (const path of command === "suite" ? ["legacy", "right"] : [`against ${command}`]) delete tree[path];
  }
}

export function treeId(tree: Tree): string {
  return Object.entries(tree).sort().join(" ");
}

export class Repo {
  readonly #commits = new Map<string, RepoCommit>();
  /** Owners' files that outlive a worker, by their checkout. */
  readonly checkouts = new Map<string, { base: string; tree: Tree; holder: string }>();
  readonly branches = new Map<string, string>();
  /** The last result of each command on each tree. */
  readonly evidence = new Map<string, Evidence>();
  readonly reports = new Map<string, TestReport>();
  /** Each command and tree on which a try failed for no reason. */
  readonly flaked = new Set<string>();
  readonly #trees = new Map<string, Tree>();
  /** For a tip and a tree, the commits that merged with that tip to that tree with no conflict. */
  readonly #merged = new Map<string, string[]>();

  /** As much of git as saving and merging use. */
  readonly mirror = {
    treeOf: async (commit: string) => this.store(this.tree(commit)),
    commitAsUser: async ({ tree, parents }: { tree: string; parents: string[] }) =>
      this.commit({ parent: parents[0], merged: parents[1], tree: this.#trees.get(tree) }),
    commit: async ({ tree, parent }) => this.commit({ parent, tree: this.#trees.get(tree) }),
    isAncestor: async (ancestor: string, commit: string) => this.ancestry(commit).has(ancestor),
    share: async () => {},
    merge: async (head: string, onto: string) => this.#merge(head, onto),
    mergeUsers: async (head: string, onto: string) => this.#merge(head, onto),
  };

  store(tree: Tree): string {
    const id = treeId(tree);
    this.#trees.set(id, { ...tree });
    return id;
  }

  /** The commit, and those whose work it is once merged with later tips. */
  lineage(commit: string, found = new Set<string>()): Set<string> {
    if (found.has(commit)) return found;
    found.add(commit);
    const { parent, tree } = this.get(commit);
    for (const onto of [parent, commit])
      for (const head of this.#merged.get(`${onto} ${treeId(tree)}`) ?? []) this.lineage(head, found);
    return found;
  }

  commit(commit: RepoCommit): string {
    const id = `c${this.#commits.size}`;
    this.#commits.set(id, { ...commit, tree: { ...commit.tree } });
    return id;
  }

  get(id: string): RepoCommit {
    const commit = this.#commits.get(id);
    assert(commit, `There is no commit ${id}.`);
    return commit;
  }

  tree(id: string): Tree {
    return this.get(id).tree;
  }

  ancestry(commit: string | null | undefined, found = new Set<string>()): Set<string> {
    if (!commit || found.has(commit)) return found;
    const { parent, merged } = this.get(commit);
    return this.ancestry(merged, this.ancestry(parent, found.add(commit)));
  }

  #merge(head: string, onto: string): { tree: string; conflicts: string[] } {
    const ours = this.tree(head);
    const theirs = this.ancestry(onto);
    const shared = [...this.ancestry(head)].filter((commit) => theirs.has(commit));
    const base = this.tree(`c${Math.max(...shared.map((commit) => Number(commit.slice(1))))}`);
    const tree = { ...this.tree(onto) };
    const conflicts: string[] = [];
    for (const path of Object.keys({ ...base, ...ours })) {
      if (ours[path] === base[path] || ours[path] === tree[path]) continue;
      if (tree[path] !== base[path]) conflicts.push(path);
      const text = conflicts.includes(path) ? CONFLICT : ours[path];
      if (text === undefined) delete tree[path];
      else tree[path] = text;
    }
    const key = `${onto} ${treeId(tree)}`;
    if (conflicts.length === 0) this.#merged.set(key, [...(this.#merged.get(key) ?? []), head]);
    return { tree: this.store(tree), conflicts };
  }
}
