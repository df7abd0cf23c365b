// Guards symbolic links that point outside the repository, and the files that linked tests point to.

import { posix } from "node:path";
import type { Context } from "./context.ts";
import { isTest } from "./conventions.ts";
import { type Change, changePhrase, type GuardedFile, type Tree, wholeFile } from "./tree.ts";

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

/** A check could pass on what such a link finds on this machine, such as the owner's ignored files. */
export function guardOutsideLink({ path }: Change, { after }: Context): GuardedFile | null {
  const leaves = after.links.has(path) && resolveLinks(after, path) === null;
  return leaves ? wholeFile(path, "a link leads out of the repository") : null;
}

export function guardLinkedTest(change: Change, { before, usage }: Context): GuardedFile | null {
  const behindTest = [...before.links.keys()].some(
    (link) => (isTest(link) || usage.tests.has(link)) && resolveLinks(before, link) === change.path,
  );
  return behindTest && change.kind !== "added" ? wholeFile(change.path, `a linked test ${changePhrase(change)}`) : null;
}
