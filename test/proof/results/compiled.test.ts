// The tests of Cargo and Go are read from what they print.

import { describe, expect, test } from "vitest";
import { Findings, MOST_TESTS } from "../../../src/proof/results/findings.ts";
import { GoReader } from "../../../src/proof/results/go.ts";
import { createMasker } from "../../../src/system/secrets/masking.ts";
import { collect, counts, folderWith, STOPPED } from "./collecting.ts";

describe("Cargo", () => {
  const CRATE = {
    "Cargo.toml": 'name = "my-crate"',
    "src/lib.rs": "fn top() {}",
    "src/a.rs": "",
    "src/a/b/mod.rs": "",
    "tests/it.rs": "fn whole() {}",
  };
  const LIB = "     Running unittests src/lib.rs (target/debug/deps/my_crate-0a1b2c)";
  const summary = (passed, failed = 0, ignored = 0, measured = 0) =>
    `test result: ok. ${passed} passed; ${failed} failed; ${ignored} ignored; ${measured} measured; 0 filtered out; finished in 0.00s`;
  const passing = (...names) => [
    `running ${names.length} test${names.length === 1 ? "" : "s"}`,
    ...names.map((name) => `test ${name} ... ok`),
    summary(names.length),
  ];
  const cargo = (lines, more = {}) =>
    collect({ command: "cargo test", files: CRATE, output: lines.flat().join("\n"), ...more });

  test("names each test with the file of its innermost module, and a doctest without its line", async () => {
    const run = await cargo([
      [
        LIB,
        "running 4 tests",
        "test top ... ok",
        "test a::tests::x - should panic ... ok",
        "test a::b::y ... ignored, slow",
        "test no::z ... ok",
        summary(3, 0, 1),
      ],
      ["     Running tests/it.rs (target/debug/deps/it-ff)", ...passing("whole")],
      [
        "   Doc-tests my_crate",
        ...passing(
          "src/lib.rs - top (line 12)",
          "src/lib.rs - (line 1) - compile",
          "src/lib.rs - x (line 30) - compile fail",
          "gone.rs - y (line 2)",
        ),
      ],
    ]);
    expect(run).toMatchObject({ objection: null, namesAll: true, counts: counts(8, 0, 1) });
    expect(run.tests).toEqual([
      "passed null: y (doctest)",
      "passed src/a.rs: a::tests::x",
      "skipped src/a/b/mod.rs: a::b::y",
      ...["top", "no::z", "top (doctest)", "(doctest)", "x (doctest)"].map((name) => `passed src/lib.rs: ${name}`),
      "passed tests/it.rs: whole",
    ]);
  });

  test("gives a failure its own output, in which nothing is taken for a test", async () => {
    const run = await cargo([
      [
        LIB,
        "running 3 tests",
        "test top ... FAILED",
        "test two ... FAILED",
        "test fine ... ok",
        "successes:",
        "---- fine stdout ----",
        "test inner ... ok",
      ],
      [
        "failures:",
        "---- top stdout ----",
        "left: 1",
        "> ---- two stdout ----",
        "---- two stdout ---- x",
        "note: run with `RUST_BACKTRACE=1`",
      ],
      ["---- two stdout ----", "test inner ... ok", "failures:", "    top", summary(1, 2), "test late ... ok"],
    ]);
    expect([run.counts, run.messages]).toEqual([
      counts(1, 2),
      ["left: 1\n> ---- two stdout ----\n---- two stdout ---- x", "test inner ... ok"],
    ]);
  });

  test("takes no line that only contains one of its own", async () => {
    const decoys = [
      "> running 1 test",
      "running 1 test now",
      "> test no ... ok",
      "test no ... okay",
      `> ${summary(9)}`,
    ];
    const targets = [`> ${LIB.replace("lib", "a")}`, `${LIB.replace("lib", "a")} x`];
    const run = await cargo([LIB, targets, "running 1 test", decoys, "test top ... ok", summary(1)]);
    expect([run.tests, run.counts, run.objection]).toEqual([["passed src/lib.rs: top"], counts(1), null]);
  });

  test("when quiet, counts all and names the failures, with a file if only one declares the test", async () => {
    const files = { ...CRATE, "src/main.rs": "fn twice() {}", "src/lib.rs": "fn twice() {} fn once() {}" };
    const failures = ["tests::once", "twice", "whole", "none"].map((name) => `${name} --- FAILED`);
    const run = await cargo(["running 100 tests", failures, summary(40, 15, 20, 25)], { files, succeeded: false });
    expect(run).toMatchObject({ namesAll: false, counts: counts(65, 15, 20), failures: { toLoad: 0, other: 15 } });
    expect(run.tests).toEqual([
      "failed null: twice",
      "failed null: none",
      "failed src/lib.rs: tests::once",
      "failed tests/it.rs: whole",
    ]);
  });

  test("in a workspace, finds the crate by its name, or by the test's declaration", async () => {
    const crate = (folder, name, code) => ({
      [`${folder}/Cargo.toml`]: `name = "${name}"`,
      [`${folder}/src/lib.rs`]: code,
    });
    const files = {
      ...crate("one", "my-crate", "//"),
      ...crate("two", "two", "fn top() {}"),
      ...crate("vendor/x", "my-crate", ""),
      ...crate("target/x", "my-crate", ""),
      "two/src/only.rs": "//",
      "three/Cargo.toml": 'name = "my-crate"',
    };
    const lines = [
      LIB,
      passing("top"),
      LIB.replace("my_crate", "renamed"),
      passing("top"),
      passing("src/only.rs - a (line 1)", "src/lib.rs - b (line 1)"),
    ];
    expect((await cargo(lines, { files })).tests).toEqual([
      "passed null: b (doctest)",
      "passed one/src/lib.rs: top",
      "passed two/src/lib.rs: top",
      "passed two/src/only.rs: a (doctest)",
    ]);
    expect((await cargo(lines, { files, folder: "two" })).tests).toContain("passed two/src/lib.rs: b (doctest)");
  });

  test("does not pass if a binary ends early, unless its last line may have been filtered out", async () => {
    const lines = [LIB, "running 2 tests", "test top ... ok", passing("whole")];
    expect(await cargo(lines)).toMatchObject({ objection: STOPPED, namesAll: false, counts: counts(2) });
    expect((await cargo(lines, { succeeded: false })).objection).toBeNull();
    for (const command of ["cargo test --all | grep -v x", "cargo test|head"])
      expect((await cargo(lines, { command })).report).toBeUndefined();
    expect((await cargo(lines, { command: "cargo test; ls | grep x" })).objection).toBe(STOPPED);
  });

  test("tells apart doctests of one item, and takes the output of no test that passed", async () => {
    const doctests = passing("src/lib.rs - top (line 12) - compile", "src/lib.rs - top (line 13) - compile fail");
    const failed = ["running 1 test", "test src/lib.rs - top (line 12) - compile fail ... FAILED", "failures:"];
    const run = await cargo([
      doctests,
      failed,
      "---- src/lib.rs - top (line 12) stdout ----",
      "No.",
      "---- gone stdout ----",
      summary(0, 1),
    ]);
    expect([run.counts, run.messages]).toEqual([counts(2, 1), ["No."]]);
  });

  test("finds a test that is named like a module in the module above, and a binary that is no unit test", async () => {
    const lines = [LIB, passing("a"), "     Running tests/it.rs (target/debug/deps/it-ff)", passing("renamed")];
    expect((await cargo(lines)).tests).toEqual(["passed src/lib.rs: a", "passed tests/it.rs: renamed"]);
  });

  test("leaves out a run that one of its tests started", async () => {
    expect((await cargo([LIB, "running 1 test", passing("inner"), "test top ... ok", summary(1)])).tests).toEqual([
      "passed src/lib.rs: top",
    ]);
  });

  test("counts beside another runner only if the check names it", async () => {
    const processes = [
      [{ type: "begin", runner: "jest" }, { type: "test", names: ["js"], status: "passed" }, { type: "end" }],
    ];
    const output = [...passing("top"), "--- FAIL: TestA (0.00s)", "FAIL\tm\t0.1s"].join("\n");
    const names = async (command) =>
      (await collect({ command, output, processes })).tests.map((one) => one.split(": ")[1]);
    expect([await names("jest"), await names("jest; cargo test"), await names("jest; go test")]).toEqual([
      ["js"],
      ["js", "top"],
      ["js", "TestA"],
    ]);
  });
});

