// The files of an install that nothing has touched are not looked at one by one. It must come out right all the same.

import { statSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { Folder } from "../../src/checkouts/folder.ts";
import { findUntouched } from "../../src/checkouts/install-survey.ts";
import { readInstalled } from "../../src/checkouts/installed.ts";
import { author, filesIn, project, runner, sh } from "../git/fixtures.ts";
import { untilFilesAreOld } from "./ageing.ts";

const FILES = { "package-lock.json": "{}", "a.txt": "a" };
const INSTALL =
  "mkdir -p node_modules/a/lib node_modules/b/lib && printf x | tee node_modules/a/lib/x > node_modules/b/lib/x";
const MADE = { "node_modules/a/lib/x": "x", "node_modules/b/lib/x": "x" };
const FOLDERS = ["node_modules", "node_modules/a", "node_modules/a/lib", "node_modules/b", "node_modules/b/lib"];

/** Checkouts whose installs have been looked at, late enough for the look to be saved. */
async function surveyed(count, { install = INSTALL, setup = "npm ci" } = {}) {
  const { root, base, acquire, commit } = await project(FILES);
  const made = [];
  while (made.length < count) {
    const checkout = await acquire();
    const { ran, run } = runner(checkout);
    const prepare = async (change = null) => {
      await checkout.fill({ head: change ? await commit(base, change) : base, author });
      await checkout.setUp(setup, (command) => run(command === "npm ci" ? install : command));
    };
    const folder = new Folder(checkout.path);
    const untouched = async () => [...(await findUntouched(folder, await readInstalled(folder))).keys()].sort();
    await prepare();
    made.push({ checkout, prepare, untouched, ran, file: `${folder.scratch}/install-survey.json` });
  }
  await untilFilesAreOld(root);
  for (const { prepare } of made) await prepare();
  return made;
}

test("only a folder with a touched file is left out of what can be skipped", async () => {
  const [{ checkout, untouched }] = await surveyed(1);
  expect(await untouched()).toEqual(FOLDERS);
  sh(
    checkout.path,
    "cp -p node_modules/a/lib/x was; printf y > node_modules/a/lib/x; touch -r was node_modules/a/lib/x",
  );
  expect(await untouched()).toEqual(FOLDERS.filter((folder) => folder !== "node_modules/a/lib"));
});

test("nothing is skipped under a clock that was set back, without the install, or after a look that was half saved", async () => {
  const [{ checkout, untouched, prepare, file, ran }] = await surveyed(1);
  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime(Date.now() - 3000);
  expect(await untouched()).toEqual([]);
  vi.useRealTimers();
  sh(checkout.path, "mv node_modules away");
  expect(await untouched()).toEqual([]);
  sh(checkout.path, `mv away node_modules; printf '{"begun":' > ${file}`);
  expect(await untouched()).toEqual([]);
  await prepare();
  expect(await untouched()).toContain("node_modules/a/lib");
  expect(ran).toHaveLength(1);
});

test("a look that finds nothing new is not saved again", async () => {
  const [{ prepare, file, untouched }] = await surveyed(1);
  await untouched();
  const { mtimeMs } = statSync(file);
  await prepare();
  expect(statSync(file).mtimeMs).toBe(mtimeMs);
});

test("setup runs again for an install that was harmed, and for no other", async () => {
  const cases = [
    { harm: "", setups: 1 },
    { harm: "ln node_modules/a/lib/x ../linked-$$", setups: 1 },
    { harm: "mkdir node_modules/.cache; touch node_modules/.cache/new node_modules/a/lib/new", setups: 1 },
    { harm: "printf y > node_modules/a/lib/x", setups: 2 },
    { harm: "printf longer > node_modules/a/lib/x; touch -t 200001010000 node_modules/a/lib/x", setups: 2 },
    { harm: "ln node_modules/a/lib/x ../written-$$; printf y > ../written-$$", setups: 2 },
    { harm: "chmod +x node_modules/a/lib/x", setups: 2 },
    { harm: "rm node_modules/a/lib/x", setups: 2 },
    { harm: "cd node_modules; mv a c; mv b a; mv c b", setups: 2 },
    { harm: "mv node_modules ../moved-$$; ln -s ../moved-$$ node_modules", setups: 2 },
  ];
  for (const [index, { checkout, prepare, ran }] of (await surveyed(cases.length)).entries()) {
    const { harm, setups } = cases[index];
    sh(checkout.path, harm);
    await prepare();
    expect([ran.length, filesIn(checkout.path)], harm).toEqual([setups, { ...FILES, ...MADE }]);
  }
});

test("what a build wrote among the packages is gone before the next build", async () => {
  const [{ checkout, prepare }] = await surveyed(1, { setup: "npm ci && touch node_modules/a/lib/built-$(cat a.txt)" });
  await prepare({ "a.txt": "b" });
  expect(sh(checkout.path, "ls node_modules/a/lib")).toBe("built-b\nx");
});

test("a change is seen whatever the names are", async () => {
  const names = ["-name", "two\\nlines", "é", "\\377"];
  const folders = names.map((name) => `"$(printf 'node_modules/${name}')"`);
  // Some file systems refuse a name that is not UTF-8.
  const install = folders.map((folder) => `mkdir -p ${folder} && printf x > ${folder}/x`).join("; ");
  for (const [index, { checkout, prepare, ran }] of (
    await surveyed(names.length, { install: `${install}; true` })
  ).entries()) {
    const isThere = sh(
      checkout.path,
      `test -d ${folders[index]} && printf y > ${folders[index]}/x && echo yes || true`,
    );
    await prepare();
    expect(ran, names[index]).toHaveLength(isThere ? 2 : 1);
  }
});
