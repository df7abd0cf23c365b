// The record of what setup made holds a text for each folder. It must tell all that one entry for each file would.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Folder } from "../../src/checkouts/folder.ts";
import { readInstalled } from "../../src/checkouts/installed.ts";
import { takeInventory } from "../../src/checkouts/inventory.ts";
import { adopted, author, filesIn, makeRepository, project, runner, sandbox, sh } from "../git/fixtures.ts";

const FILES = { "package-lock.json": "{}", "src/one": "1" };
const SETUP = `mkdir -p node_modules/a/empty src/__pycache__
  touch .pnp.cjs src/.pnp.cjs src/__pycache__/one node_modules/a/x node_modules/a/y "node_modules/a/33188 1\n2" node_modules/\u00e4
  ln -s a node_modules/link`;

async function installed() {
  const made = await project(FILES);
  const checkout = await made.placed();
  const { ran, run } = runner(checkout);
  await checkout.setUp(SETUP, run);
  return { ...made, checkout, ran, run, folder: new Folder(checkout.path) };
}

test("it has each path that setup made, with its stamp", async () => {
  const { checkout, folder } = await installed();
  const { created } = await readInstalled(folder);
  const made = [...(await takeInventory(checkout.path))].filter(([path]) => /node_modules|pnp|pycache/.test(path));
  expect(made).toHaveLength(12);
  expect(new Map(created)).toEqual(new Map(made));
  for (const [path, stamp] of made) expect(created.get(path), path).toBe(stamp);
  for (const path of ["src", "src/one", "x", "node_modules/x"]) expect(created.has(path), path).toBe(false);
});

test.each([
  ["true", 1],
  ["touch node_modules/a/new node_modules/a/empty/new src/new", 1],
  ["rm node_modules/a/y", 2],
  ["find node_modules/a -type f -delete", 2],
  ["rmdir node_modules/a/empty", 2],
  ["chmod 700 node_modules/a", 2],
  ["cd node_modules/a; mv x z; mv y x; mv z y", 2],
  ["mv node_modules/a/x node_modules/a/empty", 2],
  ["echo more >> src/.pnp.cjs", 2],
])("after `%s`, setup has run %i times, and left what it first did", async (harm, runs) => {
  const { base, checkout, ran, run } = await installed();
  const listing = () => sh(checkout.path, "find . -name .git -prune -o -ls | awk '{ print $3, $11 }' | sort");
  const ready = listing();
  sh(checkout.path, harm);
  await checkout.fill({ head: base, author });
  await checkout.setUp(SETUP, run);
  expect([ran.length, listing()]).toEqual([runs, ready]);
});

test.each([
  ".pnp.cjs",
  "src/.pnp.cjs",
  "node_modules/a/x",
  "node_modules/a",
  "node_modules/a/x/y",
  "node_modules/link/y",
])("a commit that adds %s gets its own file there, and no earlier install", async (path) => {
  const { base, checkout, commit } = await installed();
  await checkout.fill({ head: await commit(base, { [path]: "ours" }), author });
  expect(filesIn(checkout.path)).toEqual({ ...FILES, [path]: "ours" });
});

test.runIf(process.platform === "linux")("names that are not UTF-8 are told apart, tracked or installed", async () => {
  const twinsIn = (folder) => `mkdir -p ${folder}; touch "$(printf '${folder}/\\376')" "$(printf '${folder}/\\377')"`;
  const root = sandbox();
  const repo = makeRepository(join(root, "repo"), FILES);
  sh(repo, `${twinsIn("src/odd")}; git add -A; git commit -qm Twins`);
  const { base, placed } = await adopted(root, repo);
  const checkout = await placed({ purpose: "check" });
  const { ran, run } = runner(checkout);
  const count = () => Number(sh(checkout.path, "find src/odd node_modules -type f | wc -l"));
  for (const round of ["first", "refilled"]) {
    await checkout.fill({ head: base, author });
    await checkout.setUp(twinsIn("node_modules"), run);
    expect(count(), round).toBe(4);
    await checkout.scrub();
    expect(count(), `${round} and scrubbed`).toBe(4);
  }
  expect(ran).toHaveLength(1);
});

test.each([
  ["of version 0.1.0", {}],
  ["whose packages cannot be read", { packages: { count: 1 } }],
])("a record %s still keeps what setup made out of the owner's work", async (_, more) => {
  const { placed, acquire, changed } = await project(FILES);
  const first = await placed({ reservedFor: "G1" });
  const before = await takeInventory(first.path);
  await first.setUp("mkdir gen; touch gen/a gen/b", runner(first).run);
  const created = [...(await takeInventory(first.path))].filter(([path]) => !before.has(path));
  const { installedFile } = new Folder(first.path);
  writeFileSync(
    installedFile,
    JSON.stringify({ ...JSON.parse(readFileSync(installedFile, "utf8")), created, ...more }),
  );
  sh(first.path, "echo mine > gen/b");
  await first.release();
  expect(await changed(await acquire({ reservedFor: "G1" }))).toEqual(["added gen/b"]);
});
