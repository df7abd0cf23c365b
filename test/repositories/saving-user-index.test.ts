// What the user has staged in their own checkout, and since changed, is read as the files are now.

import { expect, test } from "vitest";
import { missingChanges, readFiles } from "../../src/checkouts/saving/attached-files.ts";
import { withoutOmissions } from "../../src/checkouts/saving/attached-omissions.ts";
import { sh } from "../git/fixtures.ts";
import { named, repository } from "./saving.ts";

test("a staged file that is gone is left out, one in a folder's place takes it, and a name keeps its bytes", async () => {
  const { repo, mirror, changesIn } = await repository({ ".gitignore": "kept\n", "was/a": "", other: "" });
  sh(
    repo,
    `touch gone kept; git add -f gone kept; git commit -qm x kept; rm gone; git rm -q --cached kept
    mv was moved; ln -s moved was; touch ü`,
  );
  expect(await changesIn((await readFiles(mirror, repo, [])).tree)).toEqual([
    "added kept",
    "added moved/a",
    "added was",
    "deleted was/a",
    "added ü",
  ]);
});

test("a commit of the user's that the mirror has is not fetched again", async () => {
  const { repo, mirror } = await repository({ a: "" });
  let adopted = 0;
  const counting = { ...mirror, adopt: (...args) => ++adopted && mirror.adopt(...args) };
  sh(repo, "git commit -qm x --allow-empty");
  await readFiles(counting, repo, []);
  await readFiles(counting, repo, []);
  expect(adopted).toBe(1);
});

test("a new file is named as private only in a folder that `copy` names, from the moment that the work began", async () => {
  const { repo, base, mirror } = await repository({ a: "" });
  sh(repo, "mkdir one two; touch mine one/a two/b; TZ=UTC touch -t 201001010000 one/a");
  const leftOutWith = async (...copied: string[]) => {
    const rules = { secrets: [], copied, since: Date.UTC(2010, 0) };
    return named((await withoutOmissions(mirror, base, await mirror.treeOf(base), rules)).leftOut);
  };
  expect([await leftOutWith(), await leftOutWith("one", "two")]).toEqual([[], ["copied: one/a two/b"]]);
});

test("a submodule whose repository is broken fails no reading, nor does a file that is deleted in a nested one", async () => {
  const { repo, base, mirror } = await repository(
    { a: "" },
    "git init -q ../lib; (cd ../lib; touch a; git add a; git commit -qm x); git submodule -q add ../lib; git commit -qm x",
  );
  sh(repo, "echo 'gitdir: gone' > lib/.git; git clone -q ../lib nested; rm nested/a; touch nested/ü");
  const rules = { secrets: [], copied: [], since: 1 };
  const { leftOut } = await withoutOmissions(mirror, base, await mirror.treeOf(base), rules);
  expect(leftOut).toMatchObject([{ reason: "worktree", paths: expect.arrayContaining(["nested/ü"]) }]);
});

test("nothing is merged to learn what is missing where nothing has landed", async () => {
  expect(await missingChanges(null, "tree", "base", "base")).toEqual({ paths: [], caughtUp: "tree" });
});
