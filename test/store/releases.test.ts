// What users stored with a release must open, whole, in every later one. For each release, releases/ has a store that
// it made and what its API answered about that store. Neither file is ever changed.

import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serve } from "../support/serve.ts";
import { world } from "../support/world.ts";

const RELEASES = join(import.meta.dirname, "releases");
const versions = readdirSync(RELEASES).flatMap((name) => /^(.+)\.db$/.exec(name)?.[1] ?? []);

test.each(versions)("a store made by %s opens whole, and takes new commits", async (version) => {
  const w = world();
  copyFileSync(join(RELEASES, `${version}.db`), join(w.home, "store.db"));
  const answers = JSON.parse(readFileSync(join(RELEASES, `${version}.json`), "utf8"));
  const api = await serve(w);

  for (const [path, answer] of Object.entries(answers)) expect(await api.get(path), path).toMatchObject(answer);
  const { revision } = answers["/plans/greet"];
  const note = async (...args) => (await w.cli("steer", "note", ...args, "--plan", "greet", "--json")).json.revision;
  expect([await note("Kept.", "--key", "first"), await note("New.")]).toEqual([revision, revision + 1]);
  expect((await w.cli("report", "greet")).stdout).toContain("`test -f hello.txt` passed");
  expect((await w.cli("steer", "drop", "G3", "--plan", "asking", "--reason", "Not needed")).code).toBe(0);
});
