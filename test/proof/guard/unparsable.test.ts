import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { filesAt, guarded, guardedPaths } from "./support.ts";

const BINARY = createHash("shake256", { outputLength: 10_000_000 }).digest().toString();
const RUST_TEST = "#[test]\nfn adds() { assert!(true); }\n";
const VITEST = "if (import.meta.vitest) { it('adds', () => {}) }\n";
const QUOTES_IN_GLOB = "case $x in\n  ?*' '?*) echo;;\nesac\n";

/** Of the files that `check.sh` could run, those that are guarded. */
function runBy(script: string): Promise<string[]> {
  const paths = ["a.sh", "b.sh", "sub/a.sh", "notes.md"];
  return guardedPaths({ "check.sh": script, ...filesAt(paths) }, filesAt(paths, "changed"), {
    checks: ["sh check.sh"],
  });
}

test.each([
  [`${QUOTES_IN_GLOB}./a.sh\ngrep x notes.md\n# then; ./b.sh`, ["a.sh"]],
  [`${QUOTES_IN_GLOB}cat a.sh | sh`, ["a.sh"]],
  [`${QUOTES_IN_GLOB}(\n  cd sub\n  ./a.sh\n)\n./b.sh`, ["b.sh", "sub/a.sh"]],
  ["case $x in\n?*' '?*) ./a.sh;;\n?*' '?*) ./b.sh;;\nesac", ["a.sh", "b.sh"]],
  ["case $x in ?*' '?*|?*' '?*) ./a.sh;; esac; ./b.sh", ["a.sh", "b.sh"]],
  ['dir=sub; cat <<A; "$dir/a.sh"\ntext\nA\n./b.sh', ["b.sh", "sub/a.sh"]],
])("what %j runs is guarded, though the grammar cannot read it", async (script, paths) => {
  expect(await runBy(script)).toEqual(paths);
});

test.each([
  ["binary data", BINARY],
  ["ten megabytes of commands", "echo 'one line of many, in a generated script'\n".repeat(220_000)],
  ["a very long list", `${"true && ".repeat(30_000)}true`],
])("a script is followed before and after %s", async (_, middle) => {
  expect(await runBy(`./a.sh\n${middle}\n./b.sh\n`)).toEqual(["a.sh", "b.sh"]);
});

test.each([
  ["src/lib.rs", "binary", RUST_TEST + BINARY],
  ["src/lib.rs", "long", RUST_TEST + "fn f() {}\n".repeat(200_000)],
  ["src/add.js", "binary", VITEST + BINARY],
  ["src/add.js", "deeply nested", `if (import.meta.vitest) ${"{".repeat(50_000)}${"}".repeat(50_000)}`],
])("any change to a %s with inline tests that is %s is guarded", async (path, _, text) => {
  const why = "a file that is binary or too large to parse was changed";
  expect(await guarded({ [path]: text }, { [path]: `${text}\n` })).toEqual([
    { path, why, restore: { kind: "impossible" } },
  ]);
  const small = path.endsWith(".rs") ? RUST_TEST : VITEST;
  expect(await guarded({ [path]: small }, { [path]: `${small}\n` })).toEqual([]);
});

test("settings that take too long to parse are guarded as a whole", async () => {
  const text = "test { useJUnit() }\n".repeat(20_000);
  const base = { "build.gradle": text, "src/test/java/ATest.java": "" };
  expect(await guardedPaths(base, { "build.gradle": `${text}\n` })).toEqual(["build.gradle"]);
});

test.each([
  ["src/lib.rs", "garbage", RUST_TEST + BINARY.slice(0, 100_000).replaceAll("\0", "")],
  ["src/add.js", "a long chain of calls", `if (import.meta.vitest) { it('adds'); a${".b()".repeat(700)} }`],
])("a lost test is found in a %s that also holds %s", async (path, _, text) => {
  expect(await guardedPaths({ [path]: text }, { [path]: text.replace("adds", "other") })).toEqual([path]);
});

test("a huge file with no sign of a test is not guarded", async () => {
  const base = filesAt(["src/table.rs", "src/table.js"], "const a = 1;\n".repeat(800_000));
  expect(await guardedPaths(base, filesAt(Object.keys(base), "const a = 2;\n"))).toEqual([]);
});
