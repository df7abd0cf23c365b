// A folder whose files are old enough is not read again when its checkout is refilled. It must come out right all the same.

import { expect, test } from "vitest";
import { withEntries } from "../../src/git/entries.ts";
import { author, filesIn, project, runner, sh } from "../git/fixtures.ts";
import { untilFilesAreOld } from "./ageing.ts";

const FILES = { ".gitignore": "*.log\n", "package-lock.json": "{}", "a/one": "1", "a/two": "2", "b/c/three": "3" };

const CASES = [
  { what: "a file that is written in place", harm: "printf 9 > a/one" },
  { what: "a file whose mode is changed", harm: "chmod +x a/one; chmod 400 a/two" },
  { what: "a new file, ignored or not", harm: "touch b/c/new b/c/new.log" },
  { what: "a file that the next commit deletes", deletes: "a/two" },
  { what: "a folder that the next commit empties", deletes: "b/c/three" },
  { what: "a change that a snapshot has taken", harm: "printf 9 > a/one", saves: true },
  {
    what: "a file that was taken out of git",
    harm: "git rm -q --cached a/two; echo two > .gitignore",
    saves: true,
    deletes: "a/two",
  },
  { what: "earlier work that is ignored now", earlier: { "a/more": "4" }, harm: "echo more > .gitignore", saves: true },
  { what: "a file that setup writes in place", setup: "printf 9 > a/one" },
];

test("a scrub after a refill of the same commit undoes what a check did, and nothing else", async () => {
  const { base, placed } = await project(FILES);
  const checkout = await placed({ purpose: "check" });
  await checkout.fill({ head: base, author });
  const gitDir = () => sh(checkout.path, "ls -Ri .git");
  const before = gitDir();
  sh(checkout.path, "touch a/new .git/new");
  await checkout.scrub();
  expect([filesIn(checkout.path), gitDir()]).toEqual([FILES, before]);
});

test("a refill gives exactly the commit's files", async () => {
  const { root, base, mirror, acquire, commit } = await project(FILES);
  const prepared = [];
  for (const each of CASES) {
    const placement = { head: base, files: each.earlier ? await commit(base, each.earlier) : base, author };
    const checkout = await acquire();
    await checkout.fill(placement);
    prepared.push({ ...each, checkout, placement });
  }
  await untilFilesAreOld(root);

  for (const { what, checkout, placement, harm = "", saves, deletes, setup } of prepared) {
    await checkout.fill(placement);
    if (setup) await checkout.setUp(setup, runner(checkout).run);
    sh(checkout.path, harm);
    if (saves) await checkout.snapshot(base);
    const tree = await withEntries(mirror.git, base, deletes ? [[deletes, null]] : []);
    const head = await commit(await mirror.commit({ tree, parent: base, message: "Next", author, ref: "plan/next" }), {
      top: "",
    });
    await checkout.fill({ head, author });
    const wanted = Object.entries({ ...FILES, top: "" }).filter(([path]) => path !== deletes);
    expect(filesIn(checkout.path), what).toEqual(Object.fromEntries(wanted));
    expect(
      sh(checkout.path, "git status --porcelain --ignored; find . -name .git -prune -o -type f ! -perm -600 -print"),
      what,
    ).toBe("");
  }
});
