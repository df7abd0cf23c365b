// Names and texts that only look like something which the run without the change takes from the goal.

import { expect, test } from "vitest";
import { differsOnlyInComments } from "../../../src/proof/without-change/comments.ts";
import { mergeManifest } from "../../../src/proof/without-change/manifests.ts";
import { rolesOf } from "../../../src/proof/without-change/roles.ts";
import { declarationOf } from "../../../src/proof/without-change/rust-modules.ts";
import { type Files, inputFor } from "../guard/support.ts";
import { laidOver, takenPaths } from "./support.ts";

const ONE = "#[test]\nfn one() {}\n";
const VITEST = "if (import.meta.vitest) { it('a', f); }\n";
const example = (mark: string, code: string): string => `${mark} \`\`\`\n${mark} ${code}\n${mark} \`\`\`\n`;

test.each([
  [
    "src/lib.rs",
    "docs that are commented out",
    `${example("// ///", "a();")}fn a() {}\n${ONE}`,
    `fn a() { b }\n${ONE}`,
  ],
  ["src/lib.rs", "a crate's docs that are commented out", `${example("// //!", "a();")}fn a() {}\n${ONE}`, ONE],
  ["src/lib.rs", "a new module without tests", `mod a { fn b() {} fn c() {} }\n${ONE}`, ONE],
  ["src/lib.rs", "a module that had a file of its own", `mod a { ${ONE} }`, "mod a;"],
  ["a.py", "a prompt in a string that is no docstring", 'with a:\n    """>>> f()"""\n', "b = 1\n"],
  ["src/lib.rs", "fences that open no example", "// /// ```\n/// As ```a```.\nfn a() {}\n", "fn a() {}\n"],
  ["vite.config.json", "data that is named like Vite's settings", '({ "test": {} })', "{}"],
  ["a.js", "a prompt in JavaScript", `">>> f()";\n${VITEST}`, VITEST],
  ["A.vue", "a mention of tests", "<script>\nf(import.meta.vitest);\n</script>\n", "<p></p>\n"],
  ["Cargo.toml", "a table that is named like shared dependencies", '[lib.workspace.dependencies]\na = "1"\n', ""],
  ["vite.config.shared.js", "a file that is named like Vite's settings", "export default { test: {} };", "f();"],
])("%s gains nothing from %s", async (path, _, after, before) => {
  expect(await laidOver({ [path]: before }, { [path]: after })).toEqual({});
});

test.each([
  ["a.vue.ts", "f();\n", `g();\n${VITEST}`, `f();\n\n${VITEST}\n`],
  ["a.py", "def f():\n    a\n", 'def f():\n    """>>> f()"""\n    b\n', 'def f():\n    """>>> f()"""\n    a\n'],
  [
    "src/lib.rs",
    "fn a() {}\n#[test]\nfn old() { b(); }\n",
    `use fix::b;\n${example("///", "a();")}fn a() {}\n#[test]\nfn old() { b(); }\n`,
    `${example("///", "a();")}fn a() {}\n#[test]\nfn old() { b(); }\n`,
  ],
])("%s gets its new test and nothing else", async (path, before, after, laid) => {
  expect(await laidOver({ [path]: before }, { [path]: after })).toEqual({ [path]: laid });
});

test.each([
  ["shop.rs/a/mod.rs", "shop.rs/a.rs", ONE],
  ["shop.py/a/__init__.py", "shop.py/a.py", '""">>> f()"""\n'],
  ["shop/mod.rs.d/a.rs", "shop/mod.rs.d/a/mod.rs", ONE],
])("%s keeps its place when it moves to %s", async (from, to, text) => {
  expect(await takenPaths({ [from]: "" }, { [from]: null, [to]: text })).toEqual([from]);
});

test("the example of a foreign function is taken", async () => {
  const file = (docs: string) => ({ "src/lib.rs": `extern "C" {\n${docs}fn a();\n}\n` });
  expect(await laidOver(file(""), file(example("///", "a();")))).toEqual(file(example("///", "a();")));
});

test("a class stays whole when it gains a class of tests", async () => {
  const old = "class A:\n    size = 12\n";
  expect((await laidOver({ "a.py": old }, { "a.py": `${old}    class T(TestCase): ...\n` }))["a.py"]).toContain(old);
});

test("a new program at the root keeps a main function beside its tests", async () => {
  expect((await laidOver({}, { "main.rs": `fn main() { fix(); }\n${ONE}` }))["main.rs"]).toContain("fn main() {}");
});

test("a snapshot that is named like a new module does not bring that module", async () => {
  const edits = { "src/lib.rs": "mod cart;", "src/cart.rs": "fn fix() {}", "src/cart.snap": "" };
  expect(await takenPaths({ "src/lib.rs": "" }, edits)).toEqual(["src/cart.snap"]);
});

test.each([
  ["lib.rs.d/a.rs", "lib.rs.d/mod.rs"],
  ["b/mod.rs.d/a.rs", "b/mod.rs.d/mod.rs"],
  ["a.old/mod.rs", undefined],
  ["a(.rs", undefined],
  ["(a.rs", undefined],
])("the module %s is declared in %s", async (path, parent) => {
  const { after } = inputFor({ "lib.rs": "mod a;", [parent ?? "main.rs"]: "mod a;" }, {});
  expect((await declarationOf(path, after))?.parent).toBe(parent);
});

test("Go's lists of modules stay as they were if no Go test changed, in any folder", async () => {
  const base = { "api/go.mod": "module m\n", "api/go.sum": "", "api/package.json": "{}" };
  const edits = {
    "api/go.mod": "module m\nrequire a v1\n",
    "api/go.sum": "a v1 h\n",
    "api/package.json": '{"devDependencies": {"a": "1"}}',
  };
  expect(await takenPaths(base, edits)).toEqual(["api/package.json"]);
});

test("a Go module is required however far it is indented", () => {
  expect(mergeManifest("go.mod", "", "require (\n    a v1\n)\n").text).toBe("\nrequire a v1\n");
});

test("a comment that mentions cgo is only a comment", async () => {
  expect(await differsOnlyInComments("a.go", "package a\n", 'package a\n// We do not import "C".\n')).toBe(true);
});

test.each<[string, string, string, Files, string?]>([
  ["a_test.gone_test.js", "program", "f();", { "main.js": 'import "./a_test.gone_test.js";' }],
  ["mock/a.go", "test", 'import (\n    "testing"\n)', {}],
  ["run_test_all.sh", "test", "f", {}, "sh run_test_all.sh"],
  ["go.sum.in", "test", "", { "a.test.js": 'read("go.sum.in");' }],
  ["a.txt.in", "program", ">>> 1", {}, "pytest"],
  ["a.py.rb", "program", "A = 1", { "a.test.js": 'read("a.py.rb");' }],
  ["rows.js", "test", "// rows.js\nexport default [];", { "a.test.js": 'import "./rows.js";' }],
  ["fixtures.py", "test", "f()", { "pyproject.toml": '# [project.scripts]\n# a = "fixtures:main"\n' }],
])("the new file %s has the role of a %s", async (path, role, text, others, check) => {
  const input = inputFor({}, { [path]: text, ...others }, { checks: check ? [check] : [] });
  expect((await rolesOf(input)).get(path)).toBe(role);
});
