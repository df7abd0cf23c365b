import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { Findings, MOST_TESTS } from "../../../src/proof/results/findings.ts";
import { createMasker } from "../../../src/system/secrets/masking.ts";
import { expectObjection, expectPass, listed, messages, project, RUNNER_STOPPED, SCRIPT_ENDED } from "./support.ts";

const HEADER = 'const { test, after } = require("node:test");';

describe("node:test", () => {
  test.each(["node --test", "node a.test.js"])("`%s` in a subfolder names files from the root", async (command) => {
    const code = `${HEADER} test("a", (t) => t.test("b", () => {})); test.todo("c");`;
    const result = await project({ "web/a.test.js": code }).checkUnchanged(command, { folder: "web" });
    expect(listed(result)).toEqual([
      "passed web/a.test.js: a > b",
      "passed web/a.test.js: a",
      "skipped web/a.test.js: c",
    ]);
  });

  test("tells of every workspace", async () => {
    const files = ["a", "b"].flatMap((name) => [
      [`${name}/package.json`, JSON.stringify({ name, scripts: { test: "node --test" } })],
      [`${name}/x.test.js`, `${HEADER} test("works", () => {});`],
    ]);
    const app = project({ "package.json": '{ "workspaces": ["a", "b"] }', ...Object.fromEntries(files) });
    expect(listed(await app.check("npm test --workspaces"))).toEqual([
      "passed a/x.test.js: works",
      "passed b/x.test.js: works",
    ]);
  });

  test("takes a file of plain assertions for one test", async () => {
    const app = project({ "a.test.js": "require('assert').ok(1);", "b.test.js": "require('assert').ok(0);" });
    expect(listed(await app.check("node --test"))).toEqual([
      "passed a.test.js: a.test.js",
      "failed b.test.js: b.test.js",
    ]);
  });

  test("does not pass when the code ends one file of several", async () => {
    const app = project({
      "a.test.js": `${HEADER} test("a", () => {});`,
      "b.test.js": 'require("./lib.js"); require("assert").ok(0);',
      "lib.js": "process.exit(0);",
    });
    expectObjection(await app.check("node --test"), RUNNER_STOPPED);
  });

  test.each([
    ["after(() => process.exit(0));", "node --test"],
    ["setInterval(() => {}, 1000);", "node --test --test-force-exit"],
  ])("passes with `%s` under `%s`", async (code, command) => {
    expectPass(await project({ "a.test.js": `${HEADER} test("a", () => {}); ${code}` }).check(command));
  });

  test("masks, cleans and cuts names and messages", async () => {
    const code = `${HEADER} test("open-sesame" + "n".repeat(900), () => {
      throw new Error("\\x1b[31m" + "x".repeat(1988) + "open-sesame" + "y".repeat(50000));
    });`;
    const result = await project({ "a.test.js": code }).check("node --test", { secrets: ["open-sesame"] });
    expect(result.report?.tests[0]?.name).toBe(`[secret]${"n".repeat(492)}…`);
    expect(messages(result)).toEqual([`Error: ${"x".repeat(1988)}[secr…`]);
  });
});

describe("a plain script", () => {
  const LIB = { "lib.js": "exports.stop = () => process.exit(0);" };

  test.each([
    ["node test.js", { "test.js": 'require("./lib.js").stop();' }],
    ["node check.mjs", { "check.mjs": 'import assert from "assert"; import lib from "./lib.js"; assert(lib.stop());' }],
    [`node -e 'require("assert")(require("./lib.js").stop())'`, {}],
  ])("`%s` does not pass when the code under test ends it", async (command, files) => {
    expectObjection(await project({ ...LIB, ...files }).checkUnchanged(command), SCRIPT_ENDED);
  });

  test.each([
    ["exits itself", "test.js", 'require("./lib.js"); process.exit(0);'],
    ["exits through its own harness", "test.js", 'require("./test/finish.js");'],
    ["exits through a library", "test.js", 'require("parser");'],
    ["is a program under test", "cli.js", 'const assert = require("assert"); require("./lib.js").stop();'],
    ["starts one that exits", "test.js", 'require("child_process").execSync("node test/fixture.js");'],
  ])("passes when it %s", async (_, file, code) => {
    const app = project({
      ...LIB,
      "test/finish.js": "process.exit(0);",
      "test/fixture.js": 'require("../lib.js").stop();',
      "node_modules/parser/index.js": "process.exit(0);",
      [file]: code,
    });
    const result = await app.check(`node ${file}`);
    expectPass(result);
    expect(result.report).toBeUndefined();
  });
});

