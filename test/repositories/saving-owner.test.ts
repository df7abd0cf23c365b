// What a snapshot takes of an owner's checkout, and what it names and keeps a copy of instead.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Folder } from "../../src/checkouts/folder.ts";
import { takeSnapshot } from "../../src/checkouts/saving/snapshot.ts";
import { keepUnsaved } from "../../src/checkouts/saving/unsaved.ts";
import { Failure } from "../../src/core/errors.ts";
import { author, runner, sh, write } from "../git/fixtures.ts";
import { keptOf, named, owner } from "./saving.ts";

const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, ""]));

describe("a snapshot", () => {
  test("has the files as they are, whatever became of their kind, and not one that is ignored by now", async () => {
    const { save } = await owner({ ...empty("edited", "gone", "file", "folder/a", "run"), ".gitignore": "*.log\n" });
    const first = await save(`echo x > edited; rm -r gone file folder; mkdir file; touch file/a folder new.log out
      ln -s missing link; chmod +x run; git init -q nested; git init -q nested/deep; touch nested/a nested/deep/b`);
    const changes = [
      "modified edited",
      "deleted file",
      "added file/a",
      "added folder",
      "deleted folder/a",
      "deleted gone",
      "added link",
      "added nested/a",
      "added nested/deep/b",
    ];
    expect([first.changes, first.left]).toEqual([[...changes, "added out", "modified run"], []]);
    expect((await save("echo out >> .gitignore; rm -rf .git")).changes).toEqual([
      "modified .gitignore",
      ...changes,
      "modified run",
    ]);
  });

  test("follows what the owner added to git, or took out of it, against an ignore rule", async () => {
    const { save } = await owner({ ".gitignore": "*.log\n", ...empty("old.log", "kept.log", "stays") });
    const { changes, left } = await save(`mkdir dir; touch new.log gone.log dir/a.log; git add -f new.log gone.log dir
      git rm -q --cached old.log stays; rm gone.log; mv dir real; ln -s real dir`);
    expect([changes, left]).toEqual([["added dir", "added new.log", "deleted old.log"], []]);
    expect((await save("rm -rf .git; git init -q; git add -f new.log")).changes).toEqual([
      "added dir",
      "added new.log",
    ]);
  });

  test("has the mode that the owner set last, in git or on the file", async () => {
    const { save, mirror } = await owner(empty("on", "off", "plain"), "chmod +x off; git commit -qam x");
    const modes = async (script) =>
      (await mirror.git(["ls-tree", "--format=%(objectmode) %(path)", (await save(script)).tree])).stdout;
    const stage = "touch new; git add new; git update-index --chmod=+x on new; git update-index --chmod=-x off";
    expect(await modes(`${stage}; touch -t 209901010000 .git/index`)).toBe(
      "100755 new\n100644 off\n100755 on\n100644 plain\n",
    );
    expect(await modes("touch -t 200001010000 .git/index")).toBe("100644 new\n100755 off\n100644 on\n100644 plain\n");
  });

  test("has a file as the owner staged it anew under other attributes", async () => {
    const { save } = await owner({ a: "a\r\n" });
    expect((await save("echo 'a text' > .gitattributes; cp -p a b; git add --renormalize a; rm b")).changes).toEqual([
      "added .gitattributes",
      "modified a",
    ]);
  });
});

