// A submodule changes nothing in how a snapshot takes the other files, and one that cannot be had fails none.

import { expect, test } from "vitest";
import { runner } from "../git/fixtures.ts";
import { owner } from "./saving.ts";

const WITH_LIB = `for name in inner lib; do git init -q ../$name; (cd ../$name; touch a; git add a; git commit -qm x); done
  (cd ../lib; git submodule -q add ../inner; git commit -qm x); git submodule -q add ../lib
  git submodule -q update --init --recursive; git commit -qm x`;

test("beside a submodule, the other files are taken or left out as usual", async () => {
  const { save, checkout } = await owner({ pipe: "", file: "", lock: "" }, WITH_LIB);
  await checkout.setUp("echo x > lock", runner(checkout).run);
  const { changes, left } = await save(`rm -rf pipe file lib/inner; mkfifo pipe
    git init -q file; touch file/a; git -C file add a; git -C file commit -qm x
    mkdir -p my.claude/worktrees/one; touch my.claude/worktrees/one/a`);
  expect([changes, left[0]]).toEqual([
    ["deleted file", "added file/a", "added my.claude/worktrees/one/a"],
    "unreadable: pipe",
  ]);
});

test("a submodule that the owner takes out of git lands as files", async () => {
  const { save } = await owner({}, WITH_LIB);
  expect((await save("git update-index --force-remove lib")).changes).toEqual(
    expect.arrayContaining(["deleted lib", "added lib/a"]),
  );
});

test("another repository in the place of a submodule that could not be had is named, with or without a commit", async () => {
  const { save } = await owner({}, `${WITH_LIB}; git submodule -q deinit -f lib; rm -rf .git/modules ../lib`);
  const expected = { changes: [], left: ["submodule: lib/deep/a lib/own"] };
  expect(await save("git init -q lib; git init -q lib/deep; touch lib/own lib/deep/a")).toMatchObject(expected);
  expect(await save("git -C lib add own; git -C lib commit -qm x")).toMatchObject(expected);
});
