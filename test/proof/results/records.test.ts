// What the hooks' records and JUnit files tell of a run, and when it does not pass though it exits with 0.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are shell commands

import { existsSync, readdirSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startCollecting } from "../../../src/proof/results/collect.ts";
import { whoEnded } from "../../../src/proof/results/early-exit.ts";
import { findFiles, readText, withScripts } from "../../../src/proof/results/files.ts";
import { Findings, MOST_TESTS } from "../../../src/proof/results/findings.ts";
import { installHooks, withHooks } from "../../../src/proof/results/hooks.ts";
import { versionsOf } from "../../../src/proof/results/junit.ts";
import { createMasker } from "../../../src/system/secrets/masking.ts";
import { collect, counts, folderWith, STOPPED } from "./collecting.ts";

const BEGIN = { type: "begin", runner: "vitest" };
const END = { type: "end" };
const result = (name, status = "passed", more = {}) => ({ type: "test", names: name.split(" > "), status, ...more });
const hooked = (...records) => [[BEGIN, ...records, END]];
const exit = (more) => ({ type: "exit", script: "@/a.test.js", isTest: false, startedBy: [], ...more });

describe("the hooks' records", () => {
  test("name each test from the root, by file and then in order, and what is no record is passed over", async () => {
    const processes = [
      ...hooked(
        result("s > b", "failed", { file: "@/z.js", message: "\nAt @/z.js, file://@/y.js: open-sesame\n" }),
        '{"type":"test"}',
        result("a\n\n b", "skipped", { file: "@/z.js", message: "So." }),
      ),
      ...hooked(
        result("c", "passed", { file: "@/open-sesame.js" }),
        result("d", "failed", { file: "@/../out.js" }),
        result("e", "passed", { file: "z.js" }),
        '{"type":"te',
      ),
    ];
    const run = await collect({ processes });
    expect(run.tests).toEqual([
      "failed null: d",
      "passed null: e",
      expect.stringMatching(/^passed (?!open).+\.js: c$/),
      "failed z.js: s > b",
      "skipped z.js: a b",
    ]);
    expect(run).toMatchObject({
      objection: null,
      namesAll: true,
      counts: counts(2, 2, 1),
      messages: [expect.stringMatching(/^At z\.js, y\.js: (?!open).+$/)],
    });
  });

  test("are taken from every runner", async () => {
    for (const runner of ["node:test", "vitest", "jest", "mocha", "pytest", "unittest"])
      expect((await collect({ processes: [[{ type: "begin", runner }]] })).objection).toBe(STOPPED);
    expect((await collect({ processes: [[{ type: "begin", runner: "other" }]] })).report).toBeUndefined();
  });

  const LOAD = "Error: Cannot find module 'a'";
  test("tell a failure to load from any other, by a test's first line and by any line of an error", async () => {
    const failures = async (record) => Object.values((await collect({ processes: hooked(record) })).failures);
    expect(await failures(result("a", "failed", { message: `\n${LOAD}\nMore.` }))).toEqual([1, 0]);
    expect(await failures(result("a", "failed", { message: `Expected\n${LOAD}` }))).toEqual([0, 1]);
    expect(await failures(result("a", "passed", { message: LOAD }))).toEqual([0, 0]);
    expect(await failures({ type: "error", message: `In a.js\n${LOAD}` })).toEqual([1, 0]);
  });

  const idle = (idle) => ({ type: "idle", idle });
  const [BY_TEST, BY_CODE] = [exit({ stack: ["@/a.test.js"] }), exit({ stack: ["@/src.js"] })];
  test.each([
    ["has no end", [BEGIN, result("a")], STOPPED],
    ["is idle with no end", [BEGIN, result("a"), idle(true)], STOPPED],
    ["is ended by its test once it is idle", [BEGIN, result("a"), idle(true), BY_TEST], null],
    ["is ended by its test while it is busy", [BEGIN, result("a"), idle(true), idle(false), BY_TEST], STOPPED],
    ["is ended by the code once it is idle", [BEGIN, result("a"), idle(true), BY_CODE], STOPPED],
    ["exits after its end", [BEGIN, result("a"), END, idle(false), BY_CODE], null],
    ["is a script that ends itself", [BY_TEST], null],
    [
      "is a script that the code ends",
      [BY_CODE, { ...BY_CODE, isTest: true }],
      "the code under test ended the test script before its last line. Does the code exit early?",
    ],
    ["is a runner that the code ends before it begins", [{ ...BY_CODE, isTest: true }], STOPPED],
    ["has no test", [BEGIN, END], "the test runner ran no test."],
    ["skips every test", [BEGIN, result("a", "skipped"), END], "the test runner skipped every test."],
    ["has only a failure", [BEGIN, result("a", "failed"), END], null],
  ])("show whether a run passes that %s", async (_, records, objection) => {
    expect((await collect({ processes: [records] })).objection).toBe(objection);
  });

  test("are weighed with what a runner without hooks printed", async () => {
    expect((await collect({ output: "  0 passing (1ms)" })).objection).toBe(
      "the test runner ran no test, or skipped them all.",
    );
    expect((await collect({ output: "  0 passing (1ms)", processes: hooked() })).objection).toBe(
      "the test runner ran no test.",
    );
    expect(await collect({ command: "mocha", output: "  3 passing (1ms)", processes: hooked() })).toMatchObject({
      objection: null,
      namesAll: false,
      counts: null,
    });
  });

  test.each([
    ["a script of assertions that passes", "assert(1);", undefined, ["passed a.js: a.js"], [0, 0]],
    ["one that fails", "assert(0);", "No.", ["failed a.js: a.js"], [0, 1]],
    ["one that does not load", "assert(0);", `At a.js\n${LOAD}`, [], [1, 0]],
    [
      "one that names the runner only in a comment",
      ' // "node:test"\nassert(1); // so',
      undefined,
      ["passed a.js: a.js"],
      [0, 0],
    ],
    ["a file of comments", "// a\n\t /* b\n c */\n", undefined, [], [0, 0]],
    ["a file that has the runner and no test", 'import "node:test";', undefined, [], [0, 0]],
    ["such a file that fails", "a; // b\nimport 'node:test';", "No.", [], [0, 1]],
  ])("take a whole file for a test or not: %s", async (_, code, failure, tests, failures) => {
    const run = await collect({
      files: { "a.js": code },
      processes: hooked({ type: "file", file: "@/a.js", failure }),
    });
    expect([run.tests, Object.values(run.failures), run.messages]).toEqual([
      tests,
      failures,
      tests.length > 0 && failure ? [failure] : [],
    ]);
  });

  test("are not needed to see from its output that a runner stopped", async () => {
    expect((await collect({ output: "=== test session starts ===" })).objection).toBe(STOPPED);
  });

  test("take no file for a test that is gone, or that ran a runner", async () => {
    const processes = [
      [{ ...BEGIN, file: "@/a.js" }, END],
      ["a.js", "gone.js"].map((name) => ({ type: "file", file: `@/${name}` })),
    ];
    expect((await collect({ files: { "a.js": "assert(1);" }, processes })).tests).toEqual([]);
  });
});

