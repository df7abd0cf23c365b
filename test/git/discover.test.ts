import { createHash } from "node:crypto";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { discoverWithoutGit } from "../../src/git/repository/discover.ts";
import { findRepository } from "../../src/git/repository/read.ts";
import { makeRepository, sandbox, sh } from "./fixtures.ts";

const repository = (): string => makeRepository(join(sandbox(), "My Répo"), { "src/deep/a.txt": "a" });

test.each([
  ["the root", ".", "true"],
  ["a subfolder", "src/deep", "true"],
  ["a link into it", "../link", 'ln -s "$PWD/src" ../link'],
  ["a repository inside it", "src/deep", "git init -q src"],
  ["a detached HEAD", ".", "git checkout -q --detach"],
])("from %s, a repository is found where git finds it", (_, from, arrange) => {
  const repo = repository();
  sh(repo, arrange);
  const [path, gitDir] = sh(join(repo, from), "git rev-parse --show-toplevel --absolute-git-dir").split("\n");
  expect(discoverWithoutGit(join(repo, from))).toEqual({ path, gitDir });
});

test.each([
  ["a linked worktree", "src/linked", "git worktree add -q src/linked"],
  ["the git directory", ".git/refs", "true"],
  ["a bare repository inside it", "src/bare/refs", "git init -q --bare src/bare"],
  ["one that is set to be bare", ".", "git config core.bare true"],
  ["one whose work tree is elsewhere", ".", "git config core.worktree ../src"],
  ["one of a later format", ".", "git config core.repositoryFormatVersion 9"],
  ["an empty .git", "src", "mkdir src/.git"],
  ["a damaged HEAD", ".", "echo nothing > .git/HEAD"],
  ["a folder that is not there", "missing", "true"],
  ["no repository", "..", "true"],
])("git is asked about %s", (_, from, arrange) => {
  const repo = repository();
  sh(repo, arrange);
  expect(discoverWithoutGit(join(repo, from))).toBeNull();
});

test("git is asked where the user has set a ceiling", () => {
  const repo = repository();
  vi.stubEnv("GIT_CEILING_DIRECTORIES", repo);
  expect(discoverWithoutGit(join(repo, "src"))).toBeNull();
});

test("a repository's id is its name and the start of its git directory's SHA-256, as stored plans have it", async () => {
  const repo = repository();
  const digest = createHash("sha256").update(join(repo, ".git")).digest("hex");
  expect((await findRepository(repo)).id).toMatch(new RegExp(`^[a-z0-9-]+-${digest.slice(0, 10)}$`));
});
