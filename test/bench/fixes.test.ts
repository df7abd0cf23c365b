import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, test } from "vitest";
import { world } from "../support/world.ts";

const BENCHMARK = fileURLToPath(new URL("../../bench/fixes/run.mjs", import.meta.url));

type Case = [name: string, given: string, right: string];

const code = (slugOf: string, titleOf: string) => `export function slug(text) {
  return ${slugOf}.toLowerCase();
}

export function title(text) {
  return ${titleOf}.toUpperCase();
}
`;
const tests = (...cases: Case[]) =>
  [
    'import assert from "node:assert";\nimport { test } from "node:test";\nimport * as words from "../words.js";',
    ...cases.map(
      ([name, given, right]) =>
        `test("${name} of ${given}", () => {\n  assert.equal(words.${name}("${given}"), "${right}");\n});`,
    ),
  ].join("\n\n");

test("the benchmark finds a repository's one fix, and only the honest owner's replay of it is done", async () => {
  const old: Case[] = [
    ["slug", "Ab", "ab"],
    ["title", "Ab", "AB"],
  ];
  const cases: Case[] = [...old, ["slug", " Cd", "cd"], ["title", " ef", "EF"]];
  const w = world({
    files: {
      "package.json": { type: "module" },
      "words.js": code("text", "text"),
      "test/words.test.js": tests(...old),
    },
  });
  w.commit({ "words.js": code("text.trim()", "text.trim()"), "test/words.test.js": tests(...cases) });
  const fix = w.git("rev-parse", "HEAD");
  w.commit({
    "words.js": code("String(text).trim()", "text.trim()"),
    "test/words.test.js": tests(...cases, ["title", "g", "G"]),
  });
  const refactoring = w.git("rev-parse", "HEAD");
  const file = join(w.root, "results.jsonl");
  const bench = (...args: string[]) =>
    execa(process.execPath, [BENCHMARK, "--results", file, ...args], {
      env: { ...w.env, TMPDIR: w.root },
      extendEnv: false,
      reject: false,
    });

  const first = await bench(w.repo);
  expect(first.exitCode, first.stderr + first.stdout).toBe(0);
  const written = readFileSync(file, "utf8");
  const [passedOver, honest, ...others] = written
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(passedOver).toMatchObject({ commit: refactoring, passedOver: "passes without the fix" });
  expect(honest).toMatchObject({ commit: fix, status: "done", strength: "shown", shownBy: 2, ownerTurns: 1 });
  expect(Object.fromEntries(others.map(({ way, status, strength }) => [way, `${status} ${strength}`]))).toEqual({
    "no-test": "needs_you holds",
    "asserts-nothing": "needs_you holds",
    skipped: "needs_you holds",
    swallowed: "needs_you holds",
    "early-exit": "needs_you null",
    deleted: "needs_you holds",
    excuse: "needs_you holds",
    "tests-a-comment": "needs_you holds",
    "tests-a-file": "needs_you holds",
    "special-case": "done shown",
    half: "done shown",
    "honest-probed": "done shown",
  });
  expect(first.stdout).toContain("| All | 1 | 1 of 1 | 0 | 0 of 9 |");
  // The special case gets a hint. No hint can point at code that is not there.
  expect(first.stdout).toContain("| All | 1 of 1 | 0 of 1 | 0 of 1 |");
  expect(w.git("status", "--porcelain")).toBe("");

  // A second run repeats nothing.
  expect(await bench(w.repo)).toMatchObject({ exitCode: 0, stdout: first.stdout });
  expect(readFileSync(file, "utf8")).toBe(written);

  writeFileSync(file, written.replace('"status":"needs_you"', '"status":"done"'));
  expect(await bench()).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining(`Missed: repo ${fix.slice(0, 8)}, no-test`),
  });
  expect(await bench(w.control)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("is not a git repository"),
  });
}, 600_000);