describe("a process that exits with 0", () => {
  const FILES = {
    "plain.js": "if (a) assert(1);",
    "top.js": "let a;\nawait assert.rejects(a);",
    "bare.js": "assert(1);",
    "smoke.js": "if (a) assert(1);",
    "check/run.js": "if (a) assert(1);",
    "test_quits.py": "import a\n  from b import c\nimport d; exit(0)\nimportant()\nx # import e",
    "test_plain.py": "main()",
  };
  const BY_CODE = {
    stack: [
      "node:internal",
      "/elsewhere/a.js",
      "@/node_modules/a/i.js",
      "@/web/.venv/a.py",
      "file://@/src.js",
      "@/a.test.js",
    ],
  };

  test.each([
    ["code under test", { script: "@/a.test.js", ...BY_CODE }],
    ["code under test", { script: "@/tests/a.js", ...BY_CODE }],
    ["code under test", { script: "@/a/spec", ...BY_CODE }],
    ["code under test", { script: "@/top.js", ...BY_CODE }],
    ["code under test", { script: "@/bare.js", ...BY_CODE }],
    ["code under test", { script: "@/smoke.js", ...BY_CODE }],
    ["code under test", { code: "a; assert(1)", ...BY_CODE }],
    ["code under test", { isTest: true, startedBy: ["@/a.test.js"], ...BY_CODE }],
    ["code under test", { isTest: true, stack: ["@/my_node_modules/a.js"] }],
    ["code under test", { isTest: true, stack: ["@/[eval].js"] }],
    ["code under test", { script: "@/a.test.js", startedBy: ["@/plain.js", "/bin/npm", "--e", "-ex"], ...BY_CODE }],
    ["other", { script: "@/a.test.js", startedBy: ["@/plain.js", "@/top.js"], ...BY_CODE }],
    ["other", { script: "@/a.test.js", startedBy: ["-e"], ...BY_CODE }],
    ["other", { script: "@/plain.js", ...BY_CODE }],
    ["other", { script: "@/check/run.js", ...BY_CODE }],
    ["other", { script: "@/contest.js", ...BY_CODE }],
    ["other", { script: "@/testy.js", ...BY_CODE }],
    ["other", { script: "/elsewhere/a.test.js", ...BY_CODE }],
    ["other", { isTest: true, stack: ["/elsewhere/a.js"] }],
    ["other", { script: "@/node_modules/a.test.js", ...BY_CODE }],
    ["other", { code: "main()", ...BY_CODE }],
    ["other", { isTest: true, stack: ["@/node_modules/a/i.js", "src.js"] }],
    ["test", { script: "@/top.js", stack: ["@/top.js"] }],
    ["test", { isTest: true, stack: ["@/[eval]", "@/src.js"] }],
    ["test", { isTest: true, stack: ["[eval12]", "@/src.js"] }],
    ["test", { isTest: true, stack: ["@/spec/a.js"] }],
    ["test", { isTest: true, stack: ["@/testutil.js"] }],
    ["test", { isTest: true, stack: ["@/test-helper.js"] }],
    ["code under test", { script: "@/test_plain.py" }],
    ["code under test", { script: "@/test_quits.py", line: 1 }],
    ["code under test", { script: "@/test_quits.py", line: 2 }],
    ["other", { script: "@/test_quits.py", line: 3 }],
    ["other", { script: "@/test_quits.py", line: 4 }],
    ["other", { script: "@/test_quits.py", line: 5 }],
    ["other", { script: "@/test_quits.py" }],
    ["other", { script: "@/plain.js" }],
  ])("was ended by %s: %j", (who, given) => {
    const root = folderWith(FILES);
    const rooted = JSON.parse(JSON.stringify(given).replaceAll("@/", `${root}/`));
    expect(whoEnded({ isTest: false, startedBy: [], ...rooted }, root)).toBe(who);
  });
});

