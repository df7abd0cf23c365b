// Takes snapshots in this process, with real git.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { adopted, type Files, filesIn, makeRepository, sandbox, sh } from "../git/fixtures.ts";

/** `prepare` runs in the user's repository, after its first commit. */
export async function repository(files: Files, prepare = "") {
  const root = sandbox();
  const repo = makeRepository(join(root, "repo"), files);
  if (prepare) sh(repo, prepare);
  const made = await adopted(root, repo);
  const changesIn = async (tree: string): Promise<string[]> =>
    (await made.mirror.changes(made.base, tree)).map(({ kind, path }) => `${kind} ${path}`);
  return { ...made, changesIn };
}

export const named = (leftOut): string[] => leftOut.map(({ reason, paths }) => `${reason}: ${paths.join(" ")}`);

export function keptOf(leftOut): Files {
  const keptIn = leftOut.find((one) => one.keptIn)?.keptIn;
  return keptIn && existsSync(keptIn) ? filesIn(keptIn, /^$/) : {};
}

/** An owner's checkout. `save` runs a script there, and tells what a snapshot then has, names and keeps a copy of. */
export async function owner(files: Files = { a: "a\n" }, prepare = "", request = {}) {
  const made = await repository(files, prepare);
  const checkout = await made.placed(request);
  const save = async (script: string) => {
    sh(checkout.path, script);
    const { tree, leftOut } = await checkout.snapshot(made.base);
    const kept = keptOf(leftOut);
    return {
      tree,
      leftOut,
      kept,
      changes: await made.changesIn(tree),
      left: named(leftOut),
      copies: Object.keys(kept).sort(),
    };
  };
  return { ...made, checkout, save };
}