describe("a snapshot leaves out, and names,", () => {
  test("each file that git cannot store, and takes the others", async () => {
    const { save } = await owner({ pipe: "a", bad: "a", ".gitattributes": "*.u working-tree-encoding=UTF-16\n" });
    const { changes, left, copies, leftOut } = await save(
      "rm pipe; mkfifo pipe; echo x | tee a.txt b.u c.txt d.txt bad",
    );
    expect([changes, left, copies]).toEqual([
      ["added a.txt", "modified bad", "added c.txt", "added d.txt"],
      ["unreadable: pipe b.u"],
      ["b.u"],
    ]);
    expect(leftOut[0].detail).toContain("BOM");
    expect(await save("rm b.u pipe; mkdir .GIT; touch .GIT/x")).toMatchObject({
      left: ["unreadable: .GIT/x"],
      copies: [".GIT/x"],
    });
  });

  test("a file with the markers of a merge that was not finished", async () => {
    const { save } = await owner({ open: "a\n", mended: "a\n", gone: "a\n" });
    const { changes, left, kept } = await save(`git checkout -qb other; echo b | tee open mended gone; git commit -qam b
      git checkout -q work; echo c | tee open mended gone; git commit -qam c; git merge other || true; git branch -qD other
      echo 'a <<<<<<< b' > mended; rm gone; echo '<<<<<<< a test' > fixture`);
    expect([changes, left]).toEqual([["added fixture", "deleted gone", "modified mended"], ["conflicted: open"]]);
    expect(kept.open).toContain("<<<<<<< ");
  });

  test("installed packages, with a copy of a few, but not one that the owner added by force, and caches in silence", async () => {
    const { save, checkout } = await owner(empty("vendor/node_modules/a"));
    const many = (folder, length) => Array.from({ length }, (_, index) => `${folder}/${index}`);
    write(checkout.path, empty(...many("big/node_modules", 201), ...many("node_modules", 200), "node_modules/forced"));
    write(checkout.path, empty("env/pyvenv.cfg", "vendor/node_modules/b", "__pycache__/a", "doc/node_modules"));
    const { changes, left, copies } = await save("git add -f node_modules/forced env; ln -s env .venv; ln -s env link");
    expect(changes).toEqual([
      "added doc/node_modules",
      "added link",
      "added node_modules/forced",
      "added vendor/node_modules/b",
    ]);
    expect(left).toEqual(["packages: .venv big/node_modules env node_modules"]);
    expect(copies.filter((path) => !path.startsWith(".venv"))).toEqual([
      "env/pyvenv.cfg",
      ...many("node_modules", 200).sort(),
    ]);
  });

  test("the user's private files, once the owner has changed or staged them", async () => {
    const { save } = await owner({ a: "" }, "mkdir conf; touch conf/same conf/changed conf/staged", { copy: ["conf"] });
    expect(await save("echo x > conf/changed; git add -f conf/staged; touch conf/new")).toMatchObject({
      changes: ["added conf/new"],
      left: ["copied: conf/changed conf/staged"],
      copies: ["conf/changed"],
    });
  });

  test("what setup made, if the owner only staged it, and takes what the owner changed or forced", async () => {
    const { save, checkout } = await owner({ ".gitignore": "*.log\n", lock: "a", both: "a" });
    const setup = "mkdir node_modules; touch node_modules/a made staged edited forced.log; echo x | tee lock both";
    await checkout.setUp(setup, runner(checkout).run);
    expect(await save("echo mine | tee edited both; git add -f staged forced.log")).toMatchObject({
      changes: ["modified both", "added edited", "added forced.log"],
      left: ["setup: staged"],
      copies: [],
    });
  });

  test("the owner's files in a folder that setup installed, and not those in one that it only built", async () => {
    const { save, checkout } = await owner();
    await checkout.setUp("mkdir app.egg-info built; touch app.egg-info/a built/a", runner(checkout).run);
    expect(await save("touch app.egg-info/mine built/mine")).toMatchObject({
      changes: ["added built/mine"],
      left: ["packages: app.egg-info"],
    });
  });

  test("a work tree of the owner's, ignored or not, with a copy of what changed there", async () => {
    const { save } = await owner({ a: "", same: "", ".gitignore": "hidden\n" });
    const { changes, left, copies } =
      await save(`for at in tree hidden ../../../../outside gone; do git worktree add -q --detach $at; done
      rm -r gone; echo x | tee tree/a hidden/new; mkdir -p tree/node_modules web/.claude/worktrees/one .claude/worktrees
      touch tree/node_modules/a web/.claude/worktrees/one/b .claude/worktrees/note; git add -f web
      git init -q --separate-git-dir ../../../../apart nested; touch nested/a; git init -q .claude/worktrees/two`);
    expect([changes, left]).toEqual([
      ["added .claude/worktrees/note", "added nested/a"],
      ["worktree: .claude/worktrees/two tree web/.claude/worktrees/one hidden"],
    ]);
    expect(copies).toEqual(["hidden/new", "tree/a", "web/.claude/worktrees/one/b"]);
  });

  test("work in a stash, as a patch, unless the files have it too", async () => {
    const { save } = await owner(empty("a", "b", "c", "gone"));
    const { left, kept, copies } = await save(
      "echo x > c; git stash -q; echo x | tee a b new; rm gone; git stash -qu; echo x > b",
    );
    expect([left, copies]).toEqual([
      ["set_aside: a gone new c"],
      ["stash-0-untracked.patch", "stash-0.patch", "stash-1.patch"],
    ]);
    expect(kept["stash-0-untracked.patch"]).toMatch(/^diff --git a\/new b\/new\n.*\+x\n$/s);
    const automatic = await save(
      "git rev-parse 'stash@{1}' > .git/MERGE_AUTOSTASH; git stash clear; rm -f .git/packed-refs",
    );
    expect([automatic.left, automatic.copies]).toEqual([["set_aside: c"], ["stash-0.patch"]]);
  });

  test("work on a branch that is not checked out, also one that shares no history", async () => {
    const { save } = await owner(empty("a", "b"));
    const first = await save("printf 'x\\0' > a; git commit -qam x; git checkout -q --detach HEAD^");
    expect([first.left, Object.values(first.kept)]).toEqual([
      ["set_aside: a"],
      [expect.stringContaining("GIT binary patch")],
    ]);
    const { left, copies } =
      await save(`git checkout -q --orphan try/é; git rm -qrf .; touch alone; git add alone; git commit -qm x
      git checkout -q work; git branch merged`);
    expect([left, copies]).toEqual([["set_aside: alone"], [expect.stringMatching(/^branch-try-+[0-9a-f]{8}\.patch$/)]]);
    expect((await save("git pack-refs --all; rm -rf .git/refs/heads/*")).left).toEqual(left);
  });
});