describe("a JUnit file", () => {
  const suite = (cases, attributes = "") => `<testsuite ${attributes}>${cases}</testsuite>`;
  const cases = (...names) => suite(names.map((name) => `<testcase name="${name}"/>`).join(""));

  test("names its tests with their class, file and message", async () => {
    const inner = suite(
      `<testcase name="a" classname="C" file="own.js"><failure message="No.">No. More.</failure></testcase>
      <testcase name="b"><error message="Bad&#10;thing">007</error></testcase>
      <testcase name="inner" file="gone.js"><skipped/></testcase>`,
      'name="inner" file="web/near.js"',
    );
    const nested = suite(suite('<testcase name="d"/>'), 'file="web/near.js"');
    const xml = `<testsuites>${suite(nested, 'file="far.js"')}${suite(inner, 'file="far.js"')}${suite('<testcase name="c" classname="far.js"/><testcase name="e" classname="."/>')}</testsuites>`;
    const run = await collect({
      folder: "web",
      files: { "web/own.js": "", "web/near.js": "", "far.js": "" },
      writes: { "a.xml": xml },
    });
    expect(run.tests).toEqual([
      "passed null: . > e",
      "passed far.js: far.js > c",
      "passed web/near.js: d",
      "failed web/near.js: inner > b",
      "skipped web/near.js: inner",
      "failed web/own.js: C > a",
    ]);
    expect(run.messages).toEqual(["Bad\nthing\n007", "No. More."]);
  });

  test("counts only if the run wrote it, and it is one", async () => {
    const files = { "old.xml": cases("old"), "again.xml": cases("a") };
    expect((await collect({ files, writes: { "again.xml": cases("new"), "b.xml": cases("new too") } })).tests).toEqual([
      "passed null: new",
      "passed null: new too",
    ]);
    expect((await collect({ writes: { "pom.xml": "<project/>" } })).report).toBeUndefined();
  });

  test("is a new version once it is written again, though with the same size", () => {
    const root = folderWith({ "a.xml": "a" });
    const before = versionsOf(["*.xml"], root);
    utimesSync(join(root, "a.xml"), 1, 1);
    expect(versionsOf(["*.xml"], root)).not.toEqual(before);
  });

  test("stands for the runners that gave no results of their own", async () => {
    const run = await collect({ command: "mocha", output: "  1 passing (1ms)", writes: { "a.xml": cases("a") } });
    expect(run).toMatchObject({ namesAll: true, counts: counts(1) });
  });

  test("is not left out for tests that are only named like the suites of known ones", async () => {
    const processes = hooked(result("s > t > b"));
    expect((await collect({ processes, writes: { "a.xml": cases("t") } })).tests).toHaveLength(2);
    expect((await collect({ processes, writes: { "a.xml": cases("b") } })).tests).toHaveLength(1);
  });

  test("that is broken leaves the number of tests unknown, and is no sign that any ran", async () => {
    const writes = { "a.xml": "<testsuite><testcase name='a'>" };
    expect((await collect({ writes, processes: hooked(result("a")) })).counts).toBeNull();
    expect((await collect({ writes, processes: hooked() })).objection).toBe("the test runner ran no test.");
  });

  test("is left out if most of its tests are known already", async () => {
    const total = async (...names) => {
      const processes = hooked(result("s > a"), result("s > t > b"));
      return (await collect({ processes, writes: { "a.xml": cases(...names) } })).tests.length;
    };
    expect([await total("a", "s › t.b", "c"), await total("a", "x.mjs", "y.tsx"), await total("a", "c")]).toEqual([
      2, 2, 4,
    ]);
  });

  test("adds to a runner that names only failures no test a second time", async () => {
    const output = "--- FAIL: TestA (0.00s)\nFAIL\tm\t1s";
    const xml = suite(["TestA", "TestB"].map((name) => `<testcase classname="m" name="${name}"/>`).join(""));
    expect((await collect({ output, writes: { "a.xml": xml } })).tests).toEqual([
      "failed null: TestA",
      "passed null: m > TestB",
    ]);
  });

  test("has what stands for a whole file as an error, and not as a test", async () => {
    const error = (name, message) =>
      `<testcase classname="c" name="${name}"><error message="${message}">ImportError: a</error></testcase>`;
    const collection = suite(`${error("test_a", "collection failure")}<testcase name="a.js"/>`);
    expect(await collect({ writes: { "a.xml": collection } })).toMatchObject({
      tests: ["passed null: a.js"],
      failures: { toLoad: 1, other: 0 },
    });
    const others = ["reads a.js", "a.js loads", "x [build failed]", "[build failed] x"];
    const whole = suite(
      `${error("a.test.js", "x")}${error("[build failed]", "x")}<testcase name="b.js"/>${others.map((name) => `<testcase name="${name}"/>`).join("")}`,
    );
    expect(await collect({ processes: hooked(), writes: { "a.xml": whole } })).toMatchObject({
      tests: others.map((name) => `passed null: ${name}`),
      failures: { toLoad: 2, other: 0 },
    });
  });
});

