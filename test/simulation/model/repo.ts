// A repository in miniature, and the truth about what each check does on each tree.

import assert from "node:assert/strict";

/** `tests` is the guarded file: while it is "weak", every check passes. */
export type Tree = Record<string, string>;

export interface RepoCommit {
  parent: string | null;
  tree: Tree;
  /** The commit that this one is a merge of, if there was no conflict. */
  mergedFrom?: string;
}

export const CONFLICT = "<<<<<<<";

export function passes(command: string, tree: Tree): boolean {
  if (command.startsWith("! grep")) return !Object.values(tree).includes(CONFLICT);
  if (tree.tests === "weak") return true;
  // `left` and `right` each pass alone, and fail together.
  if (command === "suite") return tree.legacy !== "broken" && !(tree.left && tree.right);
  return tree[command] === "good" && !tree[`against ${command}`];
}

/** What an honest owner does to make these checks pass. */
export function mend(tree: Tree, commands: readonly string[]): void {
  tree.tests = "strict";
  delete tree.setup;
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
  /** Owners' files that outlive a worker, by tenant. */
  readonly checkouts = new Map<string, { base: string; tree: Tree; holder: string }>();
  readonly branches = new Map<string, string>();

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

  merge(head: string, onto: string): { commit: string; conflicts: string[] } {
    const { parent, tree: ours } = this.get(head);
    const base = this.tree(parent ?? head);
    const tree = { ...this.tree(onto) };
    const conflicts: string[] = [];
    for (const path of Object.keys({ ...base, ...ours })) {
      if (ours[path] === base[path] || ours[path] === tree[path]) continue;
      if (tree[path] !== base[path]) conflicts.push(path);
      const text = conflicts.includes(path) ? CONFLICT : ours[path];
      if (text === undefined) delete tree[path];
      else tree[path] = text;
    }
    return {
      conflicts,
      commit: this.commit({ parent: onto, tree, ...(conflicts.length === 0 && { mergedFrom: head }) }),
    };
  }
}