describe("Go", () => {
  const MODULE = {
    "go.mod": "// A module.\nmodule  m\n",
    "a/a_test.go": "// func TestB(\n\nfunc TestA(t *T) {}",
    "a/b_test.go": "func TestB(t *T) {}",
    "a/c.go": "func TestA(",
  };
  const go = (lines, more = {}) =>
    collect({ command: "go test ./...", files: MODULE, output: lines.flat().join("\n"), ...more });
  const VERBOSE = [
    ...[
      "=== RUN   TestA",
      "    a_test.go:1: first",
      "=== RUN   TestA/sub",
      "    fine",
      "=== RUN   TestB",
      "=== CONT  TestA",
      "    a_test.go:2: second",
    ],
    ...[
      "=== NAME  TestB",
      "    skipping",
      "--- SKIP: TestB (0.00s)",
      "    more",
      "--- FAIL: TestA (0.01s)",
      "    --- PASS: TestA/sub (0.00s)",
      "FAIL",
      "FAIL\tm/a\t0.012s",
    ],
  ];
  const TESTS = ["failed a/a_test.go: TestA", "passed a/a_test.go: TestA/sub", "skipped a/b_test.go: TestB"];

  test("when verbose, names each test with its file, and a failure with what it logged", async () => {
    expect(await go(VERBOSE)).toMatchObject({
      ...{ tests: TESTS, namesAll: true, counts: counts(1, 1, 1), failures: { toLoad: 0, other: 1 } },
      messages: ["a_test.go:1: first\na_test.go:2: second"],
    });
  });

  test("with -json, is read the same, though packages are mixed and lines are cut", async () => {
    const event = (Package, Output, Action = "output") => JSON.stringify({ Action, Package, Output });
    const lines = VERBOSE.flatMap((line) => [
      event("m/a", line.slice(0, 5)),
      event("m/b", "--- PASS: TestC (0.00s)\n"),
      event("m/a", `${line.slice(5)}\n`),
    ]);
    const odd = [event("m/a", "x", "run"), event("m/a", 1), event(1, "ok  \tm/c\t0.1s\n"), '{"broken'];
    expect(await go([odd, lines])).toMatchObject({ tests: TESTS, counts: counts(1, 1, 1) });
  });

  test("otherwise names only failures, with what follows them", async () => {
    const lines = [
      "--- FAIL: TestB (0.00s)",
      "    b_test.go:1: no",
      "printed    by it",
      "panic: oh",
      "--- FAIL: TestX (0.00s) said",
      "FAIL",
      "FAIL\tm/a\t0.1s",
      "ok  \tm/b\t(cached)",
    ];
    expect(await go(lines)).toMatchObject({
      tests: ["failed a/b_test.go: TestB"],
      messages: ["b_test.go:1: no\npanic: oh"],
      namesAll: false,
      counts: null,
    });
  });

  test.each([
    ["ok  \tm/a\t0.012s", null],
    ["ok  \tm/a\t(cached)", null],
    ["\tm/b\t\tok  \tm/a\t0.012s", null],
    ["?   \tm/a\t[no test files]", "ran no test"],
    ["\tm/a\t\tcoverage: 0.0% of statements", "ran no test"],
    ["\tm/a\t\t", "ran no test"],
    ["ok  \tm/a\t0.012s [no tests to run]", "ran no test"],
    ["=== RUN   TestA\nok  \tm/a\t0.012s", "stopped before the end"],
    [
      "=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== NAME  TestA\n    late\n> === RUN   TestB\n=== RUN   TestB now\nok  \tm/a\t0.012s",
      null,
    ],
  ])("after %j objects that it %s", async (line, objection) => {
    const run = await go([line]);
    expect(run.objection).toEqual(objection && expect.stringContaining(objection));
    expect(run.report === undefined).toBe(objection === "stopped before the end");
  });

  test("takes no line that only contains a summary, nor half of one where the check does not name Go", async () => {
    const lines = [
      "?   \tm\t[no test files]",
      "\tm\t\tcoverage: 1%",
      "ok  \tm\t1s [no tests to run]",
      "ok  \tm\t1s",
      "FAIL\tm [build failed]",
      "FAIL\tm\t1s",
      "\tm\t\t",
    ];
    expect((await go(lines.map((line) => `> ${line}`))).report).toBeUndefined();
    expect((await go(["\tm\t\t"], { command: "check" })).report).toBeUndefined();
  });

  test.each([
    ["FAIL\tm/a [build failed]", { toLoad: 1, other: 0 }, counts(0)],
    ["FAIL\tm/a [setup failed]", { toLoad: 1, other: 0 }, counts(0)],
    ["FAIL\tm/a\t0.012s", { toLoad: 0, other: 1 }, null],
    [
      "=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestB\nFAIL\tm/a\t0.012s",
      { toLoad: 0, other: 1 },
      counts(1),
    ],
    ["ok  \tm/a\t0.012s", { toLoad: 0, other: 0 }, null],
  ])("tells from %j why it failed", async (line, failures, counted) => {
    expect(await go([line], { succeeded: false })).toMatchObject({ failures, counts: counted });
  });

  test("does not take a package that failed for one that stopped early, nor `FAIL` for a test's output", async () => {
    expect((await go(["=== RUN   TestA", "FAIL\tm/a\t1s"])).objection).toBe("the test runner ran no test.");
    const lines = ["--- FAIL: TestA (0.00s)", " printed", "FAIL\tm/a\t1s"];
    expect((await go(lines)).messages).toEqual([]);
  });

  test("leaves the number unknown past a hundred thousand tests, and takes none for unfinished", async () => {
    const reader = new GoReader(true);
    const findings = new Findings(folderWith(), createMasker([]));
    findings.addTest = ({ status }) => void findings.counts[status]++;
    reader.read("=== RUN   TestLast");
    for (let count = 0; count <= MOST_TESTS; count++) reader.read("--- PASS: TestA (0.00s)");
    for (const line of ["--- FAIL: TestB (0.00s)", "ok  \tm/a\t1s"]) reader.read(line);
    await reader.addTo(findings, null);
    expect(findings).toMatchObject({ counts: counts(MOST_TESTS, 1), hasUncounted: true, cutShort: null });
  });

  test("finds a package in the innermost module", async () => {
    const tests = "func TestA(";
    const files = {
      "go.mod": "module m",
      "z/go.mod": 'module "m/in"',
      "z/p/a_test.go": tests,
      "inner/a_test.go": tests,
      "vendor/go.mod": "module m/inner",
      "testdata/go.mod": "module m/inner",
    };
    const lines = ["m/in/p", "m/inner", "other"].map((path) => ["--- FAIL: TestA (0.00s)", `FAIL\t${path}\t1s`]);
    expect((await go(lines, { files })).tests).toEqual([
      "failed null: TestA",
      "failed inner/a_test.go: TestA",
      "failed z/p/a_test.go: TestA",
    ]);
  });

  describe("code that may exit while it is initialized", () => {
    const EXITS = { ...MODULE, "a/init.go": "func init() {\n\tos.Exit(0)\n}", "z/go.mod": "module z" };
    const OK = [
      "ok  \tm/a\t1s",
      "PASS",
      "ok  \tm/sure\t1s",
      "ok  \tm/$(odd)\t1s",
      "ok  \t$m/odd\t1s",
      "?   \tm/none\t[no test files]",
      "ok  \tm/b\t1s",
    ];

    test.each([
      ["init main @1 ms\nok  \tm/a\t1s\ninit main @1 ms\n> ok  \tm\nPASS\nok  \tm/b\t1s", null],
      ["ok  \tm/a\t1s [no tests to run]\nFAIL\tm/b\t1s", null],
      ["init os @1 ms\nok  \tm/a\t1s\ninit main @1 ms\nok  \tm/b\t1s", STOPPED],
      ["init main @1 ms\nFAIL\tm/a\t1s\nok  \tm/b\t1s", STOPPED],
    ])("is started again, and does not pass unless it reaches main (%#)", async (beside, objection) => {
      expect(await go(OK, { files: EXITS, beside })).toMatchObject({
        objection,
        ranBeside: ["@: go test -v -vet=off -run '^$' -exec 'env GODEBUG=inittrace=1' m/a m/b"],
      });
    });

    test.each([
      ["a/x.go", "// Main.\nfunc main() {\n\tif a {\n\t}\n\tos.Exit(0)\n}", 0],
      ["a/x.go", "func main() {\n}\nfunc init() {\n\tsyscall.Exit(code)\n}", 1],
      ["a/x.go", "// func main() {\nfunc init() {\n\tos.Exit(0)\n}", 1],
      ["a/x.go", "os.Exit(1)", 0],
      ["a/x_test.go", "os.Exit(0)", 0],
      ["vendor/x.go", "os.Exit(0)", 0],
      ["testdata/x.go", "os.Exit(0)", 0],
    ])("in %s as %j is started again %i times", async (path, code, times) => {
      expect((await go(OK, { files: { ...MODULE, [path]: code } })).ranBeside).toHaveLength(times);
    });

    test("is not started again for a check that has failed", async () => {
      expect((await go(OK, { files: EXITS, succeeded: false })).ranBeside).toEqual([]);
    });
  });
});