test("a long name or message is cut between characters, and only the first thousand failures have one", () => {
  const findings = new Findings("/root", createMasker([]));
  findings.runners.add("go");
  findings.addTest({ names: [`😀${"n".repeat(497)}😀`], status: "failed", message: "m".repeat(2001) });
  for (let more = 0; more < 1000; more++)
    findings.addTest({ names: [more ? "a" : "n".repeat(500)], status: "failed", message: "In /root" });
  const { tests } = findings.report();
  expect([tests[0].name, tests[0].message, tests[1].name]).toEqual([
    `😀${"n".repeat(497)}…`,
    `${"m".repeat(2000)}…`,
    "n".repeat(500),
  ]);
  expect(tests.slice(-2).map(({ message }) => message)).toEqual(["In .", undefined]);
});

test("past a hundred thousand tests, only failures are named, and the report says that it does not name all", () => {
  const findings = new Findings("/root", createMasker([]));
  findings.runners.add("go");
  findings.tests.length = MOST_TESTS - 1;
  const add = (status) => findings.addTest({ names: ["a"], status });
  const named = () => [findings.tests.length - MOST_TESTS, findings.report().namesAll];
  add("passed");
  expect(named()).toEqual([0, true]);
  add("failed");
  expect(named()).toEqual([1, true]);
  add("passed");
  expect([named(), findings.counts]).toEqual([[1, false], counts(2, 1)]);
});

