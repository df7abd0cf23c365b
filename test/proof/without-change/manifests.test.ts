// Of a manifest, the run without the change gets the parts that are there for tests, and none that may be the fix.

import * as toml from "smol-toml";
import { expect, test } from "vitest";
import { differsOnlyInComments } from "../../../src/proof/without-change/comments.ts";
import { mergeMakefile, mergeManifest } from "../../../src/proof/without-change/manifests.ts";

function textOf(path: string, part: string, value: string): string {
  const table = part.split(".").reduceRight((inner, key) => ({ [key]: inner }), value);
  if (path.endsWith(".cfg")) return `[${part}]\n${value}\n`;
  return path.endsWith(".toml") ? toml.stringify(table) : JSON.stringify(table);
}

test.each([
  [
    "package.json",
    "scripts.test scripts.rebuild scripts.builds devDependencies.prepare wireit.scripts.build wireit.a devDependencies.a jest.a",
    "scripts.build scripts.prestart scripts.postinstall dependencies.a a.scripts.b jester.a",
  ],
  ["deno.json", "tasks.a test.a", "imports.a a.test.b"],
  ["setup.cfg", "tool:pytest flake8", "options myflake8"],
  [
    "pyproject.toml",
    "dependency-groups.a project.optional-dependencies.testing tool.pytest.a tool.uv.dev-dependencies",
    "project.dependencies project.optional-dependencies.fast tool.setuptools.a",
  ],
  [
    "Cargo.toml",
    "dev-dependencies.a target.unix.dev-dependencies.a profile.test.a",
    "dependencies.a features.test profile.release.a workspace.dependencies.a.version",
  ],
])("of %s, a change to a part for tests is taken, and no other", (path, forTests, others) => {
  const isTaken = (part: string) =>
    mergeManifest(path, textOf(path, part, "old"), textOf(path, part, "now")).text.includes("now");
  expect([forTests.split(" ").filter((part) => !isTaken(part)), others.split(" ").filter(isTaken)]).toEqual([[], []]);
});

test("a new build script or shared dependency is taken, since a test may need it", () => {
  for (const [path, part] of [
    ["package.json", "scripts.build"],
    ["Cargo.toml", "workspace.dependencies.a.version"],
  ])
    expect(mergeManifest(path, "", textOf(path, part, "now")).text).toBe(textOf(path, part, "now"));
});

test.each([
  [{ scripts: { test: "a" }, my: { workspaces: 1 } }, "before"],
  [{ devDependencies: { a: "1" } }, "after"],
  [{ devDependencies: { a: "1" }, overrides: { b: "1" } }, "mixed"],
  [{ workspace: { members: ["a"] } }, "mixed"],
  [{ workspaces: ["a"] }, "mixed"],
])("with %j, the dependencies are those of %s", (after, dependencies) => {
  expect(mergeManifest("package.json", "{}", JSON.stringify(after)).dependencies).toBe(dependencies);
});

test("a new setting of a shared dependency that was there may be the fix", () => {
  const before = '[workspace.dependencies.a]\nversion = "1" # Why.\n';
  expect(mergeManifest("Cargo.toml", before, `${before}features = ["fixed"]\n`).text).toBe(before);
});

test("a part that is named like a prototype changes no object", () => {
  const { text } = mergeManifest("package.json", "{}", '{ "scripts": { "__proto__": { "a": 1 } }, "main": "a" }');
  expect([text, {}.a]).toEqual(["{}", undefined]);
});

test("a Makefile with no change for tests gets none of its other new rules", () => {
  expect(mergeMakefile("all:\nlint:\n", "all:\nlint:\nother:\n")).toBe("all:\nlint:\n");
});

test("a manifest that does not parse, or is of no known kind, is not merged", () => {
  expect([
    mergeManifest("package.json", "{", "{}"),
    mergeManifest("package.json", "{}", "{"),
    mergeManifest("a.json", "{}", "{}"),
  ]).toEqual([null, null, null]);
});

test("Go's new modules are added, and the old ones keep their versions", () => {
  const after = "require  ab v2.0\nrequire (\n\tcd v1.2 // indirect\r\n\tef v1\n)\n// gh v1\n\tij v1 => x\n";
  expect(mergeManifest("go.mod", "require ab v1.0\n", after)).toEqual({
    text: "require ab v1.0\n\nrequire cd v1.2\n\nrequire ef v1\n",
    dependencies: "before",
  });
});

test.each([
  ["build:\n\told test\n", "build:\n\tnow test\nother:\n\tnow\n", "build:\n\told test\n"],
  [
    "all: a\n\nunit-test:\n\told\ncheck:\n\told\n",
    "all: b\n\nunit-test:\n\tnow \\\nmore:\n",
    "all: a\n\nunit-test:\n\tnow \\\nmore:\n",
  ],
  ["all:\n", "all:\nFLAGS ?= a\ntest:\n\tnow", "all:\n\nFLAGS ?= a\n\ntest:\n\tnow\n"],
  ["all:\n", ".PHONY: test\nall:\nlint:\ntest:\n", "all:\n\nlint:\n\ntest:\n\n.PHONY: test\n"],
  ["test:\n\told\n\n", "test:\n\told\n", "test:\n\told\n\n"],
])("a Makefile gets only the rules that are for tests, and what is new with them (%#)", (before, after, merged) => {
  expect(mergeMakefile(before, after)).toBe(merged);
});

test("a comment that a tool obeys is code, and one that only looks so is not", async () => {
  const isProse = (path: string) => (comment: string) => differsOnlyInComments(path, "a\n", `a\n${comment}\n`);
  const obeyed = [
    "//go:build a",
    "/// <reference />",
    "///<a />",
    "// @ts-ignore",
    "/*#__PURE__*/",
    "// coding: a",
    "// type: a",
    "// webpackChunkName",
  ];
  const prose = [
    "// a #! b",
    "// see //go:build",
    "// a @ b",
    "// its type: a",
    "/// Why.",
    "// webpack",
    "// decoding: a",
  ];
  expect(await Promise.all([...obeyed, ...prose].map(isProse("a.js")))).toEqual([
    ...obeyed.map(() => false),
    ...prose.map(() => true),
  ]);
  expect(await Promise.all(["/// Why.", "/*! Why. */", "// a /// b", "/* Why. */"].map(isProse("a.rs")))).toEqual([
    false,
    false,
    true,
    true,
  ]);
});
