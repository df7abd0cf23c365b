import { lstatSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { retakeInventory, survey, sweep, takeInventory } from "../../src/git/inventory.ts";
import { sandbox, sh, write } from "./fixtures.ts";

function folder(): string {
  const root = join(sandbox(), "files");
  write(root, { top: "1", "a/one": "1", "a/b/two": "2", "a/b/c/three": "3", "d/four": "4" });
  return root;
}

/** A time of the file system that is later than every change so far. */
function nextTick(root: string): number {
  const touch = (): number => {
    writeFileSync(`${root}.tick`, "x");
    return lstatSync(`${root}.tick`).ctimeMs;
  };
  for (const first = touch(); ; ) {
    const now = touch();
    if (now > first) return now;
  }
}

test.each([
  ["a new file deep down", "echo x > a/b/c/new"],
  ["a replaced file", "rm a/b/two; echo longer > a/b/two"],
  ["a deleted folder", "rm -r a/b"],
  ["a folder that became a link to another", "mv a/b moved; ln -s ../moved a/b"],
  ["two folders that changed places", "mv a x; mv d a; mv x d"],
  ["a folder's mode", "chmod 750 a/b/c"],
])("an inventory that is taken again has %s", async (_, change) => {
  const root = folder();
  const begun = nextTick(root);
  const earlier = await survey(root, () => true);
  sh(root, change);
  const again = await retakeInventory(root, earlier, begun);
  expect(again).not.toEqual(earlier.left);
  expect(again).toEqual(await takeInventory(root));
});

test("only a folder that last changed before the survey began is believed", async () => {
  const root = folder();
  const begun = nextTick(root);
  const earlier = await survey(root, () => true);
  sh(root, "echo more >> d/four"); // leaves its folder as it was, as a change within one tick does
  expect(await retakeInventory(root, earlier, begun)).toEqual(earlier.left);
  const sameTick = lstatSync(join(root, "d")).ctimeMs;
  expect(await retakeInventory(root, earlier, sameTick)).toEqual(await takeInventory(root));
});

test("a sweep deletes what is refused, and follows no link", async () => {
  const root = folder();
  sh(root, "ln -s a link");
  const left = await sweep(root, (path) => path !== "a/b" && !path.startsWith("link/"));
  expect([...left.keys()].sort()).toEqual(["a", "a/one", "d", "d/four", "link", "top"]);
  expect(await takeInventory(root)).toEqual(left);
});
