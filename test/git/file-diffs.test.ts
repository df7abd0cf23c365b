// A diff by file, and following a line from one commit to another, on real git.

import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { diffFiles } from "../../src/git/file-diffs.ts";
import { followLine, lineFollower } from "../../src/git/follow-lines.ts";
import { bindGit, type Git } from "../../src/git/git.ts";
import { linesOf } from "../../web/diff/lines.ts";
import { world } from "../support/world.ts";

const LONG = Array.from({ length: 30 }, (_, n) => `line ${n + 1}\n`).join("");

function changed() {
  const w = world({ files: { "a b/c.txt": "x\n", link: "text\n", "old name": LONG, zone: "gone\n" } });
  for (const path of ["link", "old name", "zone"]) rmSync(join(w.repo, path));
  symlinkSync("README.md", join(w.repo, "link"));
  w.commit({
    ":colon": "-- a\r\n",
    "a b/c.txt": "diff --git a/y b/y\né",
    big: "large\n".repeat(500),
    new: `first\n${LONG}`,
    'é"': Buffer.from([0, 1]),
  });
  return { git: bindGit({ cwd: w.repo }), from: w.git("rev-parse", "HEAD^"), to: w.git("rev-parse", "HEAD") };
}

test("each file gets its own patch, whatever its name, and however git's output is divided", async () => {
  const { git, from, to } = changed();
  const room = { each: 1000, all: 10_000 };
  const files = await diffFiles(git, from, to, room);
  const read = ({ path, kind, patch }) => [
    path,
    kind,
    patch && linesOf(patch).map((line) => `${line.kind} ${line.text}`),
  ];
  expect(files.map(read)).toEqual([
    [":colon", "add", ["add -- a\r"]],
    ["a b/c.txt", "modify", ["remove x", "add diff --git a/y b/y", "add é"]],
    ["big", "add", null],
    ["link", "modify", ["remove text", "add README.md"]],
    ["new", "rename", ["add first", "same line 1", "same line 2", "same line 3"]],
    ["zone", "delete", ["remove gone"]],
    ['é"', "add", []],
  ]);
  expect(files.slice(4)).toMatchObject([
    { oldPath: "old name", added: 1 },
    { removed: 1, newId: null },
    { binary: true },
  ]);

  const byByte: Git = (args, { onOutput, ...options } = {}) =>
    git(args, { ...options, onOutput: onOutput && ((chunk) => [...chunk].map((byte) => onOutput(Buffer.of(byte)))) });
  expect(await diffFiles(byByte, from, to, room)).toEqual(files);

  const all = files[0].bytes + files[5].bytes;
  const kept = (await diffFiles(git, from, to, { each: 1000, all })).filter(({ patch }) => patch !== null);
  expect(kept.map(({ path }) => path)).toEqual([":colon", "zone"]);
});

test("a line is followed into a renamed file, and a path that names nothing has no code", async () => {
  const { git, from, to } = changed();
  const follow = lineFollower(git);
  expect(await follow(from, to, "./old name", 7)).toEqual({ path: "new", line: 8, changed: false, code: "line 7" });
  expect(await follow(from, to, "zone", 1)).toEqual({ path: "zone", line: null, changed: true, code: "gone" });
  expect(await follow(from, to, "old name", 99)).toMatchObject({ path: "new", line: null, code: null });
  for (const path of ["../x", "a\0b", "a b"]) expect((await follow(from, to, path, 1)).code).toBe(null);
});

test.each([
  ["lines are added above", "a|b|c", "x|y|a|b|c", 2, { line: 4, changed: false }],
  ["lines are removed above", "a|b|}|c|}", "}|c|}", 5, { line: 3, changed: false }],
  ["it is edited among new lines", "a|let total = 1|c", "a|// why|let total = 2|x|c", 2, { line: 3, changed: true }],
  ["it moves, and is indented", "a|b|c|d", "b|c|d|  a", 1, { line: 4, changed: false }],
  ["it is removed", "a|b|c", "a|c", 2, { line: null, changed: true }],
  ["it is removed, and another reads the same", "a|}|b|}", "a|b|}", 2, { line: null, changed: true }],
  ["other code takes its place", "a|let total = 1|c", "a|foo()|bar()|c", 2, { line: null, changed: true }],
])("where a line is once %s", (_, before, after, line, expected) => {
  expect(followLine(before.split("|"), after.split("|"), line)).toEqual(expected);
});
