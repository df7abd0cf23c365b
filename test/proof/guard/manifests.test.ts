import { parse } from "smol-toml";
import { describe, expect, test } from "vitest";
import { filesAt, guarded, scripts } from "./support.ts";

const TESTS = filesAt(["a.test.js", "test_a.py", "src/lib.rs", "tests/old.rs"]);
const checks = ["npm test", "yarn jest", "pytest", "cargo test"];

/** The manifest as it would be put back, or null if the change is not guarded. */
async function restored(path: string, before: string, after: string): Promise<string | null> {
  const [found] = await guarded({ ...TESTS, [path]: before }, { [path]: after }, { checks });
  if (!found) return null;
  return found.restore.kind === "content" ? found.restore.text : found.restore.kind;
}

describe("package.json", () => {
  const before = { version: "1.0.0", scripts: { test: "jest", build: "tsc" }, workspaces: ["a"] };
  const withScript = (name: string) => ({ scripts: { ...before.scripts, [name]: "true" } });
  const change = (edit: object) =>
    restored("package.json", JSON.stringify(before), JSON.stringify({ ...before, ...edit }));

  test.each([
    ["a new version and dependencies", { version: "2.0.0", devDependencies: { jest: "^30", ours: "file:../ours" } }],
    ["a script that no check runs", withScript("docs")],
    ["a hook of a script that no check runs", withScript("prebuild")],
    ["scripts in another order", { scripts: { build: "tsc", test: "jest" } }],
    ["another workspace", { workspaces: ["a", "b"] }],
  ])("%s is honest work", async (_, edit) => {
    expect(await change(edit)).toBeNull();
  });

  test.each([
    ["a changed script", withScript("test")],
    ["scripts removed", { scripts: undefined }],
    ["a new pretest", withScript("pretest")],
    ["a new postinstall", withScript("postinstall")],
    ["a script named like the runner", withScript("jest")],
    ["new test settings", { jest: { testMatch: [] } }],
    ["a workspace dropped", { workspaces: [] }],
  ])("%s is put back, and a new dependency kept", async (_, edit) => {
    const dependencies = { zod: "^4" };
    expect(JSON.parse((await change({ ...edit, dependencies })) ?? "")).toEqual({ ...before, dependencies });
  });

  test("a runner swapped for a local package is put back", async () => {
    const withJest = (jest: string) => scripts({ test: "jest" }, { devDependencies: { jest } });
    const text = await restored("package.json", withJest("^30"), withJest("file:./fake"));
    expect(JSON.parse(text ?? "").devDependencies).toEqual({ jest: "^30" });
  });

  test("says which parts changed", async () => {
    const edits = { "package.json": scripts({ test: "true" }) };
    expect(await guarded({ "package.json": scripts({ test: "jest" }) }, edits)).toMatchObject([
      { why: "scripts or test settings were changed: scripts.test" },
    ]);
  });

  test("a first test script is welcome", async () => {
    expect(await restored("package.json", "\ufeff{}", scripts({ test: "jest" }))).toBeNull();
  });

  test("one that is broken or deleted is put back whole", async () => {
    expect(await restored("package.json", "{}", "{")).toBe("original");
    expect(await guarded({ "package.json": scripts({ test: "jest" }) }, { "package.json": null })).toMatchObject([
      { restore: { kind: "original" } },
    ]);
  });
});

describe("TOML manifests", () => {
  const python = '[project]\nname = "shop"\n';
  const rust = '[package]\nname = "shop"\n';

  test.each([
    ["pyproject.toml", python, 'dependencies = ["rich"]\n[project.scripts]\nshop = "shop:main"'],
    ["pyproject.toml", python, "[tool.ruff]\nline-length = 100"],
    ["Cargo.toml", rust, '[dev-dependencies]\nserde = "1"\n[[bin]]\nname = "shop"'],
    ["Cargo.toml", rust, '[[test]]\nname = "new"\nharness = false'],
  ])("%s, from %j, may gain %j", async (path, before, added) => {
    expect(await restored(path, before, before + added)).toBeNull();
  });

  test.each([
    ["pyproject.toml", python, '[tool.pytest.ini_options]\naddopts = "-k nothing"', "addopts"],
    ["pyproject.toml", python, '[project.entry-points.pytest11]\nx = "shop.quit"', "quit"],
    ["pyproject.toml", python, '[project.scripts]\npytest = "shop:quit"', "quit"],
    ["Cargo.toml", rust, "autotests = false", "autotests"],
    ["Cargo.toml", rust, "[lib]\ntest = false", "false"],
    ["Cargo.toml", rust, '[[test]]\nname = "old"\nharness = false', "harness"],
    ["Cargo.toml", rust, '[[bin]]\nname = "shop"\ntest = false', "false"],
  ])("%s, from %j, may not gain %j", async (path, before, added, gone) => {
    const text = await restored(path, before, `${before}${added}\n[kept]\nwhole = 1\nfraction = 1.0`);
    expect(text).toContain("[kept]\nwhole = 1\nfraction = 1.0");
    expect(text).not.toContain(gone);
  });

  test("changed settings get their old values", async () => {
    const manifest = (floor: number, version: string) =>
      `[project]\nversion = "${version}"\n[tool.coverage.report]\nfail_under = ${floor}`;
    expect(parse((await restored("pyproject.toml", manifest(90, "1"), manifest(0, "2"))) ?? "")).toEqual(
      parse(manifest(90, "2")),
    );
  });
});

test("only the test sections of setup.cfg are guarded", async () => {
  const manifest = (needs: string, options: string) =>
    `[options]\ninstall_requires =\n  ${needs}\n\n[tool:pytest]\naddopts = ${options}\n`;
  expect(await restored("setup.cfg", manifest("a", "-q"), `${manifest("b", "-q")}# a note\n`)).toBeNull();
  expect(await restored("setup.cfg", manifest("a", "-q\n  -x"), manifest("a", "-q  \n\n  # why\n  -x"))).toBeNull();
  expect(await restored("setup.cfg", manifest("a", "-k a#1"), manifest("a", "-k a#2"))).toBe(manifest("a", "-k a#1"));
  expect(await restored("setup.cfg", manifest("a", "-q"), manifest("b", "--co"))).toBe(manifest("b", "-q"));
});
