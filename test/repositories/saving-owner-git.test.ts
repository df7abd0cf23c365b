// A snapshot loses nothing, and takes nothing that is not the work, whatever the owner has done with its own git.

import { expect, test } from "vitest";
import { asBytes } from "../../src/git/bytes.ts";
import { owner } from "./saving.ts";

test("a tracked file that a rule ignores goes only if the owner takes it out of git, not if it deletes its index", async () => {
  const { save } = await owner({ ".gitignore": "*.log\n", "kept.log": "", "out.log": "" });
  expect((await save("echo x | tee kept.log out.log; git add -u; git rm -q --cached out.log")).changes).toEqual([
    "modified kept.log",
    "deleted out.log",
  ]);
  expect((await save("rm .git/index")).changes).toEqual(["modified kept.log", "modified out.log"]);
});

test("a repository in a file's place lands as its files, and a file that is left out keeps its mode too", async () => {
  const { save } = await owner({ ".gitattributes": "*.no filter=missing\n", "a.no": "", file: "", gone: "" });
  const { changes, left } =
    await save(`rm file gone; git init -q file; touch file/a; git -C file add a; git -C file commit -qm x
    echo x > a.no; git update-index --chmod=+x a.no; touch -t 209901010000 .git/index`);
  expect([changes, left]).toEqual([["deleted file", "added file/a", "deleted gone"], ["filter: a.no"]]);
});

test("of a branch, only what it changed is set aside, byte for byte, and a staged file may hold markers", async () => {
  const { save } = await owner({ a: "", b: "" });
  const { changes, left, kept } = await save(`git checkout -qb a/b; echo ü > a; git commit -qam x; git checkout -q work
    echo '<<<<<<< a test' > b; git add b`);
  expect([changes, left, Object.entries(kept)]).toEqual([
    ["modified b"],
    ["set_aside: a"],
    [[expect.stringMatching(/^branch-a-b-/), expect.stringContaining(asBytes("+ü\n"))]],
  ]);
});

test("a work tree is told from a nested repository by where its git folder is, and none of its files lands", async () => {
  const { save, root } = await owner({ ü: "" });
  const { changes, left, copies } = await save(`git worktree add -q --detach tree; echo x > tree/ü
    git update-index --add tree/ü; mkdir .git/worktrees/broken
    git clone -q . ${root}/other; git -C ${root}/other worktree add -q --detach $PWD/foreign; printf %s "$(cat foreign/.git)" > foreign/.git
    mkdir -p ${root}/worktrees/a; git init -q --separate-git-dir ${root}/worktrees/a/b nested; touch nested/a`);
  expect([changes, left, copies]).toEqual([["added nested/a"], ["worktree: foreign tree"], ["tree/ü"]]);
});

test("what changed in a work tree is kept, though a filter fails on it", async () => {
  const { save } = await owner(
    { ".gitattributes": "*.f filter=picky\n", "a.f": "good" },
    "git config filter.picky.clean 'grep good'; git config filter.picky.smudge cat; git config filter.picky.required true",
  );
  expect(await save("git worktree add -q --detach tree; printf bad! > tree/a.f")).toMatchObject({
    left: ["worktree: tree"],
    copies: expect.arrayContaining(["tree/a.f"]),
  });
});