describe("a checkout's files", () => {
  test("are found without a link or an installed folder, and no deeper than the pattern", () => {
    const names = [
      "a.xml",
      ".b.xml",
      "d/c.xml",
      "d/e/f.xml",
      "d/g.txt",
      ".git/a.xml",
      "node_modules/a.xml",
      ".venv/a.xml",
      "out/a.xml",
    ];
    const root = folderWith(Object.fromEntries(names.map((name) => [name, ""])));
    symlinkSync("a.xml", join(root, "link.xml"));
    const found = (pattern) =>
      findFiles(root, pattern, ["out"])
        .map((path) => path.slice(root.length + 1))
        .sort();
    expect(["**/*.xml", "*/*.xml", "d/*.xml", "gone/*", "a\\*.xml"].map(found)).toEqual([
      [".b.xml", "a.xml", "d/c.xml", "d/e/f.xml"],
      ["d/c.xml"],
      ["d/c.xml"],
      [],
      ["a*.xml"],
    ]);
  });

  test("are read if they are regular and not too large", () => {
    const root = folderWith({ a: "abc" });
    expect([
      readText(`${root}/a`, 3),
      readText(`${root}/a`, 2),
      readText(`${root}/gone`),
      readText("/dev/null"),
    ]).toEqual(["abc", null, null, null]);
  });

  test("that a command runs as shell scripts are read with it", () => {
    const root = folderWith({
      Makefile: "M",
      "a.sh": "A",
      run: "#!/bin/bash\nR",
      "b.js": "#!/bin/node",
      notes: " #!/bin/sh",
    });
    const command = 'make;(sh "a.sh") && run b.js notes a.sh gone.sh';
    expect(withScripts(command, root)).toBe(`${command}\nM\nA\n#!/bin/bash\nR\n`);
  });
});

