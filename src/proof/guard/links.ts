// Guards symbolic links that point outside the repository, and the files that linked tests point to.

import type { Context } from "./context.ts";
import { isTest } from "./conventions.ts";
import { type Change, changePhrase, type GuardedFile, resolveLinks, wholeFile } from "./tree.ts";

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