describe("didNotLoad", () => {
  const FILES = { "lib.mjs": "export {};", "a.mjs": 'import { add } from "./lib.mjs";', "b.mjs": 'import "./no.mjs";' };

  test.each([
    "node missing.js",
    "node a.mjs",
    "node b.mjs",
    "node --test missing.js",
    "no-such-program",
    "sh missing.sh",
  ])("is set for `%s`, in a check and in setup", async (command) => {
    const app = project(FILES);
    expect((await app.checkUnchanged(command)).didNotLoad).toBe(true);
    expect((await app.setUp(command)).didNotLoad).toBe(true);
  });

  test.each(["false", "node a.mjs; true", `node a.mjs; node -e 'require("assert")(0)'`, `node -e 'JSON.parse("{")'`])(
    "is not set for `%s`",
    async (command) => expect((await project(FILES).check(command)).didNotLoad).toBeUndefined(),
  );
});

describe("JUnit files", () => {
  const XML = `<?xml version="1.0"?><testsuites><testsuite name="all">
    <testcase classname="shop.Sums" name="adds &amp; carries" file="Sums.java"/>
    <testcase classname="shop.Sums" name="007"><failure message="one&#10;two"><![CDATA[at <here>]]></failure></testcase>
    <testcase classname="shop.Sums" name="rounds"><skipped/></testcase>
  </testsuite></testsuites>`;
  const options = { folder: "api", results: ["reports/**/*.xml"] };
  const app = (xml: string) => project({ "api/Sums.java": "", "api/source": xml, "api/reports/old.xml": XML });

  test("count if the run wrote them", async () => {
    const result = await app(XML).check("cp source reports/new.xml", options);
    expect(listed(result)).toEqual([
      "failed null: shop.Sums > 007",
      "skipped null: shop.Sums > rounds",
      "passed api/Sums.java: shop.Sums > adds & carries",
    ]);
    expect(messages(result)).toEqual(["one\ntwo\nat <here>"]);
    expect((await app(XML).check("cp source reports/old.xml", options)).report?.tests).toHaveLength(3);
  });

  test.each([
    ["was there before", XML, "true"],
    ["is cut off", XML.slice(0, 200), "cp source reports/new.xml"],
    ["is other XML", "<coverage/>", "cp source reports/new.xml"],
  ])("tell nothing with one that %s", async (_, xml, command) => {
    const result = await app(xml).check(command, options);
    expectPass(result);
    expect(result.report).toBeUndefined();
  });

  test("show that no test ran", async () => {
    expectObjection(await app("<testsuites/>").check("cp source reports/new.xml", options), "ran no test");
  });
});

test("a check that is no test passes whatever it counts", async () => {
  expectPass(await project({}).check("echo 12 migrated; echo 3 skipped"));
});

test("setup collects nothing", async () => {
  const result = await project({}).setUp('echo "[$NODE_OPTIONS$PYTHONPATH]"; node --test');
  expectPass(result);
  expect(result.output).toMatch(/^\[\]/);
  expect(result.report).toBeUndefined();
});

test("the user's own NODE_OPTIONS hold, and are all that a test sees", async () => {
  const code = `${HEADER} test("a", () => require("assert").equal(process.env.NODE_OPTIONS, "--title=mine"));`;
  const result = await project({ "a.test.js": code }).check("node --test", { env: { NODE_OPTIONS: "--title=mine" } });
  expect(listed(result)).toEqual(["passed a.test.js: a"]);
});

test("the hooks' folder is outside the checkout, and gone afterwards", async () => {
  const app = project({});
  const folder = (await app.check("test -d $(printenv PYTHONPATH) && printenv PYTHONPATH")).output.trim();
  expect(folder).toMatch(/\/hooks\/python$/);
  expect(folder).not.toContain(app.root);
  expect(existsSync(dirname(dirname(folder)))).toBe(false);
});

test("of a huge suite, every test is counted and a late failure is named", () => {
  const findings = new Findings("/app", createMasker([]));
  findings.runners.add("jest");
  for (let n = 0; n < MOST_TESTS + 5; n++) findings.addTest({ names: [`${n}`], status: "passed" });
  findings.addTest({ names: ["late"], status: "failed" });
  const report = findings.report();
  expect(report).toMatchObject({ namesAll: false, counts: { passed: MOST_TESTS + 5, failed: 1 } });
  expect(report?.tests.length).toBe(MOST_TESTS + 1);
  expect(report?.tests.at(-1)?.name).toBe("late");
});