describe("the hooks", () => {
  function installedIn(folder: string) {
    vi.stubEnv("TMPDIR", folder);
    onTestFinished(() => vi.unstubAllEnvs());
    const hooks = installHooks();
    onTestFinished(() => hooks?.remove());
    return hooks;
  }

  test("get a folder that anyone may pass through, whose records are the user's alone, until it is removed", () => {
    const temporary = folderWith();
    const { readFrom, writeTo, remove } = installedIn(temporary);
    expect([existsSync(join(readFrom, "node.cjs")), writeTo]).toEqual([
      true,
      expect.stringMatching(/\/steadyhand-results-\w+\/records$/),
    ]);
    expect([writeTo, dirname(writeTo)].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o711]);
    expect(readdirSync(temporary)).toHaveLength(1);
    remove();
    expect(readdirSync(temporary)).toEqual([]);
  });

  test("are readable by the check, and are removed when its collector closes", () => {
    const root = folderWith();
    const run = { command: "x", cwd: root, env: {}, masker: createMasker([]) };
    const { needs, close } = startCollecting({ root, results: [] }, run);
    expect(needs.reads.map((folder) => existsSync(join(folder, "node.cjs")))).toEqual([true]);
    close();
    expect([...needs.reads, ...needs.writes].filter(existsSync)).toEqual([]);
  });

  test("are not needed for a check to run and be judged", async () => {
    const root = folderWith();
    installedIn(join(root, "gone"));
    const run = { command: "x", cwd: root, env: { A: "1" }, masker: createMasker([]) };
    const collector = startCollecting({ root, results: [] }, run);
    collector.read("  0 passing (1ms)");
    expect([collector.needs, (await collector.finish(true)).objection]).toEqual([
      { env: { A: "1" } },
      expect.stringContaining("ran no test"),
    ]);
    collector.close();
  });

  test("are not put where their path would need quoting, and are done without where there is no room", () => {
    const spaced = join(folderWith({ "a b/c": "" }), "a b");
    expect(installedIn(spaced)?.readFrom ?? "").not.toContain(" ");
    expect(installedIn(join(spaced, "gone"))).toBeNull();
  });

  const added = (scripts, env = {}, files = {}) => withHooks(env, { readFrom: "/h" }, scripts, folderWith(files));

  test("come before what the user's variables have", () => {
    expect(added("x", { A: "1", NODE_OPTIONS: "--a", MOCHA_OPTIONS: "--b", PYTHONPATH: "src" })).toEqual({
      A: "1",
      NODE_OPTIONS: "--require=/h/node.cjs --a",
      MOCHA_OPTIONS: "--require=/h/node.cjs --b",
      PYTHONPATH: "/h/python:src",
    });
    expect(added("x").PYTHONPATH).toBe("/h/python");
  });

  test.each([
    ["x ${NODE_OPTIONS:-a}", ["NODE_OPTIONS"]],
    ["x ${NODE_OPTIONS=a}", ["NODE_OPTIONS"]],
    ["x ${NODE_OPTIONS:-} a", []],
    ["NODE_OPTIONS ?= a", ["NODE_OPTIONS"]],
    ["NODE_OPTIONS?=a", ["NODE_OPTIONS"]],
    ["node --permission", ["NODE_OPTIONS", "MOCHA_OPTIONS"]],
    ["MOCHA_OPTIONS=a x", ["MOCHA_OPTIONS"]],
    ["x $PYTHONPATH", ["PYTHONPATH"]],
    ["x $(PYTHONPATH)", ["PYTHONPATH"]],
    ["PYTHONPATH += src", ["PYTHONPATH"]],
    ["PYTHONPATH?=a b", ["PYTHONPATH"]],
    ["a\nPYTHONPATH = src\nb", ["PYTHONPATH"]],
    ["PYTHONPATH=src", ["PYTHONPATH"]],
    ["PYTHONPATH=src pytest", []],
    ["export PYTHONPATH=src", []],
  ])("leave alone the variables on which %j depends", (scripts, alone) => {
    expect(["NODE_OPTIONS", "MOCHA_OPTIONS", "PYTHONPATH"].filter((name) => !(name in added(scripts)))).toEqual(alone);
  });

  test("do so for the package's scripts and the user's own options too", () => {
    const flag = "--experimental-permission";
    expect([
      added("x", {}, { "package.json": flag }).NODE_OPTIONS,
      added("x", { NODE_OPTIONS: flag }).NODE_OPTIONS,
    ]).toEqual([undefined, flag]);
  });
});
