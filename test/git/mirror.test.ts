import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { openMirror } from "../../src/git/open-mirror.ts";
import { findRepository } from "../../src/git/repository/read.ts";
import { adopted, author, commitFiles, filesIn, makeRepository, project, sandbox, sh, write } from "./fixtures.ts";

const BRANCH = "steadyhand/x";
const OURS_TO_WRITE = /^\.git\/(objects|(logs\/)?refs\/heads\/steadyhand)\//;

describe("adopting", () => {
  test.each([
    ["a plain clone", "", "git clone -q origin repo"],
    [
      "a detached HEAD that no ref names",
      "",
      "git clone -q origin repo; cd repo; git checkout -q --detach; git commit -qm x --allow-empty; git remote rm origin",
    ],
    ["a shallow clone", "", 'git clone -q --depth 1 "file://$PWD/origin" repo'],
    ["a partial clone", "", 'git clone -q --filter=blob:none "file://$PWD/origin" repo; mv origin gone'],
    ["a linked worktree", "", "git -C origin worktree add -q ../repo"],
    ["a sha256 repository", "--object-format=sha256", "git clone -q origin repo"],
  ])("%s goes through a checkout and back, and gains only the branch", async (_name, initFlags, clone) => {
    const root = sandbox();
    commitFiles(makeRepository(join(root, "origin"), { "a.txt": "old\n" }, initFlags), { "a.txt": "a\n" });
    sh(root, `git -C origin config uploadpack.allowFilter true; git -C origin tag v1; ${clone}`);
    const before = filesIn(join(root, "repo"), OURS_TO_WRITE);
    const { repo, mirror, base, placed } = await adopted(root, join(root, "repo"));

    const checkout = await placed();
    expect(sh(checkout.path, "git log >/dev/null; git fsck --no-dangling; git status --porcelain")).toBe("");
    sh(checkout.path, "echo b > b.txt; git init -q inner; echo c > inner/c.txt");
    const { tree } = await checkout.snapshot(base);
    const commit = await mirror.commit({ tree, parent: base, message: "Add b", author, ref: "plan/G1" });
    expect(await mirror.publish(BRANCH, commit, [])).toBe("moved");

    expect(sh(repo, `git show ${BRANCH}:a.txt ${BRANCH}:b.txt ${BRANCH}:inner/c.txt`)).toBe("a\nb\nc");
    expect(filesIn(repo, OURS_TO_WRITE)).toEqual(before);
    sh(mirror.path, "git fsck");
    const later = commitFiles(repo, { "a.txt": "later\n" });
    await mirror.adopt(later, "other/base");
    expect(await (await mirror.tree(later)).read("a.txt")).toBe("later\n");
  });

  test("a sparse, partial clone gives the files that it has not checked out", async () => {
    const root = sandbox();
    makeRepository(join(root, "origin"), { "a.txt": "a", "far/b.txt": "b" });
    sh(
      root,
      'git -C origin config uploadpack.allowFilter true; git clone -q --sparse --filter=blob:none "file://$PWD/origin" repo',
    );
    const { placed } = await adopted(root, join(root, "repo"));
    expect(filesIn((await placed()).path)).toEqual({ "a.txt": "a", "far/b.txt": "b" });
  });

  test("many holders make one mirror at once", async () => {
    const root = sandbox();
    const repo = await findRepository(makeRepository(join(root, "repo"), { "a.txt": "a" }));
    const head = sh(repo.path, "git rev-parse HEAD");
    const mirrors = Array.from({ length: 8 }, (_, n) => openMirror(join(root, "home"), repo, `holder${n}`));
    await Promise.all(mirrors.map((mirror) => mirror.adopt(head, "plan/base")));
    expect(readdirSync(join(root, "home/repos"))).toEqual([`${repo.id}.git`]);
    expect(sh(join(root, "home/repos", `${repo.id}.git`), "git fsck; git rev-parse refs/steadyhand/plan/base")).toBe(
      head,
    );
  });

  test("lock files left in the mirror stop nothing", async () => {
    const { mirror, base, commit } = await project();
    write(mirror.path, { "refs/steadyhand/plan/base.lock": "", "packed-refs.lock": "", "shallow.lock": "" });
    await mirror.adopt(base, "plan/base");
    const next = await commit(base, { "b.txt": "b" });
    await mirror.keep(next, "plan/base");
    expect(sh(mirror.path, "git rev-parse refs/steadyhand/plan/base")).toBe(next);
  });

  test("a commit that does not exist fails in git's words, and a bad ref is refused", async () => {
    const { mirror, base } = await project();
    await expect(mirror.adopt("1".repeat(40), "x")).rejects.toThrow(/git fetch failed.*not our ref/s);
    await expect(mirror.keep(base, "../../config")).rejects.toMatchObject({ code: "GIT_FAILED" });
  });
});

