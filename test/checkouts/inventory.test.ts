import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inventoryOf, type Survey, survey, sweep, takeInventory } from "../../src/checkouts/inventory.ts";
import { FILES_AT_A_TIME } from "../../src/system/files.ts";
import { sandbox, sh, write } from "../git/fixtures.ts";

function folder(): string {
  const root = join(sandbox(), "files");
  write(root, { top: "1", "a/one": "1", "a/b/two": "2", "a/b/c/three": "3", "d/four": "4" });
  return root;
}

const MUCH_LATER = Number.MAX_SAFE_INTEGER;

const surveyOf = (root: string, begun: number, earlier: Survey | null = null): Promise<Survey> =>
  survey(root, () => true, { begun, earlier });

test.each([
  ["a new file deep down", "echo x > a/b/c/new"],
  ["a replaced file", "rm a/b/two; echo longer > a/b/two"],
  ["a deleted folder", "rm -r a/b"],
  ["a folder that became a link to another", "mv a/b moved; ln -s ../moved a/b"],
  ["two folders that changed places", "mv a x; mv d a; mv x d"],
  ["a folder's mode", "chmod 750 a/b/c"],
])("a survey that builds on an earlier one has %s", async (_, change) => {
  const root = folder();
  sh(root, "touch -t 200001010000 . a a/b a/b/c d");
  const earlier = await surveyOf(root, MUCH_LATER);
  sh(root, change);
  const left = inventoryOf(await surveyOf(root, MUCH_LATER, earlier));
  expect(left).not.toEqual(inventoryOf(earlier));
  expect(left).toEqual(await takeInventory(root));
});

test("a file is not looked at only if its folder had settled", async () => {
  const root = folder();
  const [settled, recent] = [await surveyOf(root, MUCH_LATER), await surveyOf(root, 0)];
  sh(root, "echo more >> d/four");
  const now = await takeInventory(root);
  expect(inventoryOf(await surveyOf(root, 0, settled))).toEqual(inventoryOf(settled));
  expect(inventoryOf(await surveyOf(root, 0, recent))).toEqual(now);
});

test("a sweep deletes what is refused, and follows no link", async () => {
  const root = folder();
  sh(root, "ln -s a link");
  const left = await sweep(root, (path) => path !== "a/b" && !path.startsWith("link/"));
  expect([...left.keys()].sort()).toEqual(["a", "a/one", "d", "d/four", "link", "top"]);
  expect(await takeInventory(root)).toEqual(left);
});

test.each([
  ["folders", (n) => `${n}/file`],
  ["files", String],
])("a sweep of many %s lets other work go on meanwhile", async (_, pathOf) => {
  const root = join(sandbox(), "files");
  write(root, Object.fromEntries(Array.from({ length: 500 }, (_, n) => [pathOf(n), ""])));
  const counts = [];
  const look = () => {
    counts.push(readdirSync(root).length);
    if (counts.at(-1) > 0) setImmediate(look);
  };
  look();
  await sweep(root, () => false);
  const steps = [...counts, 0].slice(1).map((count, index) => counts[index] - count);
  expect(Math.max(...steps)).toBeLessThanOrEqual(FILES_AT_A_TIME);
});
