// Unusual output and files that could make a test count as run or passed, or hide that a run ended early.

import { realpathSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { installHooks, withHooks } from "../../../src/proof/results/hooks.ts";
import { collect, folderWith, STOPPED } from "./collecting.ts";

test("a JUnit failure or skip counts though it has no attributes", async () => {
  const cases = ["<failure/>", "<error>why</error>", "<skipped/>"].map(
    (inner, n) => `<testcase name="${n}">${inner}</testcase>`,
  );
  expect(await collect({ writes: { "a.xml": `<testsuite>${cases.join("")}</testsuite>` } })).toMatchObject({
    tests: ["failed null: 0", "failed null: 1", "skipped null: 2"],
    messages: ["why"],
  });
});

test("a file that imports node:test after a URL is no script of assertions", async () => {
  const files = { "a.js": 'const url = "http://a"; require("node:test");' };
  const processes = [[{ type: "begin", runner: "node:test" }, { type: "file", file: "@/a.js" }, { type: "end" }]];
  expect((await collect({ files, processes })).tests).toEqual([]);
});

test("a run that a test file ends after its last test is whole, whatever is recorded during the exit", async () => {
  const records = [
    { type: "begin", runner: "node:test" },
    { type: "test", names: ["a"], status: "passed" },
    { type: "idle", idle: true },
    { type: "exit", script: "@/a.test.js", isTest: true, startedBy: [], stack: ["@/a.test.js"] },
    { type: "idle", idle: true },
  ];
  expect((await collect({ processes: [records] })).objection).toBeNull();
});

describe("Go", () => {
  const EXITS = { "go.mod": "module m", "a.go": "func init() { os.Exit(0) }" };
  const OK = "ok  \tm\t1s";

  test("is read from its first event", async () => {
    const output = JSON.stringify({ Action: "output", Package: "m", Output: "?   \tm\t[no test files]\n" });
    expect((await collect({ command: "go test -json", output })).objection).toContain("no test");
  });

  test.each([
    ["a comment on its module", { "go.mod": "// The module of the shop.\nmodule m" }],
    ["another go.mod that is empty", { "docs/go.mod": "" }],
  ])("is seen to exit at its start despite %s", async (_, more) => {
    const run = { command: "go test", files: { ...EXITS, ...more }, output: OK, beside: OK };
    expect((await collect(run)).objection).toBe(STOPPED);
  });

  test("is started again for no package whose name a shell would act on", async () => {
    const { ranBeside } = await collect({ command: "go test", files: EXITS, output: `${OK}\nok  \tm/a;b\t1s` });
    expect(ranBeside).toEqual([expect.stringMatching(/' m$/)]);
  });

  test("has a test in the file that declares it, not in one that mentions it", async () => {
    const files = { "go.mod": "module m", "a_test.go": "func TestA(t) {}", "b_test.go": "// func TestA(t) {}" };
    const output = "--- FAIL: TestA (0.00s)\nFAIL\tm\t1s";
    expect((await collect({ command: "go test", files, output })).tests).toEqual(["failed a_test.go: TestA"]);
  });
});

describe("the hooks", () => {
  test("leave PYTHONPATH alone if a script's last line sets it", () => {
    const cwd = folderWith({ "package.json": '{ "name": "a" }' });
    expect(withHooks({}, { readFrom: "/hooks" }, "make\nPYTHONPATH=src", cwd).PYTHONPATH).toBeUndefined();
  });

  test("go nowhere but to /tmp if the temporary folder's name would need quoting", () => {
    vi.stubEnv("TMPDIR", join(folderWith({ "my files/a": "" }), "my files"));
    onTestFinished(() => void vi.unstubAllEnvs());
    const hooks = installHooks(); // null where /tmp cannot be written to
    hooks?.remove();
    expect([undefined, realpathSync("/tmp")]).toContain(hooks?.readFrom.replace(/\/steadyhand-results-.*/, ""));
  });
});
