// How the user's own checkout is read in rare cases: where case is folded, and around a submodule that is not there.

import { expect, test } from "vitest";
import { readFiles } from "../../src/checkouts/saving/attached-files.ts";
import { withoutOmissions } from "../../src/checkouts/saving/attached-omissions.ts";
import { sh } from "../git/fixtures.ts";
import { named, repository } from "./saving.ts";

test.runIf(process.platform === "linux")(
  "where case is folded, of two names for one deleted file only the one meant goes",
  async () => {
    const { repo, mirror, changesIn } = await repository({ A: "", a: "", B: "", b: "" });
    const after = async (script: string) => {
      sh(repo, script);
      return changesIn((await readFiles(mirror, repo, [])).tree);
    };
    expect(await after("git rm -q B; rm A a b")).toEqual(["deleted A", "deleted B", "deleted a", "deleted b"]);
    // Such a file system would show this folder.
    expect(await after("mkdir .GIT")).toEqual(["deleted B", "deleted a"]);
  },
);

test("a file in a submodule that is not checked out is named, and lands once it is added in its place", async () => {
  const { repo, base, mirror, changesIn } = await repository(
    { a: "" },
    "mkdir lib; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib; git commit -qm x",
  );
  const after = async (script: string) => {
    sh(repo, script);
    const { tree } = await readFiles(mirror, repo, []);
    const { leftOut } = await withoutOmissions(mirror, base, tree, { secrets: [], copied: [], since: 1 });
    return [await changesIn(tree), named(leftOut)];
  };
  expect(await after("touch lib/ü")).toEqual([[], ["submodule: lib/ü"]]);
  expect(await after("git rm -q --cached lib; git add lib")).toEqual([["deleted lib", "added lib/ü"], []]);
});
