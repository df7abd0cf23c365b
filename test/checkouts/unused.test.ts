// A checkout that waits for its agent is spared a look at each file of its packages, and at nothing else.

import { expect, test } from "vitest";
import { author, filesIn, project, runner, sh } from "../git/fixtures.ts";
import { untilFilesAreOld } from "./ageing.ts";

const SETUP = "mkdir -p node_modules/a/b dist && printf x > node_modules/a/b/x && printf y > dist/y";
const FILES = { "package-lock.json": "{}", "src/one": "1" };
const IN_PLACE = "printf spoilt > node_modules/a/b/x";

const CASES = [
  { what: "a package's file that is written in place", harm: IN_PLACE, stays: { "node_modules/a/b/x": "spoilt" } },
  { what: "the same, before a check", harm: IN_PLACE, purpose: "check" },
  { what: "the same, once an agent has been there", harm: IN_PLACE, isUsed: true },
  { what: "a package's file that is deleted", harm: "rm node_modules/a/b/x" },
  { what: "a file that is added to a package", harm: "touch node_modules/a/b/new" },
  { what: "a built file that is written in place", harm: "printf spoilt > dist/y" },
  { what: "a tracked file that is written in place", harm: "printf 2 > src/one" },
  { what: "a checkout that is emptied", harm: "rm -rf * .git" },
];

test("what was done to it meanwhile is undone", async () => {
  const { root, base, placed } = await project(FILES);
  const ready = [];
  for (const each of CASES) {
    const checkout = await placed({ purpose: each.purpose ?? "work" });
    const prepare = async () => {
      await checkout.fill({ head: base, author });
      await checkout.setUp(SETUP, runner(checkout).run);
    };
    await prepare();
    ready.push({ ...each, checkout, prepare });
  }
  await untilFilesAreOld(root);

  for (const { what, checkout, prepare, harm, isUsed, stays } of ready) {
    await prepare();
    checkout.leaveUnused();
    if (isUsed) await prepare();
    sh(checkout.path, harm);
    await prepare();
    expect(filesIn(checkout.path), what).toEqual({ ...FILES, "node_modules/a/b/x": "x", "dist/y": "y", ...stays });
  }
});

test("nothing lands that no agent did", async () => {
  const vendoring = "mkdir -p vendor/a && printf x > vendor/a/x";
  const cases = [
    { what: "a write below a tracked vendor folder", setup: vendoring, harm: "printf spoilt > vendor/a/x" },
    { what: "what a new setup does after a write", setup: SETUP, harm: IN_PLACE, later: `${SETUP} && echo >> src/one` },
  ];
  const { root, base, placed, changed } = await project({ ...FILES, "vendor/README": "Ours." });
  const prepare = async (checkout, setup) => {
    await checkout.fill({ head: base, author });
    await checkout.setUp(setup, runner(checkout).run);
  };
  const ready = [];
  for (const each of cases) {
    const checkout = await placed({ purpose: "work" });
    await prepare(checkout, each.setup);
    ready.push({ ...each, checkout });
  }
  await untilFilesAreOld(root);

  for (const { what, checkout, setup, harm, later = setup } of ready) {
    await prepare(checkout, setup);
    checkout.leaveUnused();
    sh(checkout.path, harm);
    await prepare(checkout, later);
    expect.soft(await changed(checkout), what).toEqual([]);
  }
});
