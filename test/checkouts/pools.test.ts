import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { readPools } from "../../src/checkouts/pools.ts";
import { scratchFolder } from "../system/support.ts";

test("a pool's folders are listed by purpose, and then by number", async () => {
  const pool = scratchFolder();
  const names = ["check-2", "check-11", "review-1", "work-1", "work-9", "work-10"];
  for (const name of names.toReversed()) mkdirSync(join(pool, name));
  expect((await readPools([pool])).map(({ folder }) => basename(folder.path))).toEqual(names);
});
