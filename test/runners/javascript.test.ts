import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { expectObjection, expectPass, listed, messages, project, RUNNER_STOPPED } from "../proof/results/support.ts";

const PINNED = join(import.meta.dirname, "programs/node_modules");
const ROOT = join(import.meta.dirname, "../../node_modules");

const RUNNERS = [
  {
    command: "node --test",
    header: 'const { describe, it } = require("node:test");',
    reporter: "--test-reporter=junit --test-reporter-destination=out.xml",
    modules: PINNED,
  },
  { command: "mocha", header: "", reporter: "--reporter xunit --reporter-option output=out.xml", modules: PINNED },
  { command: "jest", header: "", reporter: "--reporters=summary --json --outputFile=out.xml", modules: PINNED },
  {
    command: "vitest run --globals --no-cache",
    header: "",
    reporter: "--reporter=junit --outputFile=out.xml",
    modules: ROOT,
  },
  // The pinned one is Vitest 3.
  {
    command: "vitest --run --globals --no-cache",
    header: "",
    reporter: "--reporter=junit --outputFile=out.xml",
    modules: PINNED,
  },
];

describe.each(RUNNERS)("$command", ({ command, header, reporter, modules }) => {
  const withTests = (code: string, more: Record<string, string> = {}) =>
    project(
      {
        "package.json": JSON.stringify({ name: "app", version: "1.0.0", scripts: { test: command } }),
        "test/a.test.js": `${header}\nconst assert = require("node:assert");\n${code}\n`,
        ...more,
      },
      modules,
    );
  const MIXED = `describe("sums", () => {
    it("adds", () => {});
    it("carries", () => assert.ok(false, "no carry"));
    it.skip("rounds", () => {});
  });`;
  const RESULTS = [
    "passed test/a.test.js: sums > adds",
    "failed test/a.test.js: sums > carries",
    "skipped test/a.test.js: sums > rounds",
  ];

  test("tells of a pass, a failure and a skip, through npm", async () => {
    const result = await withTests(MIXED).checkUnchanged("npm test");
    expect(listed(result)).toEqual(RESULTS);
    expect(result.report).toMatchObject({ namesAll: true, counts: { passed: 1, failed: 1, skipped: 1 } });
    expect(messages(result)).toEqual([expect.stringContaining("no carry")]);
    expect(result.didNotLoad).toBeUndefined();
  });

  test("leaves the project's own reporter at work, and counts no test twice", async () => {
    const app = withTests(MIXED);
    expect(listed(await app.check(`${command} ${reporter}`, { results: ["*.xml"] }))).toEqual(RESULTS);
    expect((await app.setUp("cat out.xml")).output).toContain("carries");
  });

  test("counts two invocations, and not the runner that a test starts", async () => {
    const nested = 'require("node:child_process").spawnSync("node", ["inner.js"])';
    const inner = 'require("node:test")("inner", () => { throw new Error(); });';
    const app = withTests(`it("outer", () => { assert.equal(${nested}.status, 1); });`, { "inner.js": inner });
    const result = await app.check(`${command} && ${command}`);
    expectPass(result);
    expect(listed(result)).toEqual(["passed test/a.test.js: outer", "passed test/a.test.js: outer"]);
  });

  test("does not pass with every test skipped", async () => {
    expectObjection(await withTests('it.skip("a", () => {});').check(command), "skipped every test");
  });

  test.each([
    ["at import", 'require("../lib.js"); it("a", () => {});'],
    ["mid-run", 'it("a", () => {}); it("b", () => { require("../lib.js"); }); it("c", () => {});'],
  ])("does not pass when the code exits %s", async (_, code) => {
    const result = await withTests(code, { "lib.js": "process.exit(0);" }).check(command);
    if (command.startsWith("vitest")) expect(result.exitCode).toBe(1);
    else expectObjection(result, RUNNER_STOPPED);
  });

  test("tells a file that did not load from a test that failed", async () => {
    const broken = 'require("../missing.js"); it("a", () => {});';
    const result = await withTests(broken).checkUnchanged(command);
    expect(result).toMatchObject({ exitCode: 1, didNotLoad: true });
    expect(listed(result) ?? []).toEqual([]);
    const failing = `${header} it("b", () => { throw new Error("wrong"); });`;
    const both = await withTests(broken, { "test/b.test.js": failing }).check(command);
    expect(both.didNotLoad).toBe(command === "mocha" ? true : undefined); // Mocha then runs no test at all
  });

  test("is not disturbed by a command that sets NODE_OPTIONS", async () => {
    const result = await withTests('it("a", () => {});').check(`NODE_OPTIONS=--no-warnings ${command}`);
    expectPass(result);
    expect(listed(result)).toEqual(command === "mocha" ? ["passed test/a.test.js: a"] : undefined);
  });
});

test.each(["mocha --parallel --jobs 2", "mocha --no-warnings --exit", "jest --maxWorkers=2 --no-cache --forceExit"])(
  "%s tells once of the tests that other processes ran",
  async (command) => {
    const files = {
      "package.json": "{}",
      "test/a.test.js": 'it("a", () => {});',
      "test/b.test.js": 'it("b", () => {});',
    };
    const result = await project(files, PINNED).check(command);
    expectPass(result);
    expect(listed(result)).toEqual(["passed test/a.test.js: a", "passed test/b.test.js: b"]);
  },
);

test.each([
  ["mocha --version", PINNED],
  ["jest --showConfig", PINNED],
  ["jest --listTests", PINNED],
  ["vitest --version", ROOT],
])("%s is no test run", async (command, modules) => {
  const result = await project({ "package.json": "{}" }, modules).check(command);
  expectPass(result);
  expect(result.report).toBeUndefined();
});

test.each([
  ["jest --passWithNoTests", PINNED],
  ["vitest run --passWithNoTests", ROOT],
  ["mocha empty.js", PINNED],
])("%s ran no test", async (command, modules) => {
  expectObjection(await project({ "package.json": "{}", "empty.js": "" }, modules).check(command), "ran no test.");
});

test("Jest may be ended by its global teardown", async () => {
  const files = {
    "package.json": "{}",
    "a.test.js": 'it("a", () => {});',
    "end.js": "module.exports = () => process.exit(0);",
  };
  expectPass(await project(files, PINNED).check("jest --globalTeardown ./end.js"));
});

test("Mocha does not pass when a module that it is told to require exits", async () => {
  const files = { "test/a.js": 'it("a", () => {});', "lib.js": "process.exit(0);" };
  expectObjection(await project(files, PINNED).check("mocha --require ./lib.js"), RUNNER_STOPPED);
});

test("in Vitest, a test that calls a missing export did not load", async () => {
  const files = { "lib.js": "export {};", "a.test.js": 'import { add } from "./lib.js"; it("adds", () => add());' };
  const result = await project(files, ROOT).check("vitest run --globals --no-cache");
  expect(result.didNotLoad, result.output).toBe(true);
});
