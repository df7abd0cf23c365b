import fc from "fast-check";
import { expect, test } from "vitest";
import { asBytes } from "../../src/git/bytes.ts";
import { withEntries } from "../../src/git/entries.ts";
import { bindOptions } from "../../src/git/git.ts";
import { listTree } from "../../src/git/trees.ts";
import { author, project } from "./fixtures.ts";

const PATHS = ["a", "a.txt", "a/b", "a/b/c", "a-b", "a0", "Z", "z/z", "\u00e4", "\uff5e", "\u{1f600}"];

test("a new commit's files and tree, as worked out from its parent's, are what git says, in the same order", async () => {
  const { base, mirror } = await project({ "a.txt": "a", "m/\u00e9": "b" });
  const { id } = (await listTree(mirror.git, base)).get("a.txt");
  const entry = fc.constantFrom(null, { mode: "100644", id }, { mode: "100755", id }, { mode: "160000", id: base });
  const edits = fc.array(fc.tuple(fc.constantFrom(...PATHS).map(asBytes), entry), { maxLength: 4 });
  let parent = base;
  for (const entries of fc.sample(edits, { seed: 25, numRuns: 25 })) {
    const tree = await withEntries(mirror.git, parent, entries);
    const commit = await mirror.commit({ tree, parent, message: "Next", author, ref: "plan/next" });
    const withoutMemory = bindOptions(mirror.git, {});
    expect([...(await listTree(mirror.git, commit))]).toEqual([...(await listTree(withoutMemory, commit))]);
    expect(await mirror.treeOf(commit)).toBe(tree);
    parent = commit;
  }
});
