// A snapshot loses nothing, and takes nothing that is not the work, whatever the owner has done with its own git.

import { expect, test } from "vitest";
import { Folder } from "../../src/checkouts/folder.ts";
import { readSetAside } from "../../src/checkouts/saving/owners-git.ts";
import { takeSnapshot } from "../../src/checkouts/saving/snapshot.ts";
import { asBytes } from "../../src/git/bytes.ts";
import { sh, write } from "../git/fixtures.ts";
import { scratchFolder } from "../system/support.ts";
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

test("a staged edit changes no mode, and a link that settles a conflict is not read for markers", async () => {
  const { save, mirror } = await owner({ plain: "", run: "", open: "a\n" });
  const { tree, left } = await save(`git checkout -qb other; echo b > open; git commit -qam b; git checkout -q work
    echo c > open; git commit -qam c; git merge other || true; git branch -qD other; mv open .git/marked; ln -s .git/marked open
    echo x | tee plain run; git add plain run; chmod +x run; touch -t 209901010000 .git/index`);
  const { stdout } = await mirror.git(["ls-tree", "--format=%(objectmode) %(path)", tree]);
  expect([stdout, left]).toEqual(["120000 open\n100644 plain\n100755 run\n", []]);
});

test("a plain edit costs one search for changes, one for new files, and one write", async () => {
  const { checkout, mirror, base } = await owner();
  sh(checkout.path, "echo x > a");
  const folder = new Folder(checkout.path);
  const [git, commands] = [await folder.openGit(mirror), []];
  folder.openGit = async () => (args, options) => commands.push(args[0]) && git(args, options);
  await takeSnapshot(mirror, folder, base, { files: base, copied: [], filters: [] });
  expect(commands.filter((name) => name !== "read-tree")).toEqual([
    "diff-files",
    "ls-files",
    "update-index",
    "write-tree",
  ]);
});

test("no git is started to look for work that was set aside, where there is one branch or no repository", async () => {
  const root = scratchFolder();
  expect(await readSetAside(null, root)).toEqual([]);
  write(root, { ".git/HEAD": "ref: refs/heads/work\n", ".git/refs/heads/work": "" });
  expect(await readSetAside(null, root)).toEqual([]);
});

test("a second submodule that the owner adds lands, and a change inside either is named", async () => {
  const { save, root } = await owner(
    {},
    `for name in inner lib; do git init -q ../$name; (cd ../$name; touch a; git add a; git commit -qm x); done
    (cd ../lib; git submodule -q add ../inner; git commit -qm x); git submodule -q add ../lib
    git submodule -q update --init --recursive; git commit -qm x`,
  );
  expect(await save(`git submodule -q add ${root}/inner two; echo x | tee two/a lib/inner/a`)).toMatchObject({
    changes: ["modified .gitmodules", "added two"],
    left: ["submodule: two/a lib/inner/a"],
  });
});

test("a file that was staged anew under other attributes lands so, though it has long been untouched", async () => {
  const { save } = await owner({ a: "a\r\n" });
  await save("touch -t 200001010000 a");
  expect((await save("echo 'a text' > .gitattributes; git add --renormalize a")).changes).toContain("modified a");
});