describe("trees", () => {
  test("edits restore, remove and write files, and keep a file executable", async () => {
    const { repo, mirror, base, commit } = await project({ "a.txt": "a", "run.sh": "old" });
    sh(repo, "chmod +x run.sh");
    const changed = commitFiles(repo, { "a.txt": "changed", "new é\n.txt": "new" });
    await mirror.adopt(changed, "plan/changed");
    const tree = await mirror.editTree(changed, [
      { path: "a.txt", from: base },
      { path: "new é\n.txt", from: base },
      { path: "run.sh", text: "new" },
    ]);
    expect(await mirror.changes(changed, tree)).toEqual([
      { path: "a.txt", kind: "modified" },
      { path: "new é\n.txt", kind: "deleted" },
      { path: "run.sh", kind: "modified" },
    ]);
    const edited = await mirror.tree(tree);
    expect([...edited.paths]).toEqual(["a.txt", "run.sh"]);
    expect(await Promise.all(["a.txt", "run.sh", "none"].map(edited.read))).toEqual(["a", "new", null]);
    expect(sh(mirror.path, `git ls-tree ${tree} run.sh`)).toMatch(/^100755/);
    expect(await mirror.treeOf(await commit(base, {}))).toBe(await mirror.treeOf(base));
  });

  test("neither the user's settings nor a .gitattributes change a commit or hide a diff", async () => {
    const { root, mirror, base, commit } = await project();
    write(root, {
      ".gitconfig": "[diff]\nnoprefix = true\nexternal = false\n[color]\nui = always\n[commit]\ngpgsign = true\n",
      ".config/git/attributes": "* -diff\n",
    });
    const next = await commit(base, { ".gitattributes": "* binary\n", "a.txt": "b\n", "*.txt": "star\n" });
    expect(await mirror.diff(base, next)).toContain("--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-a\n+b\n");
    expect(await mirror.diff(base, next, { stat: true })).toContain("3 files changed, 3 insertions(+), 1 deletion(-)");
    expect(await mirror.diff(base, next, { paths: ["*.txt"] })).not.toContain("a.txt");
    expect(sh(mirror.path, `git cat-file commit ${next}`)).toMatch(
      /author Ada <ada@example.com>.*\ncommitter Ada.*\n\nChange$/,
    );
  });

  test("a long diff is cut at a line, and says so", async () => {
    const { mirror, base, commit } = await project();
    const diff = await mirror.diff(base, await commit(base, { "b.txt": "line\n".repeat(500_000) }), { maxBytes: 1000 });
    expect(diff).toMatch(/\+line\n\[The diff was cut at 1000 bytes\.\]\n$/);
    expect(diff.length).toBeLessThan(1050);
  });

  test("a merge joins separate changes, and marks those that conflict", async () => {
    const { mirror, base, commit } = await project();
    const onto = await commit(base, { "a.txt": "theirs\n" });
    const clean = await mirror.merge(await commit(base, { "b.txt": "b" }), onto);
    expect(clean).toEqual({ tree: await mirror.treeOf(await commit(onto, { "b.txt": "b" })), conflicts: [] });
    const { tree, conflicts } = await mirror.merge(await commit(base, { "a.txt": "ours\n" }), onto);
    expect(conflicts).toEqual(["a.txt"]);
    expect(await (await mirror.tree(tree)).read("a.txt")).toMatch(/^<{7} .*\ntheirs\n={7}\nours\n>{7} /);
    await expect(mirror.merge("1".repeat(40), onto)).rejects.toMatchObject({ code: "GIT_FAILED" });
  });
});

