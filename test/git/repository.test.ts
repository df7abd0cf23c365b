import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import {
  branchTip,
  findRepository,
  inspectRepository,
  listBranches,
  nameBeside,
  userGit,
} from "../../src/git/repository/read.ts";
import { author, filesIn, makeRepository, sandbox, sh, write } from "./fixtures.ts";

test("a repository has one id from every subfolder and worktree, and a clone has another", async () => {
  const root = sandbox();
  const repo = makeRepository(join(root, "My Répo"), { "src/a.txt": "a" });
  sh(repo, 'git worktree add -q ../linked; git clone -q . ../clone; ln -s "$PWD/src" ../link');
  const found = await findRepository(repo);
  expect(found).toEqual({ id: expect.stringMatching(/^my-r-po-[0-9a-f]{10}$/), path: repo });
  expect(await findRepository(join(repo, "src"))).toEqual(found);
  expect(await findRepository(join(root, "link"))).toEqual(found);
  expect(await findRepository(join(root, "linked/src"))).toEqual({ id: found.id, path: join(root, "linked") });
  expect((await findRepository(join(root, "clone"))).id).not.toBe(found.id);
});

test("a folder outside any repository is refused, whatever GIT_DIR says", async () => {
  const root = sandbox();
  vi.stubEnv("GIT_DIR", join(makeRepository(join(root, "repo"), {}), ".git"));
  await expect(findRepository(root)).rejects.toMatchObject({ code: "NO_REPOSITORY" });
});

test("a repository with no commit is refused", async () => {
  const root = sandbox();
  sh(root, "git init -q empty");
  await expect(inspectRepository(join(root, "empty"))).rejects.toMatchObject({ code: "NO_COMMIT" });
});

test("a git that is too old, or missing, is refused", async () => {
  const root = sandbox();
  write(root, { "bin/git": "#!/bin/sh\necho 'git version 2.37.1 (Apple Git-137.1)'\n" });
  sh(root, "chmod +x bin/git");
  vi.stubEnv("PATH", join(root, "bin"));
  await expect(inspectRepository(root)).rejects.toMatchObject({
    code: "GIT_UNSUPPORTED",
    message: expect.stringContaining("2.37.1"),
  });
  rmSync(join(root, "bin/git"));
  await expect(findRepository(root)).rejects.toMatchObject({ code: "GIT_UNSUPPORTED" });
});

test("inspecting tells head, author and uncommitted work, and writes nothing", async () => {
  const root = sandbox();
  const repo = makeRepository(join(root, "repo"), { "a.txt": "a" });
  const head = sh(repo, "git rev-parse HEAD");
  sh(repo, `touch -t 200001010000 a.txt; git config core.fsmonitor 'touch ${root}/monitored'`);
  const before = filesIn(repo, /^$/);
  expect(await inspectRepository(repo)).toEqual({ head, dirty: false, author });
  expect(filesIn(repo, /^$/)).toEqual(before);
  expect(existsSync(join(root, "monitored"))).toBe(false);

  write(repo, { "new.txt": "new" });
  write(root, { ".gitconfig": "[status]\nshowUntrackedFiles = no\n" });
  const fallback = { name: "steadyhand", email: "steadyhand@localhost" };
  expect(await inspectRepository(repo)).toEqual({ head, dirty: true, author: fallback });
});

test.each([
  [[], "steadyhand/x"],
  [["steadyhand/x", "steadyhand/x-2"], "steadyhand/x-3"],
  [["steadyhand/x/y"], "steadyhand/x-2"],
  [["steadyhand/X"], "steadyhand/x-2"],
  [["steadyhand"], "steadyhand-x"],
  [["steadyhand", "steadyhand-x"], "steadyhand-x-2"],
])("next to the branches %j, the free name is %s", async (branches, expected) => {
  const repo = makeRepository(join(sandbox(), "repo"), {});
  expect(nameBeside(branches, "steadyhand/x")).toBe(expected);
  for (const branch of branches) sh(repo, `git branch ${branch}`);
  expect(nameBeside([...(await listBranches(userGit(repo))).keys()], "steadyhand/x")).toBe(expected);
});

test("only a branch has a tip, not a tag or a folder of branches", async () => {
  const repo = makeRepository(join(sandbox(), "repo"), {});
  sh(repo, "git tag x; git branch x/y");
  expect(await branchTip(repo, "x")).toBeNull();
  expect(await branchTip(repo, "x/y")).toBe(sh(repo, "git rev-parse HEAD"));
});
