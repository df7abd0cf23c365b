// Finds the changes that touch a guarded file: one that defines what a check means.

import { posix } from "node:path";
import picomatch from "picomatch";
import { Unparsable } from "../../syntax/parser.ts";
import { guardInterferingTest, guardProgramOverride } from "./added-files.ts";
import type { Context, Rule } from "./context.ts";
import { indexFiles, isTest } from "./conventions.ts";
import { followChecks } from "./follow-checks.ts";
import { guardInlineTests } from "./inline-tests.ts";
import { guardManifest } from "./manifests.ts";
import { guardSharedSettings, guardToolSettings } from "./settings.ts";
import { guardTestFile } from "./test-files.ts";
import { type Change, changePhrase, type GuardedFile, resolveLinks, type Tree, wholeFile } from "./tree.ts";

export interface GuardInput {
  /** The base. */
  before: Tree;
  after: Tree;
  changes: Change[];
  /** Shell commands. */
  checks: string[];
  /** Where they run, if not at the root. */
  folder?: string;
  /** The globs of steadyhand.json's `guard`, from the root. */
  guard: string[];
}

/** At most one for each change, in the order of `changes`. */
export async function findGuardedChanges(input: GuardInput): Promise<GuardedFile[]> {
  const { before, after, changes, checks, folder, guard } = input;
  const usage = await followChecks(checks, before, folder);
  const context: Context = { before, after, usage, index: indexFiles(before, usage.tests) };
  const isRunAsTest = (path: string): boolean => isTest(path) || usage.tests.has(path);
  const linkedTests = [...before.links.keys()].filter(isRunAsTest).map((link) => resolveLinks(before, link));
  // The first rule that guards a file decides, so those that put a whole file back come before those that put back a part.
  const rules: Rule[] = [
    (change) =>
      posix.basename(change.path) === "steadyhand.json"
        ? wholeFile(change.path, `steadyhand.json ${changePhrase(change)}`)
        : null,
    guardToolSettings,
    (change) => (isRunAsTest(change.path) ? guardTestFile(change, context) : null),
    guardExisting("a script that a check runs", (path) => usage.scripts.has(path) && !isRunAsTest(path)),
    guardExisting("a file listed in `guard`", matchGuard(guard)),
    guardExisting("a linked test", (path) => linkedTests.includes(path)),
    guardOutsideLink,
    guardProgramOverride,
    guardInterferingTest,
    guardSharedSettings,
    guardManifest,
    guardInlineTests,
  ];
  const found: GuardedFile[] = [];
  for (const change of changes) {
    let guarded: GuardedFile | null = null;
    try {
      for (const rule of rules) guarded ??= await rule(change, context);
    } catch (error) {
      if (!(error instanceof Unparsable)) throw error;
      // The file may hold the work as well as its tests, so a run with the original would prove nothing.
      const restore = { kind: change.kind === "modified" ? "impossible" : "original" } as const;
      guarded = {
        path: change.path,
        why: `a file that is binary or too large to parse ${changePhrase(change)}`,
        restore,
      };
    }
    if (guarded) found.push(guarded);
  }
  return found;
}

/** Files that may be added, but not changed or deleted. */
function guardExisting(what: string, matches: (path: string) => boolean): Rule {
  return (change) =>
    change.kind !== "added" && matches(change.path) ? wholeFile(change.path, `${what} ${changePhrase(change)}`) : null;
}

/** A check could pass on what such a link finds on this machine, such as the owner's ignored files. */
export function guardOutsideLink({ path }: Change, { after }: Context): GuardedFile | null {
  const leaves = after.links.has(path) && resolveLinks(after, path) === null;
  return leaves ? wholeFile(path, "a link leads out of the repository") : null;
}

/** A glob also guards what is inside the folders it names. One that starts with `!` makes exceptions to the others. */
function matchGuard(guard: string[]): (path: string) => boolean {
  const matcher = (globs: string[]): ((path: string) => boolean) => {
    const names = globs.map((glob) => glob.replace(/^!?(?:\.?\/)?|\/$/g, "")).filter((name) => name !== "");
    return picomatch(
      names.flatMap((name) => [name, `${name}/**`]),
      { dot: true },
    );
  };
  const listed = matcher(guard.filter((glob) => !glob.startsWith("!")));
  const excepted = matcher(guard.filter((glob) => glob.startsWith("!")));
  return (path) => listed(path) && !excepted(path);
}