describe("publishing", () => {
  /** The branch is at `first`, and `second` has landed. */
  async function landed() {
    const world = await project();
    const first = await world.commit(world.base, { "a.txt": "first\n" });
    const second = await world.commit(first, { "a.txt": "second\n" });
    await world.mirror.publish(BRANCH, first, []);
    const ours = [world.base, first, second];
    const publish = (commit: string) => world.mirror.publish(BRANCH, commit, ours);
    return { ...world, first, second, publish, tip: () => sh(world.repo, `git rev-parse ${BRANCH}`) };
  }

  test("the branch moves forward and never back, and runs no hook", async () => {
    const { repo, first, second, publish, tip } = await landed();
    write(repo, { ".git/hooks/reference-transaction": "#!/bin/sh\nexit 1\n" });
    sh(repo, "chmod +x .git/hooks/reference-transaction");
    expect(await Promise.all([publish(second), publish(second), publish(first)])).toEqual(["moved", "moved", "moved"]);
    expect(await publish(first)).toBe("moved");
    expect(tip()).toBe(second);
  });

  test.each([
    ["checked out", `git checkout -q ${BRANCH}`],
    ["checked out in a linked worktree", `git worktree add -q ../linked ${BRANCH}`],
    ["being rebased", `git worktree add -q ../linked ${BRANCH}; cd ../linked; git rebase -x false HEAD~ || true`],
  ])("a branch that is %s stays where it is", async (_name, script) => {
    const { repo, first, second, publish, tip } = await landed();
    sh(repo, script);
    expect(await publish(second)).toBe("checked_out");
    expect(tip()).toBe(first);
  });

  test("a branch that the user committed to, made first, or blocked is foreign", async () => {
    const { repo, mirror, second, publish, tip } = await landed();
    const theirs = sh(
      repo,
      `git checkout -q ${BRANCH}; git commit -qm x --allow-empty; git rev-parse HEAD; git checkout -q main`,
    );
    expect(await publish(second)).toBe("foreign");
    expect(tip()).toBe(theirs);
    for (const name of ["main", "main/x", "steadyhand"]) expect(await mirror.publish(name, second, [])).toBe("foreign");
  });

  test("a lock that holds our commit is cleared, and any other is left", async () => {
    const { repo, second, publish, tip } = await landed();
    const lock = `.git/refs/heads/${BRANCH}.lock`;
    write(repo, { [lock]: "" });
    await expect(publish(second)).rejects.toMatchObject({ code: "GIT_FAILED" });
    expect(existsSync(join(repo, lock))).toBe(true);
    write(repo, { [lock]: `${second}\n` });
    expect(await publish(second)).toBe("moved");
    expect(tip()).toBe(second);
  });

  test("an empty lock is cleared if our own git was killed as it took it", async () => {
    const { root, repo, second, publish, tip } = await landed();
    const dying = `case "$*" in *update-ref*) rm "$0"; : > .git/refs/heads/${BRANCH}.lock; kill -9 $$;; esac`;
    write(root, { "bin/git": `#!/bin/sh\ncd '${repo}'\n${dying}\nexec ${sh(root, "command -v git")} "$@"\n` });
    sh(root, "chmod +x bin/git");
    vi.stubEnv("PATH", `${root}/bin:${process.env.PATH}`);
    await expect(publish(second)).rejects.toThrow("SIGKILL");
    expect(await publish(second)).toBe("moved");
    expect(tip()).toBe(second);
  });
});