describe("where git has trouble,", () => {
  /** `trouble` takes the place of the private index's git. */
  async function snapshotWith(trouble) {
    const { checkout, mirror, base } = await owner();
    write(checkout.path, empty("new", "private/key"));
    const folder = new Folder(checkout.path);
    const git = await folder.openGit(mirror);
    folder.openGit = async () => (args, options) => trouble(args, () => git(args, options));
    rmSync(folder.layoutFile, { force: true });
    return takeSnapshot(mirror, folder, base, { copied: ["other", "private"], filters: [] });
  }

  test.each([new Failure("GIT_FAILED", "No space left on device"), new Error("Invalid path")])(
    "a failure that is no file's fails the snapshot, and leaves nothing out in silence: %s",
    async (error) => {
      await expect(snapshotWith((args, run) => (args.includes("--add") ? Promise.reject(error) : run()))).rejects.toBe(
        error,
      );
    },
  );

  test("a folder that cannot be listed is named, and so is all under a `copy` path once its record is lost", async () => {
    const stderr = "warning: could not open directory 'shut/in/': Permission denied\n";
    const { omissions } = await snapshotWith(async (args, run) => ({
      ...(await run()),
      ...(args.includes("--others") && { stderr }),
    }));
    expect(omissions.map(({ reason, path }) => `${reason} ${path}`)).toEqual([
      "unreadable shut/in",
      "copied private/key",
    ]);
  });
});

describe("a file under a git filter", () => {
  const FILES = {
    ".gitattributes": "*.up filter=up\n*.no filter=missing\n",
    "same.up": "Mixed\n",
    "a.up": "A\n",
    "gone.up": "A",
    "a.no": "a",
    "same.no": "a",
    "gone.no": "a",
  };
  const UPPER = `git config filter.up.smudge 'tr A-Z a-z'
    git config filter.up.clean 'case %f in bad*) echo Refused. >&2; exit 1;; esac; tr a-z A-Z'`;

  test("is stored through it if the owner touched it, and is left out where the filter is missing or fails", async () => {
    const { save, mirror } = await owner(FILES, UPPER);
    const { tree, changes, left, leftOut, copies } = await save(
      "echo x | tee a.up bad.up new.up a.no new.no plain; rm gone.up gone.no",
    );
    expect(changes).toEqual(["modified a.up", "deleted gone.up", "added new.up", "added plain"]);
    expect([left, copies]).toEqual([["filter: gone.no a.no new.no bad.up"], ["a.no", "bad.up", "new.no"]]);
    expect([leftOut[0].detail, await (await mirror.tree(tree)).read("new.up")]).toEqual([
      "missing, up: Refused.",
      "X\n",
    ]);
  });

  test("is left out if the owner has just named a filter that nobody has", async () => {
    const { save } = await owner();
    expect(await save("echo '*.x filter=new' > .gitattributes; touch a.x")).toMatchObject({
      changes: ["added .gitattributes"],
      left: ["filter: a.x"],
    });
  });
});

