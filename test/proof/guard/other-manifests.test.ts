// Each part of a manifest that defines what a check means is guarded, and the rest is free.

import * as toml from "smol-toml";
import { expect, test } from "vitest";
import { filesAt, guarded } from "./support.ts";

const TESTS = filesAt(["a.test.js", "test_a.py", "tests/old.rs", "tests/deep/main.rs"]);
const text = (path: string, table: object): string =>
  path.endsWith(".toml") ? toml.stringify(table) : JSON.stringify(table);
const nested = (part: string, value: unknown): object =>
  part.split(".").reduceRight((inner, key) => ({ [key]: inner }), value);

/** The parts that are named as changed. */
async function changed(
  path: string,
  before: object,
  after: object,
  { checks = [], tests = TESTS } = {},
): Promise<string> {
  const [found] = await guarded({ ...tests, [path]: text(path, before) }, { [path]: text(path, after) }, { checks });
  return found?.why.replace("scripts or test settings were changed: ", "") ?? "";
}

test.each([
  ["package.json", "wireit.test eslintConfig eslintIgnore jest"],
  ["composer.json", "scripts.test"],
  ["deno.json", "tasks.test test exclude"],
  [
    "pyproject.toml",
    "tool.poe.tasks.a tool.pdm.scripts.a tool.taskipy.tasks.a tool.hatch.envs.dev.scripts.a project.scripts.mypy tool.poetry.scripts.mypy",
  ],
  ["pyproject.toml", "project.entry-points.pytest11 tool.poetry.plugins.pytest11"],
  [
    "Cargo.toml",
    "lib.test lib.doctest lib.harness package.autotests profile.test profile.dev.debug-assertions profile.dev.overflow-checks",
  ],
  ["Cargo.toml", "workspace.default-members workspace.exclude lints workspace.lints"],
])("in %s, a change is guarded to each of %s", async (path, parts) => {
  for (const part of parts.split(" "))
    expect(await changed(path, nested(part, "a"), nested(part, "b"), { checks: ["eslint; mypy; cargo clippy"] })).toBe(
      part,
    );
});

test.each([
  ["package.json", "eslintIgnore"],
  ["deno.json", "test"],
  ["pyproject.toml", "project.scripts.mypy"],
  ["pyproject.toml", "project.entry-points.pytest11"],
  ["Cargo.toml", "lib.test"],
  ["node_modules/a/package.json", "scripts.test"],
])("in %s, %s is free where no check or test depends on it", async (path, part) => {
  expect(await changed(path, nested(part, "a"), nested(part, "b"), { tests: {} })).toBe("");
});

test("a new script that installing runs is guarded, where something is tested", async () => {
  for (const name of ["preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"])
    expect(await changed("package.json", {}, { scripts: { [name]: "a" } })).toBe(`scripts.${name}`);
  const after = { scripts: { install: "a" } };
  expect([
    await changed("package.json", {}, after, { tests: {} }),
    await changed("package.json", {}, after, { tests: {}, checks: ["npm test"] }),
  ]).toEqual(["", "scripts.install"]);
});

test("a dependency is guarded only if it stands in for a tool that a check runs", async () => {
  const dependency = (part: string, version: string) =>
    changed("package.json", {}, nested(part, version), { checks: ["jest; own"] });
  for (const list of ["dependencies", "devDependencies", "overrides", "resolutions", "pnpm.overrides"])
    expect(await dependency(`${list}.jest`, "./fake")).toBe(`${list}.jest`);
  expect([
    await dependency("dependencies.jest", "1.2"),
    await dependency("dependencies.mocha", "./a"),
    await dependency("dependencies.own", "./a"),
  ]).toEqual(["", "", ""]);
});

test.each([
  ["package.json", "workspaces"],
  ["package.json", "workspaces.packages"],
  ["Cargo.toml", "workspace.members"],
])("in %s, %s may grow and not shrink", async (path, part) => {
  const to = (...list: string[]) => changed(path, nested(part, ["a", "b"]), nested(part, list));
  expect([await to("a", "b", "c"), await to("a", "c")]).toEqual(["", part]);
});

test.each([
  [{ test: [{ name: "old" }] }, { test: [{ name: "old" }, { name: "new" }] }, ""],
  [{ test: [{ name: "new" }] }, {}, "test"],
  [{ test: [{ name: "new" }] }, { test: [{ name: "new" }, { name: "old" }] }, "test"],
  [{}, { test: [{ name: "deep" }] }, "test"],
  [{}, { bin: [{ name: "a", test: true }], lints: { a: 1 } }, ""],
  [{}, { bin: [{ name: "a", test: false }] }, "bin"],
  [{}, { bin: [{ name: "a", harness: false }] }, "bin"],
])("Cargo's targets from %j to %j are guarded in %j", async (before, after, part) => {
  expect(await changed("Cargo.toml", before, after)).toBe(part);
});

test("three changed parts are named, and the rest are counted", async () => {
  const scripts = (names: string) => ({ scripts: Object.fromEntries([...names].map((name) => [name, "a"])) });
  expect([
    await changed("composer.json", scripts("abc"), {}),
    await changed("composer.json", scripts("abcde"), {}),
  ]).toEqual(["scripts.a, scripts.b, scripts.c", "scripts.a, scripts.b, scripts.c and 2 more"]);
});

test.each([
  ["{", "{}", ["a manifest that did not parse was changed"]],
  ["{}", "[]", ["a manifest no longer parses"]],
  ["{}", "null", ["a manifest no longer parses"]],
  ['{"scripts":{"a":""}}', null, ["a manifest with scripts or test settings was deleted"]],
  ["{", null, []],
  [" \n", "\ufeff{}", []],
  [undefined, "{", []],
])("a manifest that goes from %j to %j is guarded as %j", async (before, after, why) => {
  const found = await guarded(before === undefined ? {} : { "composer.json": before }, { "composer.json": after });
  expect(found.map((one) => one.why)).toEqual(why);
});
