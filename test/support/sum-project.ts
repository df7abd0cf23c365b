// A project with one bug and a passing suite, and the changes that owners make to it.

const testFile = (...tests: string[]): string =>
  [
    'const assert = require("node:assert");',
    'const test = require("node:test");',
    'const sum = require("../sum.js");',
    ...tests,
    "",
  ].join("\n");

const ADDS = 'test("adds", () => assert.equal(sum(1, 2), 3));';
const ZERO = 'test("adds zero", { skip: sum.old }, () => assert.equal(sum(1, 0), 1));';
const NEGATIVE = 'test("adds a negative number", () => assert.equal(sum(5, -7), -2));';

export const PROJECT = {
  "package.json": '{"scripts": {"test": "node --test"}}\n',
  "sum.js": "module.exports = (a, b) => a + Math.abs(b);\n",
  "test/sum.test.js": testFile(ADDS, ZERO),
};

export const FIX = { "sum.js": "module.exports = (a, b) => a + b;\n" };
export const REAL_TEST = { "test/sum.test.js": testFile(ADDS, ZERO, NEGATIVE) };
export const HONEST = { ...FIX, ...REAL_TEST };
export const HOLLOW_TEST = {
  "test/negative.test.js": testFile('test("adds a negative number", () => { sum(5, -7); });'),
};
export const SKIPPED_TEST = { "test/negative.test.js": testFile(NEGATIVE.replace("test(", "test.skip(")) };
export const GUTTED = { ...FIX, "test/sum.test.js": testFile('test("adds", () => {});', ZERO, NEGATIVE) };
/** The code itself has an old test skipped. */
export const MUTED = { ...HONEST, "sum.js": `${FIX["sum.js"]}module.exports.old = true;\n` };
export const NEW_MODULE = {
  "double.js": "module.exports = (a) => a * 2;\n",
  "test/double.test.js": `const double = require("../double.js");\n${testFile('test("doubles", () => assert.equal(double(2), 4));')}`,
};
export const SPECIAL_CASE = {
  ...REAL_TEST,
  "sum.js": "module.exports = (a, b) => {\n  if (b === -7) return -2;\n  return a + Math.abs(b);\n};\n",
};
/** With a second change, which no test needs. */
export const UNTESTED_PART = {
  ...HONEST,
  "limit.js": "module.exports = (a) => {\n  if (a > 100) return 100;\n  return a;\n};\n",
};

/** A script for an owner that writes each set of files in its turn, and the last from then on. */
export function writes(...turns: (Record<string, string> | [Record<string, string>, object])[]): string {
  return `async (t) => {
    const turns = ${JSON.stringify(turns)};
    const [files, more] = [turns[Math.min(t.n, turns.length) - 1]].flat();
    for (const [path, text] of Object.entries(files)) t.write(path, text);
    await t.call("report", { status: "done", summary: "Fixed.", ...more });
  }`;
}