describe("a submodule", () => {
  const WITH_LIB = `for name in inner lib; do git init -q ../$name; (cd ../$name; touch a b; git add -A; git commit -qm x); done
    (cd ../lib; git submodule -q add ../inner; git commit -qm x); git submodule -q add ../lib; git submodule -q update --init --recursive; git commit -qm x`;

  test("has the changes inside it left out, but for those that setup made", async () => {
    const { save, checkout } = await owner({}, WITH_LIB);
    await checkout.setUp("echo x | tee lib/b lib/built", runner(checkout).run);
    const files = ["lib/a", "lib/new", "lib/inner/a"];
    expect(await save(`echo x | tee ${files.join(" ")} library`)).toMatchObject({
      changes: ["added library"],
      left: [`submodule: ${files.join(" ")}`],
      copies: files.toSorted(),
    });
  });

  test("lands at a commit that its own repository has, and at no other", async () => {
    const { save, root } = await owner({}, WITH_LIB);
    sh(join(root, "lib"), "echo x > a; git commit -qam x");
    expect(await save(`git -C lib fetch -q ${root}/lib; git -C lib checkout -q FETCH_HEAD`)).toMatchObject({
      changes: ["modified lib"],
      left: [],
    });
    expect(await save("echo x > lib/b; git -C lib commit -qam x")).toMatchObject({
      changes: [],
      left: ["submodule: lib/a lib/b"],
    });
    expect(await save("rm -rf lib")).toMatchObject({ changes: ["deleted lib"], left: [] });
  });

  test("that could not be had has nothing left out once the owner fills it, but for what it then changes", async () => {
    const { save, root } = await owner(
      {},
      `${WITH_LIB}; git submodule -q deinit -f lib; rm -rf .git/modules; mv ../lib ../moved`,
    );
    expect(await save("touch lib/stray")).toMatchObject({ changes: [], left: ["submodule: lib/stray"] });
    expect(await save(`rm lib/stray; git clone -q ${root}/moved lib; echo x > lib/a`)).toMatchObject({
      changes: [],
      left: ["submodule: lib/a"],
    });
  });

  test("that the owner adds lands if it is declared and can be had, and as files if it is not declared", async () => {
    const { save, root } = await owner({}, "git init -q ../lib; cd ../lib; touch a; git add a; git commit -qm x");
    const { changes, left } = await save(`for name in lib own; do git submodule -q add ${root}/lib $name; done
      git -C own commit -qm x --allow-empty; git clone -q ${root}/lib loose; git add loose`);
    expect([changes, left]).toEqual([["added .gitmodules", "added lib", "added loose/a"], ["submodule: own/a"]]);
  });
});

test("the last files of a holder that was replaced are kept for its successor, unless a snapshot had them", async () => {
  const { save, checkout, acquire, base, home, mirror } = await owner({ a: "", gone: "" }, "", { reservedFor: "G1" });
  const search = (more = {}) => keepUnsaved({ home, mirror, plan: "plan", reservedFor: "G1", except: "", ...more });
  const unplaced = await acquire({ reservedFor: "G1" });
  await save("echo x > a; mkdir node_modules; touch node_modules/a");
  expect(await search()).toEqual([]);
  sh(checkout.path, "touch late node_modules/b; rm gone");
  const found = await search();
  expect([named(found), Object.keys(keptOf(found)).sort()]).toEqual([
    ["unsaved: gone late node_modules"],
    ["late", "node_modules/a", "node_modules/b"],
  ]);
  expect(found[0].source).toMatch(/.-unsaved$/);
  expect([await search({ reservedFor: "G2" }), await search({ except: checkout.path })]).toEqual([[], []]);
  await unplaced.fill({ head: base, author });
  rmSync(unplaced.path, { recursive: true });
  expect(await search({ except: checkout.path })).toEqual([]);
});
